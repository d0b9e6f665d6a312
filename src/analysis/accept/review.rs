//! Finds the fault that each accepted survivor stands for today.

use super::patch_key::patch_keys;
use crate::analysis::has_every_fault;
use crate::evidence::{Accepted, AcceptedSurvivor, Evidence, FaultEntry};
use crate::model::{FileStatus, Verdict};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

pub struct Review<'a> {
    /// In the order of the accepted survivors.
    pub entries: Vec<Reviewed<'a>>,
    by_fault: HashMap<&'a str, usize>,
    catalogue: u32,
}

pub struct Reviewed<'a> {
    pub survivor: &'a AcceptedSurvivor,
    pub fault: Option<&'a FaultEntry>,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Debt,
    Equivalent,
    /// Its function has changed since it was argued to be equivalent, so it is accepted no longer.
    Outdated,
    Killed,
    Gone,
    /// This run did not look where it is.
    Unseen,
}

impl<'a> Review<'a> {
    pub fn of(evidence: &'a Evidence, accepted: &'a Accepted) -> Review<'a> {
        let unread = evidence.files.iter().filter(|file| {
            use FileStatus::{Excluded, NotCompiled, Unparsed};
            matches!(file.status, Excluded | NotCompiled | Unparsed)
        });
        let unread: HashSet<&str> = unread.map(|file| file.path.as_str()).collect();
        let review = |(survivor, fault): (&'a AcceptedSurvivor, _)| Reviewed {
            survivor,
            fault,
            standing: match fault {
                Some(fault) => standing(survivor, fault),
                None if !has_every_fault(evidence) => Standing::Unseen,
                None if unread.contains(survivor.file.as_str()) => Standing::Unseen,
                None => Standing::Gone,
            },
        };
        let found = accepted.survivors.iter().zip(faults_of(evidence, accepted));
        let entries = found.map(review).collect_vec();
        let indexed = entries.iter().zip(0..);
        let by_fault = indexed.filter_map(|(entry, index)| Some((entry.fault?.id.as_str(), index)));
        let by_fault = by_fault.collect();
        Review {
            entries,
            by_fault,
            catalogue: accepted.catalogue,
        }
    }

    /// The entry that stands for a fault, whether or not it still holds.
    pub fn entry(&self, fault: &FaultEntry) -> Option<&Reviewed<'a>> {
        let index = self.by_fault.get(fault.id.as_str())?;
        Some(&self.entries[*index])
    }

    /// It is not caught, and is accepted as debt or as equivalent.
    pub fn accepts(&self, fault: &FaultEntry) -> bool {
        let standing = self.entry(fault).map(|entry| entry.standing);
        matches!(standing, Some(Standing::Debt | Standing::Equivalent))
    }

    /// It is newer than the accepted survivors, and nobody has touched its code, so the gate leaves it out.
    pub fn does_not_bind(&self, fault: &FaultEntry) -> bool {
        fault.catalogue > self.catalogue && !fault.in_changed_code && self.entry(fault).is_none()
    }

    /// Why it is equivalent, if that was accepted and still holds.
    pub fn argument(&self, fault: &FaultEntry) -> Option<&'a str> {
        let entry = self.entry(fault)?;
        let holds = entry.standing == Standing::Equivalent;
        entry.survivor.equivalent.as_deref().filter(|_| holds)
    }

    /// A sentence for each entry that needs a look.
    pub fn remarks(&self) -> Vec<String> {
        self.entries.iter().filter_map(Reviewed::remark).collect()
    }
}

impl Reviewed<'_> {
    fn remark(&self) -> Option<String> {
        let news = match self.standing {
            Standing::Debt | Standing::Equivalent | Standing::Unseen => return None,
            Standing::Outdated => "needs its argument again, since its function has changed",
            Standing::Killed if self.survivor.equivalent.is_some() => {
                "is now killed, so it is not equivalent; it can be pruned"
            }
            Standing::Killed => "is now killed, and can be pruned",
            Standing::Gone => "is gone, and can be pruned",
        };
        let (id, name) = match self.fault {
            Some(fault) => (&fault.id, &fault.name),
            None => (&self.survivor.id, &self.survivor.fault),
        };
        Some(format!("the accepted survivor {id} ({name}) {news}"))
    }
}

