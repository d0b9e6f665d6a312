//! Tells of each verdict as it is found: of survivors to people, and of all to programs.

use super::console;
use crate::evidence::Accepted;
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
    accepted: HashSet<&'a str>,
    told: Mutex<Told>,
}

#[derive(Default)]
struct Told {
    verdicts: HashMap<String, Verdict>,
    /// One line stands for all the unreached faults of a function.
    unreached: HashSet<(Utf8PathBuf, Option<String>)>,
}

impl<'a> Announcer<'a> {
    pub fn new(project: &'a Project, accepted: &'a Accepted) -> Announcer<'a> {
        Announcer {
            project,
            accepted: accepted.survivors.iter().map(|it| &*it.id).collect(),
            told: Mutex::default(),
        }
    }

    pub fn judged(&self, fault: &Fault, judgement: &Judgement) {
        let verdict = judgement.outcome.verdict();
        let is_equivalent = fault.claims.iter().any(|it| it.equivalent.is_some());
        let is_excused = is_equivalent || self.accepted.contains(&*fault.id);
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
