//! Evidence together with what the gate made of it.

use super::phrases::why_it_survived;
use crate::analysis::{GateReport, Review, survival};
use crate::evidence::{Accepted, Evidence, FaultEntry};

pub struct Gated<'a> {
    pub evidence: &'a Evidence,
    pub gate: &'a GateReport,
    review: Review<'a>,
}

impl<'a> Gated<'a> {
    pub fn new(evidence: &'a Evidence, gate: &'a GateReport, accepted: &'a Accepted) -> Gated<'a> {
        Gated {
            evidence,
            gate,
            review: Review::of(evidence, accepted),
        }
    }

    /// `as debt` or `as equivalent: WHY`, for an accepted survivor.
    pub(super) fn acceptance(&self, fault: &FaultEntry) -> Option<String> {
        match self.review.argument(fault) {
            Some(why) => Some(format!("as equivalent: {why}")),
            None => self.review.accepts(fault).then(|| "as debt".to_owned()),
        }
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
