//! What the checks share.

use super::GateDetail;
use crate::analysis::has_every_fault;
use crate::evidence::{Evidence, FaultEntry};

/// What one check found.
pub struct Finding {
    /// `None` if the run left out what the check needs.
    pub passes: Option<bool>,
    pub summary: String,
    pub details: Vec<GateDetail>,
}

/// Whether the user asked for a run that cannot answer every question.
pub fn is_reduced(evidence: &Evidence) -> bool {
    !has_every_fault(evidence) || evidence.scope.first_kill
}

pub fn about_fault(fault: &FaultEntry, index: u32, text: String) -> GateDetail {
    GateDetail {
        text,
        at: Some((fault.file.clone(), fault.line)),
        fault: Some(index),
    }
}

/// `, 2 accepted`, or nothing for none.
pub fn also(count: usize, what: &str) -> String {
    if count == 0 {
        return String::new();
    }
    format!(", {count} {what}")
}
