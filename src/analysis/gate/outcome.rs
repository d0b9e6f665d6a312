//! What the gate found. Its words hold no line numbers or times, so they suit committed documents.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GateReport {
    /// Why the evidence cannot be judged. With any, the gate neither holds nor fails.
    pub refusals: Vec<String>,
    /// One for each check.
    pub lines: Vec<GateLine>,
    /// What a partial run left out, and accepted survivors that need a look.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GateLine {
    /// Such as `survivors` or `score (classic)`.
    pub name: String,
    pub outcome: GateOutcome,
    /// Such as `93.1% caught (121 of 130); the floor is 90%`.
    pub summary: String,
    /// What stands against the check, whether or not it binds yet.
    pub details: Vec<GateDetail>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GateDetail {
    pub text: String,
    /// The file and line to look at.
    pub at: Option<(String, u32)>,
    /// The fault that it is about, as an index into `faults`.
    pub fault: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GateOutcome {
    Passed,
    Failed,
    /// It reports outside the exit code until `binds`.
    NotYetBinding {
        binds: Date,
        would_pass: bool,
    },
    /// The run left out what the check needs.
    NotJudged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GateVerdict {
    Holds,
    Fails,
    Refused,
}

impl GateReport {
    pub fn verdict(&self) -> GateVerdict {
        let failed = |line: &GateLine| line.outcome == GateOutcome::Failed;
        if !self.refusals.is_empty() {
            GateVerdict::Refused
        } else if self.lines.iter().any(failed) {
            GateVerdict::Fails
        } else {
            GateVerdict::Holds
        }
    }
}

impl std::fmt::Display for GateOutcome {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            GateOutcome::Passed => out.pad("passed"),
            GateOutcome::Failed => out.pad("failed"),
            GateOutcome::NotJudged => out.pad("not judged"),
            GateOutcome::NotYetBinding { binds, would_pass } => {
                let word = if *would_pass { "pass" } else { "fail" };
                out.pad(&format!("would {word}; binds on {binds}"))
            }
        }
    }
}
