//! Guards and probes stand in the input of any macro, until there is a sign that the macro minds.
//!
//! Its call is then *closed*: it stays as it is written, and its faults go into copies, which hold the plain patch.

use super::choice::probe;
use super::instrumentation::{Instrumentation, Withdrawal};
use super::placement::Placement;
use super::probes::Probed;
use crate::model::Span;
use std::collections::BTreeSet;

impl Instrumentation<'_> {
    /// In a proc macro, any call may be quoting its input.
    pub(super) fn close_telling_macros(&mut self) {
        let survey = self.survey;
        for (function, input) in survey.macro_inputs() {
            if survey.function(function).0.is_in_macro || survey.hazards.matches_tokens(&input.name)
            {
                self.close(function, input.call, "its macro looks at its tokens");
            }
        }
    }

    pub(super) fn close(&mut self, function: usize, call: Span, reason: &str) {
        let outside = probe(self.survey.function(function).1, call);
        for fault in self.faults_in(function, call) {
            if self.placements[fault].guard().is_some() {
                self.escalate(fault, reason);
            }
            if let Placement::Copies(copies) = &mut self.placements[fault] {
                let own = copies.iter_mut().filter(|it| it.function == function);
                own.for_each(|copy| copy.probe = outside);
            }
        }
        for branch in self.branches_in(function, call) {
            self.probes.turn_off(Probed::Branch(branch));
        }
    }

    /// Whether anything is written into a call's input.
    pub(super) fn is_open(&self, function: usize, call: Span) -> bool {
        !self.faults_in(function, call).is_empty() || !self.branches_in(function, call).is_empty()
    }

    /// Whether a macro could turn a guard or a probe into text.
    pub fn may_be_shown(&self) -> bool {
        self.is_guarded() && self.survey.macro_inputs().next().is_some()
    }

    /// Takes the slots whose guards and probes a build holds as text. Tells whether any could be withdrawn.
    pub fn withdraw_shown(&mut self, slots: &BTreeSet<u32>) -> bool {
        const REASON: &str = "a macro turns its guard into text";
        let (mut calls, mut functions) = (BTreeSet::new(), Vec::new());
        for &slot in slots {
            let places = match (self.probes.probed_in(slot), self.slots.fault_in(slot)) {
                (Some(probed @ Probed::Function(_)), _) => {
                    functions.extend(self.probes.is_on(probed).then_some(probed));
                    continue;
                }
                (Some(Probed::Branch(it)), _) => {
                    vec![(
                        self.survey.branches[it].0,
                        self.survey.branches[it].1.body.start,
                    )]
                }
                (_, Some(fault)) => self.written_at(fault),
                _ => continue,
            };
            // Any of the calls around it may be the one.
            calls.extend(places.into_iter().filter_map(|(function, offset)| {
                let mut inputs = self.survey.function(function).1.macro_inputs.iter();
                let call = inputs.find(|it| is_inside(offset, it.call))?.call;
                self.is_open(function, call).then_some((function, call))
            }));
        }
        let found = !calls.is_empty() || !functions.is_empty();
        for (function, call) in calls {
            self.withdraw(Withdrawal::Close(function, call), REASON);
        }
        if !functions.is_empty() {
            self.withdraw(Withdrawal::LeaveAlone(functions), REASON);
        }
        found
    }

    /// Where a fault adds text to the original code, by function and offset.
    fn written_at(&self, fault: usize) -> Vec<(usize, usize)> {
        match &self.placements[fault] {
            Placement::Guard(guard) => vec![(guard.function, guard.span.start)],
            Placement::Copies(copies) => Vec::from_iter(
                copies
                    .iter()
                    .filter_map(|it| Some((it.function, it.probe?.start()))),
            ),
            _ => Vec::new(),
        }
    }

    fn faults_in(&self, function: usize, call: Span) -> Vec<usize> {
        let is_there =
            |&(home, offset): &(usize, usize)| home == function && is_inside(offset, call);
        let may_be_there = |&fault: &usize| {
            let edits = &self.faults[fault].edits;
            edits.len() > 1 || edits.iter().any(|it| call.encloses(it.span))
        };
        let near = (0..self.faults.len()).filter(may_be_there);
        near.filter(|&it| self.written_at(it).iter().any(is_there))
            .collect()
    }

    fn branches_in(&self, function: usize, call: Span) -> Vec<usize> {
        let is_there = |&it: &usize| {
            self.probes.branches[it] && is_inside(self.survey.branches[it].1.body.start, call)
        };
        self.survey.branches_of(function).filter(is_there).collect()
    }
}

/// What starts where a call does is around it.
fn is_inside(offset: usize, call: Span) -> bool {
    call.start < offset && offset < call.end
}
