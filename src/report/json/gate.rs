//! The gate's findings, for programs.

use crate::analysis::{GateDetail, GateLine, GateOutcome, GateVerdict};
use crate::evidence::FORMAT;
use crate::report::Gated;
use schemars::JsonSchema;
use serde::Serialize;

/// What `gate --json` prints.
#[derive(Serialize, JsonSchema)]
pub struct GateRecord<'a> {
    format: u32,
    verdict: GateVerdict,
    /// Why the evidence cannot be judged.
    refusals: &'a [String],
    checks: Vec<CheckRecord<'a>>,
    notes: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct CheckRecord<'a> {
    name: &'a str,
    /// `null` if the run left out what the check needs.
    passes: Option<bool>,
    /// The date before which it does not count, if that is still to come.
    binds_from: Option<String>,
    summary: &'a str,
    /// What stands against it.
    details: Vec<DetailRecord<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct DetailRecord<'a> {
    text: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
    /// The id of the fault that it is about.
    fault: Option<&'a str>,
}

impl<'a> GateRecord<'a> {
    pub fn of(run: &Gated<'a>) -> GateRecord<'a> {
        let (evidence, gate) = (run.evidence, run.gate);
        let detail = |detail: &'a GateDetail| DetailRecord {
            text: &detail.text,
            file: detail.at.as_ref().map(|(file, _)| file.as_str()),
            line: detail.at.as_ref().map(|(_, line)| *line),
            fault: detail.fault.map(|it| &*evidence.faults[it as usize].id),
        };
        let check = |line: &'a GateLine| {
            let (passes, binds_from) = match line.outcome {
                GateOutcome::Passed => (Some(true), None),
                GateOutcome::Failed => (Some(false), None),
                GateOutcome::NotJudged => (None, None),
                GateOutcome::NotYetBinding { binds, would_pass } => {
                    (Some(would_pass), Some(binds.to_string()))
                }
            };
            CheckRecord {
                name: &line.name,
                passes,
                binds_from,
                summary: &line.summary,
                details: line.details.iter().map(detail).collect(),
            }
        };
        GateRecord {
            format: FORMAT,
            verdict: gate.verdict(),
            refusals: &gate.refusals,
            checks: gate.lines.iter().map(check).collect(),
            notes: &gate.notes,
        }
    }
}
