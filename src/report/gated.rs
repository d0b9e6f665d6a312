//! Evidence together with what the gate made of it.

use super::phrases::{uncaught, why_it_survived};
use crate::analysis::{Comparison, GateReport, Review, compare, survival};
use crate::evidence::{Accepted, Evidence, FaultEntry};
use std::collections::HashSet;

pub struct Gated<'a> {
    pub evidence: &'a Evidence,
    pub gate: &'a GateReport,
    review: Review<'a>,
    pub(super) since: Option<Comparison<'a>>,
    new: HashSet<&'a str>,
}

impl<'a> Gated<'a> {
    pub fn new(evidence: &'a Evidence, gate: &'a GateReport, accepted: &'a Accepted) -> Gated<'a> {
        Gated {
            evidence,
            gate,
            review: Review::of(evidence, accepted),
            since: None,
            new: HashSet::new(),
        }
    }

    /// Tells new survivors from old ones.
    pub fn after(mut self, earlier: Option<&'a Evidence>) -> Gated<'a> {
        self.since = earlier.map(|it| compare(it, self.evidence));
        let new = self.since.iter().flat_map(Comparison::new_survivors);
        self.new = new.map(|it| it.id.as_str()).collect();
        self
    }

    /// With no earlier run to ask, what is in changed code counts as new.
    pub(super) fn is_new(&self, fault: &FaultEntry) -> bool {
        match self.since {
            Some(_) => self.new.contains(&*fault.id),
            None => fault.in_changed_code,
        }
    }

    /// `as debt` or `as equivalent: WHY`, for an accepted survivor.
    pub(super) fn acceptance(&self, fault: &FaultEntry) -> Option<String> {
        match self.review.argument(fault) {
            Some(why) => Some(format!("as equivalent: {why}")),
            None => self.review.accepts(fault).then(|| "as debt".to_owned()),
        }
    }

    /// The faults that no test caught: those that are accepted, and the others.
    pub(super) fn accepted_and_not(&self) -> (Vec<&'a FaultEntry>, Vec<&'a FaultEntry>) {
        (uncaught(self.evidence).into_iter()).partition(|it| self.review.accepts(it))
    }

    /// Why a fault needs no attention even if it is not caught.
    pub(super) fn excuse(&self, fault: &FaultEntry) -> Option<String> {
        match fault.claims.as_ref().and_then(|it| it.equivalent.as_ref()) {
            Some(why) => Some(format!("declared equivalent: {why}")),
            None => Some(format!("accepted {}", self.acceptance(fault)?)),
        }
    }
}

/// What was seen of a survivor, as a sentence.
pub(super) fn explanation(fault: &FaultEntry) -> Option<String> {
    let why = survival(fault).filter(|_| !fault.is_equivalent())?;
    let words = why_it_survived(fault, why);
    let mut rest = words.chars();
    Some(format!("{}{}.", rest.next()?.to_uppercase(), rest.as_str()))
}
