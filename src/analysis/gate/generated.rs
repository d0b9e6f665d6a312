//! The checks on generated faults: no new survivor, or a floor on a score.

use super::GateDetail;
use super::finding::{Finding, about_fault, also, is_reduced};
use super::plan::Planned;
use super::{GateLine, GateOutcome};
use crate::analysis::{Review, Tally};
use crate::evidence::Evidence;
use crate::model::config::GateCheckKind;

pub fn survivors(evidence: &Evidence, check: &Planned, review: &Review) -> Finding {
    let (mut viable, mut accepted) = (0, 0);
    let mut details = Vec::new();
    for (fault, index) in evidence.faults.iter().zip(0..) {
        if !check.covers(fault) || review.does_not_bind(fault) {
            continue;
        }
        viable += usize::from(fault.verdict.is_viable());
        if review.accepts(fault) {
            accepted += 1;
        } else if fault.verdict.is_missed() {
            let outdated = match review.entry(fault) {
                Some(_) => "; its function has changed since it was accepted as equivalent",
                None => "",
            };
            let verdict = fault.verdict.as_str();
            let text = format!("{} ({}): {verdict}{outdated}", fault.name, fault.id);
            details.push(about_fault(fault, index, text));
        }
    }
    if viable == 0 {
        return nothing_to_judge();
    }
    details.sort_by_key(|it| {
        it.fault
            .map(|fault| evidence.faults[fault as usize].noise.is_some())
    });
    let caught = viable - accepted - details.len();
    Finding {
        passes: Some(details.is_empty()),
        summary: format!(
            "{caught} of {viable} caught{}{}",
            also(accepted, "accepted"),
            also(details.len(), "neither caught nor accepted")
        ),
        details,
    }
}

/// Whoever names faults wants to know whether they are caught, so no acceptance or floor excuses one.
pub fn only(evidence: &Evidence) -> GateLine {
    let faults = evidence.faults.iter().zip(0..);
    let missed = faults.filter(|(it, _)| it.is_open());
    let details = Vec::from_iter(missed.map(|(fault, index)| {
        let (name, id, verdict) = (&fault.name, &fault.id, fault.verdict.as_str());
        about_fault(fault, index, format!("{name} ({id}): {verdict}"))
    }));
    let viable = Tally::of(&evidence.faults).viable();
    GateLine {
        name: "only".to_owned(),
        outcome: match details.is_empty() {
            true => GateOutcome::Passed,
            false => GateOutcome::Failed,
        },
        summary: format!("{} of {viable} caught", viable - details.len()),
        details,
    }
}

/// Debt still counts against a score. An accepted equivalent counts in none.
pub fn floor(evidence: &Evidence, check: &Planned, review: &Review) -> Finding {
    let covered = evidence.faults.iter().filter(|fault| check.covers(fault));
    let covered = covered.filter(|fault| !review.does_not_bind(fault));
    let (equivalent, counted): (Vec<_>, Vec<_>) =
        covered.partition(|fault| review.argument(fault).is_some());
    let tally = Tally::of(counted);
    let viable = tally.viable();
    if viable == 0 {
        return nothing_to_judge();
    }
    let (part, unsure, what) = match check.kind {
        GateCheckKind::Score => (tally.caught(), 0, "caught"),
        _ => (tally.checked, tally.maybe_checked, "caught by a check"),
    };
    // The nudge keeps a score that is exactly at a floor such as 57.7 from missing it.
    let needed = (check.min * viable as f64 / 100.0 - 1e-9).ceil() as usize;
    let tenths = part * 1000 / viable;
    let mut summary = format!(
        "{}.{}% {what} ({part} of {viable}{}{}); the floor is {}%",
        tenths / 10,
        tenths % 10,
        also(unsure, "hidden by a first kill"),
        also(equivalent.len(), "more accepted as equivalent"),
        check.min
    );
    let mut passes = Some(part >= needed);
    let mut advice = (part < needed).then(|| format!("{} more must be {what}", needed - part));
    if evidence.scope.shard.is_some() {
        summary += ", and applies once the shards are merged";
        (passes, advice) = (None, None);
    } else if part < needed && part + unsure >= needed {
        passes = passes.filter(|_| !is_reduced(evidence));
        advice = Some("only a run with no first kill can tell whether the floor is met".to_owned());
    }
    let detail = |text| GateDetail {
        text,
        at: None,
        fault: None,
    };
    Finding {
        passes,
        summary,
        details: advice.into_iter().map(detail).collect(),
    }
}

fn nothing_to_judge() -> Finding {
    Finding {
        passes: None,
        summary: "this run has no viable fault for it".to_owned(),
        details: Vec::new(),
    }
}
