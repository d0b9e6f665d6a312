//! Tells of each verdict as it is found: of survivors to people, and of all to programs.

use super::console;
use crate::analysis::Review;
use crate::evidence::{Accepted, Evidence, FaultEntry, unjudged_entries};
use crate::model::{Fault, Judgement, Verdict};
use crate::project::Project;
use crate::report::json::Message;
use crate::report::words::printable_line;
use crate::schedule::unpoisoned;
use camino::Utf8PathBuf;
use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

pub struct Announcer<'a> {
    project: &'a Project,
    /// The ids of the faults that are accepted, should they survive.
    accepted: HashSet<String>,
    told: Mutex<Told>,
}

#[derive(Default)]
struct Told {
    verdicts: HashMap<String, Verdict>,
    /// One line stands for all the unreached faults of a function.
    unreached: HashSet<(Utf8PathBuf, Option<String>)>,
}

impl<'a> Announcer<'a> {
    pub fn new(project: &'a Project, faults: &[&Fault], accepted: &Accepted) -> Announcer<'a> {
        Announcer {
            project,
            accepted: match accepted.survivors.is_empty() {
                true => HashSet::new(),
                false => accepted_ids(unjudged_entries(project, faults), accepted),
            },
            told: Mutex::default(),
        }
    }

    pub fn judged(&self, fault: &Fault, judgement: &Judgement) {
        let verdict = judgement.outcome.verdict();
        let is_equivalent = fault.claims.iter().any(|it| it.equivalent.is_some());
        let is_excused = is_equivalent || self.accepted.contains(&fault.id);
        if !self.tell_programs(fault, verdict) || is_excused || fault.noise.is_some() {
            return;
        }
        let holder = || (fault.file.clone(), fault.function.clone());
        let verb = match verdict {
            Verdict::Survived => "Survived",
            Verdict::Flaky => "Flaky",
            Verdict::Unreached if unpoisoned(&self.told).unreached.insert(holder()) => "Unreached",
            _ => return,
        };
        let Some(file) = self.project.file(&fault.file) else {
            return;
        };
        let (at, Fault { id, name, .. }) = (file.text.position(fault.span.start), fault);
        let label = format!("{}:{}:{}: {name} [{id}]", file.path, at.line, at.column);
        console::alert(verb, &printable_line(&label));
    }

    /// Tells whether the verdict is news.
    pub fn tell_programs(&self, fault: &Fault, verdict: Verdict) -> bool {
        let before = (unpoisoned(&self.told).verdicts).insert(fault.id.clone(), verdict);
        let is_news = before != Some(verdict);
        if is_news {
            console::messages([Message::judged(fault, verdict)]);
        }
        is_news
    }
}

/// They are found as the gate will find them. Until it is judged, each fault stands as a survivor.
fn accepted_ids(faults: Vec<FaultEntry>, accepted: &Accepted) -> HashSet<String> {
    let evidence = Evidence {
        faults,
        ..Evidence::default()
    };
    let review = Review::of(&evidence, accepted);
    let faults = evidence.faults.iter().filter(|it| review.accepts(it));
    faults.map(|it| it.id.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::accept;
    use crate::evidence::sample::{evidence, fault};

    #[test]
    fn an_acceptance_follows_a_rename_and_an_argument_ends_with_an_edit() {
        let with_body =
            |name, body: &str| fault(name).with(|it| it.function_hash = Some(body.into()));
        let before = evidence(&["t"], [with_body("f", "old")]);
        let argued = accept(&before, &Accepted::default(), &[fault("f").id], Some("why"));
        let accepted = argued.unwrap().accepted;
        let ids = |today| accepted_ids(vec![today], &accepted);
        assert_eq!(
            ids(with_body("renamed", "old")),
            [fault("renamed").id].into()
        );
        assert!(ids(with_body("f", "edited")).is_empty());
    }
}
