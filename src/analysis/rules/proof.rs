//! What a fault shows of the rules that it breaks.

use crate::evidence::{FaultEntry, Killer, RuleStatus};
use crate::model::Cause;

/// What one viable fault shows of a rule that it breaks; `None` if a first kill hid it.
pub fn proof_by(fault: &FaultEntry) -> Option<RuleStatus> {
    if !fault.verdict.is_caught() {
        Some(RuleStatus::Inert)
    } else if meant_kills(fault).next().is_some() {
        Some(RuleStatus::Enforced)
    } else {
        fault.faced_every_test().then_some(RuleStatus::Incidental)
    }
}

/// Those in which a test's own check caught it, or it failed in the way that it declares.
pub fn meant_kills(fault: &FaultEntry) -> impl Iterator<Item = &Killer> {
    let declared = fault.claims.as_ref().and_then(|claims| claims.cause);
    fault.kills().iter().filter(move |killer| {
        killer.cause == Cause::Assertion
            || declared == Some(killer.cause)
            || (declared.is_some_and(Cause::is_runaway) && killer.cause.is_runaway())
    })
}