fn standing(survivor: &AcceptedSurvivor, fault: &FaultEntry) -> Standing {
    match fault.verdict {
        Verdict::Killed | Verdict::Timeout => Standing::Killed,
        Verdict::Unviable | Verdict::Excluded => Standing::Gone,
        Verdict::NotCompiled => Standing::Unseen,
        Verdict::Survived | Verdict::Unreached | Verdict::Flaky => match survivor.equivalent {
            None => Standing::Debt,
            Some(_) if survivor.function_hash == fault.function_hash => Standing::Equivalent,
            Some(_) => Standing::Outdated,
        },
    }
}

/// By id, by former id, or else by the same change to the same function elsewhere. No fault is given
/// out twice, so the copy of a function does not inherit what was accepted for the original.
fn faults_of<'a>(evidence: &'a Evidence, accepted: &Accepted) -> Vec<Option<&'a FaultEntry>> {
    let generated = evidence.faults.iter().filter(|it| it.claims.is_none());
    let mut free: HashMap<&str, &FaultEntry> =
        generated.map(|fault| (fault.id.as_str(), fault)).collect();
    let by_id = |survivor: &AcceptedSurvivor| free.remove(survivor.id.as_str());
    let mut faults: Vec<_> = accepted.survivors.iter().map(by_id).collect();
    if faults.iter().all(Option::is_some) {
        return faults;
    }
    follow_former_ids(accepted, &mut faults, &mut free);

    let keys = patch_keys(evidence);
    let keyed = free.into_values().filter_map(|fault| {
        let change = keys[fault.id.as_str()].as_str();
        Some(((fault.function_hash.as_deref()?, change), fault))
    });
    let mut by_change = keyed.into_group_map();
    for (survivor, found) in accepted.survivors.iter().zip(&mut faults) {
        if found.is_none()
            && let Some(function) = &survivor.function_hash
            && let Some(twins) = by_change.get_mut(&(function.as_str(), survivor.change.as_str()))
        {
            twins.sort_by_key(|fault| {
                let is_open = fault.verdict.is_missed();
                let same_name = fault.function == survivor.function;
                (is_open, same_name, fault.file == survivor.file, &fault.id)
            });
            *found = twins.pop();
        }
    }
    faults
}

/// A former id is a number among lookalikes, which an edit to the function may have handed on. So if
/// one of them now survives with no entry, it is not known which, and the debt of none holds.
fn follow_former_ids<'a>(
    accepted: &Accepted,
    faults: &mut [Option<&'a FaultEntry>],
    free: &mut HashMap<&'a str, &'a FaultEntry>,
) {
    let mut by_former_id: HashMap<&str, &FaultEntry> =
        free.values().map(|&it| (it.oldest_id(), it)).collect();
    let open = (accepted.survivors.iter().zip(faults)).filter(|(_, found)| found.is_none());
    let followed = Vec::from_iter(open.filter_map(|(survivor, found)| {
        Some((survivor, found, by_former_id.remove(survivor.id.as_str())?))
    }));
    let lookalikes = |fault: &'a FaultEntry| fault.former_id.as_ref().map(|it| &it.first);
    let left_over = by_former_id.into_values();
    let in_doubt: HashSet<_> = (left_over.filter(|it| it.verdict.is_missed()))
        .map(lookalikes)
        .collect();
    for (survivor, found, fault) in followed {
        // An argument stays on record, since an edit to its function outdates it anyway.
        if survivor.function_hash == fault.function_hash
            || survivor.equivalent.is_some()
            || !in_doubt.contains(&lookalikes(fault))
        {
            *found = free.remove(fault.id.as_str());
        }
    }
}
