//! Names for faults, probes and slots that outlast an edit elsewhere, which their numbers do not.

use super::instrumentation::Instrumentation;
use super::placement::Placement;
use super::probes::Probed;
use crate::model::{Form, ItemKind, SourceFile, Span};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

#[derive(Serialize, Deserialize)]
pub struct SlotKeys {
    /// Of each slot that is in use. That of a function covers its text, and all guards and copies in it.
    by_slot: Vec<Option<String>>,
    /// Of the functions and checks that have no probe.
    unwatched: Vec<String>,
}

impl SlotKeys {
    pub fn of(plan: &Instrumentation) -> SlotKeys {
        let mut by_slot = vec![None; plan.slots.count() as usize];
        let mut unwatched = Vec::new();
        for probed in plan.probes.all() {
            match plan.probes.is_on(probed) {
                true => by_slot[plan.probes.slot(probed) as usize] = Some(plan.probed_key(probed)),
                false if matches!(probed, Probed::Branch(_)) => {}
                false => unwatched.push(plan.probed_key(probed)),
            }
            // Its probe counts a step.
            if let Probed::Branch(branch) = probed
                && plan.probes.is_on(probed)
            {
                let (function, syntax) = plan.survey.branches[branch];
                let offset = syntax.body.start - plan.survey.function(function).1.body.start;
                let slot = plan.probes.slot(Probed::Function(function));
                if let Some(own) = &mut by_slot[slot as usize] {
                    *own = hash(&format!("{own}{offset}"));
                }
            }
        }
        for (slot, key) in plan.slots.built_in().into_iter().zip(["fatal", "harmless"]) {
            by_slot[slot as usize] = Some(key.to_owned());
        }
        for (fault, placement) in plan.placements.iter().enumerate() {
            let is_guard = matches!(placement, Placement::Guard(_));
            let key = format!("{}{is_guard}", plan.fault_key(fault));
            for function in plan.functions_of(fault) {
                let slot = plan.probes.slot(Probed::Function(function));
                if let Some(own) = &mut by_slot[slot as usize] {
                    *own = hash(&format!("{own}{key}"));
                }
            }
            by_slot[plan.slots.of(fault) as usize] = Some(key);
        }
        SlotKeys { by_slot, unwatched }
    }

    /// Each slot's number in a later build, if it is the same there. `None` if other code runs unseen there.
    pub fn slots_in(&self, later: &SlotKeys) -> Option<Vec<Option<u32>>> {
        let (then, now) = (self.slots(), later.slots());
        let slot_now = |key: &Option<String>| {
            let key = key.as_deref()?;
            then[key].and(*now.get(key)?)
        };
        (self.unwatched == later.unwatched).then(|| self.by_slot.iter().map(slot_now).collect())
    }

    /// `None` for a key that twins share.
    fn slots(&self) -> HashMap<&str, Option<u32>> {
        let mut slots = HashMap::new();
        for (key, slot) in self.by_slot.iter().zip(0..) {
            if let Some(key) = key {
                let known = slots.entry(&**key).and_modify(|it| *it = None);
                known.or_insert(Some(slot));
            }
        }
        slots
    }
}

impl Instrumentation<'_> {
    pub(super) fn fault_key(&self, fault: usize) -> String {
        let fault = self.faults[fault];
        let edits = fault.edits.iter().map(|edit| {
            let file = self.project.file(&edit.file);
            let place = file.map(|file| place_key(file, edit.span));
            format!("{place:?}{}", edit.replacement)
        });
        hash(&format!("{}{}", fault.id, edits.collect::<String>()))
    }

    pub(super) fn body_key(&self, fault: usize) -> Option<String> {
        let fault = self.faults[fault];
        let (Form::Body { value }, [edit], None) = (&fault.form, &fault.edits[..], &fault.claims)
        else {
            return None;
        };
        let file = self.project.file(&edit.file)?;
        let item = file.item_at(edit.span.start)?;
        let signature = &file.text[Span::new(item.span.start, item.body?.start)];
        (surroundings(file, edit.span) == item.span && !file.is_test_at(edit.span.start))
            .then(|| hash(&format!("{}{signature}{value}", fault.id)))
    }

    /// For a stretch of a function.
    pub(super) fn key_within(&self, function: usize, span: Span) -> String {
        let (file, function) = self.survey.function(function);
        let offset = span.start - function.item.start;
        hash(&format!(
            "{}{offset} {}",
            place_key(file, function.body),
            span.len()
        ))
    }

    pub(super) fn probed_key(&self, probed: Probed) -> String {
        match probed {
            Probed::Function(function) => {
                let (file, function) = self.survey.function(function);
                place_key(file, function.body)
            }
            Probed::Branch(branch) => {
                let (function, branch) = self.survey.branches[branch];
                self.key_within(function, branch.body) + "branch"
            }
            Probed::Check(check) => {
                let check = &self.checks[check];
                let file = self.project.file(&check.file);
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
