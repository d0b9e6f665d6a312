//! What rustc made a plan give up. The next run starts from there, so that its first build passes.

use super::placement::Placement;
use super::plan::Plan;
use super::probes::Unit;
use crate::model::{Form, ItemKind, Outcome, SourceFile, Span};
use crate::project::sealed;
use anyhow::Result;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

const FORMAT: &str = "1";

#[derive(Clone, Debug)]
pub enum Withdrawal {
    /// With the compiler's complaint.
    Unviable(usize, String),
    Escalate(usize),
    LeaveAlone(Vec<Unit>),
}

/// Keys cover the function concerned. The ledger drops the file when anything outside bodies changes.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// Only faults that replace a whole body, which outlast an edit to it. The ledger knows the others.
    unviable: HashMap<String, String>,
    /// How often each fault was escalated, or that a function or check was left alone.
    steps: HashMap<String, usize>,
}

impl Plan<'_> {
    pub fn withdraw(&mut self, withdrawal: Withdrawal) {
        match &withdrawal {
            Withdrawal::Unviable(fault, error) => {
                self.placements[*fault] = Placement::Settled(Outcome::Unviable(error.clone()));
            }
            Withdrawal::Escalate(fault) => self.escalate(*fault),
            Withdrawal::LeaveAlone(units) => self.leave_alone(units),
        }
        self.withdrawals.push(withdrawal);
    }

    pub fn store_withdrawals(&self, path: &Utf8Path) -> Result<()> {
        let mut stored = Stored::default();
        for withdrawal in &self.withdrawals {
            match withdrawal {
                Withdrawal::Unviable(fault, error) => {
                    let key = self.body_key(*fault);
                    stored.unviable.extend(key.map(|key| (key, error.clone())));
                }
                Withdrawal::Escalate(fault) => {
                    *stored.steps.entry(self.fault_key(*fault)).or_default() += 1;
                }
                Withdrawal::LeaveAlone(units) => {
                    let keys = units.iter().map(|&unit| (self.unit_key(unit), 1));
                    stored.steps.extend(keys);
                }
            }
        }
        sealed::write(path, FORMAT, &stored)
    }

    /// A file that is missing, damaged or of another version only costs the builds that find it all again.
    pub fn recall_withdrawals(&mut self, path: &Utf8Path) {
        let Some(stored) = sealed::read::<Stored>(path, FORMAT) else {
            return;
        };
        for fault in 0..self.placements.len() {
            for _ in 0..stored.steps.get(&self.fault_key(fault)).map_or(0, |it| *it) {
                self.withdraw(Withdrawal::Escalate(fault));
            }
            let key = self.body_key(fault);
            if let Some(error) = key.and_then(|key| stored.unviable.get(&key))
                && matches!(self.placements[fault], Placement::Copies(_))
            {
                self.withdraw(Withdrawal::Unviable(fault, error.clone()));
            }
        }
        let mut units = self.probes.units();
        units.retain(|&unit| stored.steps.contains_key(&self.unit_key(unit)));
        self.withdraw(Withdrawal::LeaveAlone(units));
    }

    pub fn fault_key(&self, fault: usize) -> String {
        let fault = self.job.faults[fault];
        let edits = fault.edits.iter().map(|edit| {
            let file = self.job.project.file(&edit.file);
            let place = file.map(|file| place_key(file, edit.span));
            format!("{place:?}{}", edit.replacement)
        });
        hash(&format!("{}{}", fault.id, edits.collect::<String>()))
    }

    fn body_key(&self, fault: usize) -> Option<String> {
        let fault = self.job.faults[fault];
        let (Form::Body { value }, [edit], None) = (&fault.form, &fault.edits[..], &fault.claims)
        else {
            return None;
        };
        let file = self.job.project.file(&edit.file)?;
        let item = file.item_at(edit.span.start)?;
        let signature = &file.text[Span::new(item.span.start, item.body?.start)];
        (surroundings(file, edit.span) == item.span && !file.is_test_at(edit.span.start))
            .then(|| hash(&format!("{}{signature}{value}", fault.id)))
    }

    pub fn unit_key(&self, unit: Unit) -> String {
        match unit {
            Unit::Function(function) => {
                let (file, function) = self.survey.function(function);
                place_key(file, function.body)
            }
            Unit::Check(check) => {
                let check = &self.job.checks[check];
                let file = self.job.project.file(&check.file);
                file.map_or(String::new(), |file| place_key(file, check.span))
            }
        }
    }
}

/// It stays the same while the function around a span does, wherever that moves.
fn place_key(file: &SourceFile, span: Span) -> String {
    let around = surroundings(file, span);
    let owner = file.item_at(span.start).map(|item| &item.path);
    let (from, length) = (span.start - around.start, span.len());
    let text = &file.text[around];
    hash(&format!("{}{owner:?}{from} {length}{text}", file.path))
}

/// The outermost function around a span, or else the span itself.
fn surroundings(file: &SourceFile, span: Span) -> Span {
    let mut items = file.items.iter();
    let outermost = items.find(|item| {
        item.span.encloses(span) && matches!(item.kind, ItemKind::Function | ItemKind::Test { .. })
    });
    outermost.map_or(span, |item| item.span)
}

fn hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()
}
