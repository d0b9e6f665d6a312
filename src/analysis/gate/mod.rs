//! Whether the evidence is good enough to pass.

mod finding;
mod generated;
mod named;
mod outcome;
mod plan;
mod refusals;
mod specs;
#[cfg(test)]
mod tests;

pub use outcome::*;

use super::{Review, has_every_fault};
use crate::evidence::{Accepted, Evidence};
use crate::model::config::{GateCheckKind, GateConfig};
use finding::Finding;
use jiff::civil::Date;
use plan::Planned;

/// Applies every check. It does not ask whether the evidence is of today's sources.
pub fn gate(
    evidence: &Evidence,
    config: &GateConfig,
    accepted: &Accepted,
    today: Date,
) -> GateReport {
    let review = Review::of(evidence, accepted);
    let checks = plan::checks(evidence, config);
    let mut report = GateReport {
        refusals: refusals::of(evidence, &checks),
        lines: Vec::new(),
        notes: notes(evidence),
    };
    report.notes.extend(review.remarks());
    // What was not run could only look like a pass.
    if !evidence.complete || evidence.faults.is_empty() {
        return report;
    }
    for check in &checks {
        let finding = match check.kind {
            GateCheckKind::Named => named::check(evidence),
            GateCheckKind::Survivors => generated::survivors(evidence, check, &review),
            GateCheckKind::Score | GateCheckKind::AssertionScore => {
                generated::floor(evidence, check, &review)
            }
            GateCheckKind::Rules => specs::rules(evidence, &review),
            GateCheckKind::Overclaims => specs::overclaims(evidence),
            GateCheckKind::Tags => specs::tags(evidence),
        };
        report.lines.push(line(check, finding, today));
    }
    report
}

fn line(check: &Planned, finding: Finding, today: Date) -> GateLine {
    let outcome = match (finding.passes, check.binds.filter(|binds| today < *binds)) {
        (None, _) => GateOutcome::NotJudged,
        (Some(would_pass), Some(binds)) => GateOutcome::NotYetBinding { binds, would_pass },
        (Some(true), None) => GateOutcome::Passed,
        (Some(false), None) => GateOutcome::Failed,
    };
    GateLine {
        name: check.name(),
        outcome,
        summary: finding.summary,
        details: finding.details,
    }
}

fn notes(evidence: &Evidence) -> Vec<String> {
    let scope = &evidence.scope;
    let left_out = scope.left_out.iter();
    let mut notes: Vec<_> = left_out
        .map(|what| format!("partial run: {what}"))
        .collect();
    if let (true, Some(shard)) = (notes.is_empty(), scope.shard) {
        notes.push(format!("partial run: only shard {shard}"));
    }
    if !scope.other_families.is_empty() {
        notes.push(format!(
            "partial run: these families were left out: {}",
            scope.other_families.join(", ")
        ));
    }
    if evidence.complete && !has_every_fault(evidence) && evidence.faults.is_empty() {
        notes.push("this partial run selected no fault, so there is nothing to judge".to_owned());
    }
    notes
}
