//! How much of the matrix a run measured, which bounds what can be said from it.

use crate::evidence::{Evidence, FaultEntry};

/// Nothing that a run with no options would judge was left out.
pub fn has_every_fault(evidence: &Evidence) -> bool {
    has_whole_families(evidence) && evidence.scope.other_families.is_empty()
}

/// No filter, diff, shard, budget or interruption left out a fault of the families that were taken.
pub fn has_whole_families(evidence: &Evidence) -> bool {
    evidence.complete && evidence.scope.left_out.is_empty() && evidence.scope.shard.is_none()
}

/// No fault stopped at its first kill.
pub fn has_every_killer(evidence: &Evidence) -> bool {
    let stopped_early = |fault: &FaultEntry| fault.verdict.is_caught() && !fault.faced_every_test();
    !evidence.faults.iter().any(stopped_early)
}

/// Only then does the lack of a kill say anything about a test or a check.
pub fn has_whole_matrix(evidence: &Evidence) -> bool {
    has_whole_families(evidence) && !evidence.scope.first_kill && has_every_killer(evidence)
}
