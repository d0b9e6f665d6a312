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
    let judge = |check: &Planned| {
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
        line(check, finding, today)
    };
    // What was not run could only look like a pass.
    let was_run = evidence.complete && !evidence.faults.is_empty();
    let only = (was_run && evidence.scope.only).then(|| generated::only(evidence));
    let lines = checks.iter().filter(|_| was_run).map(judge);
    GateReport {
        refusals: refusals::of(evidence, &checks),
        lines: lines.chain(only).collect(),
        notes: [
            notes(evidence),
            upgrade_note(evidence, &review),
            review.remarks(),
        ]
        .concat(),
    }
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
    let mut left_out = scope.left_out.clone();
    if let (true, Some(shard)) = (left_out.is_empty(), scope.shard) {
        left_out.push(format!("only shard {shard}"));
    }
    if !scope.other_families.is_empty() {
        let families = scope.other_families.join(", ");
        left_out.push(format!("these families were left out: {families}"));
    }
    let mut notes = Vec::from_iter(left_out.iter().map(|what| format!("partial run: {what}")));
    if evidence.complete && !has_every_fault(evidence) && evidence.faults.is_empty() {
        notes.push("this partial run selected no fault, so there is nothing to judge".to_owned());
    }
    notes
}

fn upgrade_note(evidence: &Evidence, review: &Review) -> Vec<String> {
    let new = evidence.faults.iter().filter(|it| review.does_not_bind(it));
    let missed = new.filter(|it| it.verdict.is_missed()).count();
    Vec::from_iter((missed > 0).then(|| {
        format!("faults that are newer than the accepted survivors bind from the next `cargo touchstone accept`; {missed} of them are not caught")
    }))
}
