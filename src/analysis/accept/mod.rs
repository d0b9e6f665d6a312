//! Records survivors as debt or as equivalent, and keeps that record in step with the code.

mod patch_key;
mod review;
#[cfg(test)]
mod tests;

pub use review::{Review, Standing};

use super::{has_every_fault, has_whole_families};
use crate::evidence::{Accepted, AcceptedSurvivor, Evidence, FaultEntry};
use crate::model::{Problem, Problems, nearest};
use std::collections::HashMap;

/// The record to write, and what to tell the user.
#[derive(Debug)]
pub struct Amended {
    pub accepted: Accepted,
    /// One sentence each. The last sums up.
    pub messages: Vec<String>,
}

/// Records every generated survivor that has no entry as debt.
pub fn accept_all(evidence: &Evidence, accepted: &Accepted) -> Amended {
    let mut amendment = Amendment::new(evidence, accepted);
    let open = evidence.faults.iter().filter(|it| it.verdict.is_missed());
    let (named, generated): (Vec<_>, Vec<_>) = open.partition(|fault| fault.claims.is_some());
    let mut added = 0;
    for fault in generated {
        if amendment.review.entry(fault).is_none() {
            amendment.record(fault, None);
            added += 1;
        }
    }
    // Only a run that looked everywhere can vouch for the faults of a later catalogue.
    if has_whole_families(evidence) {
        amendment.catalogue = accepted.catalogue.max(evidence.scope.catalogue);
    }
    let mut messages = amendment.review.remarks();
    let named = named.into_iter().filter(|fault| !fault.is_equivalent());
    messages.extend(named.map(named_is_strict));
    let left_out = evidence.scope.left_out.iter();
    messages.extend(left_out.map(|what| format!("the run was partial: {what}")));
    amendment.finish(messages, format!("accepted {added} as debt"))
}

/// Records these faults, as equivalent if there is an argument. An id may be cut short.
pub fn accept(
    evidence: &Evidence,
    accepted: &Accepted,
    ids: &[String],
    equivalent: Option<&str>,
) -> Result<Amended, Problems> {
    let mut problems = Vec::new();
    if equivalent.is_some_and(|why| why.trim().is_empty()) {
        problems.push(Problem::new(
            "`--equivalent` must say why no test can see the fault",
        ));
    }
    let mut amendment = Amendment::new(evidence, accepted);
    let mut messages = Vec::new();
    for id in ids {
        let fault = match survivor(evidence, id) {
            Ok(fault) => fault,
            Err(problem) => {
                problems.push(problem);
                continue;
            }
        };
        let earlier = amendment.review.entry(fault);
        let argument = earlier.and_then(|entry| entry.survivor.equivalent.as_ref());
        if let (Some(why), None) = (argument, equivalent) {
            messages.push(format!("{id} is now debt; its argument was: {why}"));
        }
        amendment.record(fault, equivalent);
    }
    Problems(problems).or(())?;
    let how = equivalent.map_or("debt", |_| "equivalent");
    Ok(amendment.finish(messages, format!("accepted {} as {how}", ids.len())))
}

/// Drops the entries whose faults are killed or gone.
pub fn prune(evidence: &Evidence, accepted: &Accepted) -> Result<Amended, Problems> {
    if !has_every_fault(evidence) {
        let problem =
            Problem::new("the evidence is of a partial run, so it cannot say what is gone")
                .help("run `cargo touchstone mutate` with no filter, or merge the shards");
        return Err(Problems(vec![problem]));
    }
    let mut amendment = Amendment::new(evidence, accepted);
    let mut messages = Vec::new();
    for entry in &amendment.review.entries {
        let why = match entry.standing {
            Standing::Killed => "is now killed",
            Standing::Gone => "is gone",
            _ => continue,
        };
        let AcceptedSurvivor { id, fault, .. } = entry.survivor;
        amendment.survivors.remove(id.as_str());
        messages.push(format!("{id} ({fault}) {why}"));
    }
    let summary = format!("pruned {}", messages.len());
    Ok(amendment.finish(messages, summary))
}

fn survivor<'a>(evidence: &'a Evidence, id: &str) -> Result<&'a FaultEntry, Problem> {
    let faults = evidence.faults.iter();
    let is_meant =
        |fault: &&FaultEntry| !id.is_empty() && fault.id.starts_with(id) || fault.oldest_id() == id;
    match Vec::from_iter(faults.clone().filter(is_meant))[..] {
        [] => {
            let mut problem = Problem::new(format!("the evidence has no fault with the id {id}"));
            let open = faults.filter(|fault| fault.verdict.is_missed());
            let near = nearest(id, open.map(|fault| fault.id.as_str()));
            problem.help = near.map(|near| format!("the nearest id of a survivor is {near}"));
            Err(problem)
        }
        [fault] if fault.claims.is_some() => Err(Problem::new(named_is_strict(fault))),
        [fault] if fault.verdict.is_missed() => Ok(fault),
        [fault] => Err(Problem::new(format!(
            "{id} ({}) is no survivor: its verdict is {}",
            fault.name,
            fault.verdict.as_str()
        ))),
        _ => Err(
            Problem::new(format!("the ids of several faults start with {id}"))
                .help("give the whole id"),
        ),
    }
}

fn named_is_strict(fault: &FaultEntry) -> String {
    format!(
        "the named fault \"{}\" cannot be accepted; kill it, or give it `equivalent` in the config",
        fault.name
    )
}

struct Amendment<'a> {
    review: Review<'a>,
    catalogue: u32,
    keys: HashMap<&'a str, String>,
    /// By the id that each had in the file, or has as a new entry.
    survivors: HashMap<&'a str, AcceptedSurvivor>,
}

impl<'a> Amendment<'a> {
    /// Begins with today's entries, brought up to date.
    fn new(evidence: &'a Evidence, accepted: &'a Accepted) -> Amendment<'a> {
        let old = accepted.survivors.iter();
        let mut amendment = Amendment {
            review: Review::of(evidence, accepted),
            catalogue: accepted.catalogue,
            keys: patch_key::patch_keys(evidence),
            survivors: old.map(|old| (old.id.as_str(), old.clone())).collect(),
        };
        // In a partial run, what looks like a move may be a twin of a function that was left out.
        if has_every_fault(evidence) {
            for fault in &evidence.faults {
                if amendment.review.accepts(fault) {
                    amendment.record(fault, amendment.review.argument(fault));
                }
            }
        }
        amendment
    }

    fn record(&mut self, fault: &'a FaultEntry, equivalent: Option<&str>) {
        let earlier = self.review.entry(fault);
        let key = earlier.map_or(&fault.id, |entry| &entry.survivor.id);
        let survivor = AcceptedSurvivor {
            file: fault.file.clone(),
            function: fault.function.clone(),
            fault: fault.name.clone(),
            id: fault.id.clone(),
            function_hash: fault.function_hash.clone(),
            change: self.keys[fault.id.as_str()].clone(),
            equivalent: equivalent.map(str::to_owned),
        };
        self.survivors.insert(key, survivor);
    }

    fn finish(self, mut messages: Vec<String>, summary: String) -> Amended {
        let mut survivors: Vec<_> = self.survivors.into_values().collect();
        survivors.sort();
        messages.push(format!("{summary}; the file now holds {}", survivors.len()));
        Amended {
            accepted: Accepted {
                catalogue: self.catalogue,
                survivors,
            },
            messages,
        }
    }
}
