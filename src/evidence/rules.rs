//! The links from rules to tests, as stored in `evidence.json`.

use crate::model::Rule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RuleEntry {
    #[serde(flatten)]
    pub rule: Rule,
    /// `null` where the run left out what would decide it.
    pub status: Option<RuleStatus>,
    /// No named fault breaks it, so the generated faults in its `implements` items decide.
    pub by_generated: bool,
    /// The faults that decide its status, as indexes into `faults`.
    pub faults: Vec<u32>,
    /// Tests that say they cover it and kill none of its faults, as indexes into `tests`.
    pub overclaims: Option<Vec<u32>>,
    /// Tests whose own check catches one of its faults, and that do not say so.
    pub unclaimed: Option<Vec<u32>>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum RuleStatus {
    /// No code or test names it.
    Absent,
    /// No fault tries to break it.
    Named,
    /// A fault that breaks it survives.
    Inert,
    /// All are caught, but one only by a panic, crash or hang that it does not declare.
    Incidental,
    /// At least one fault breaks it, and a test's own check catches each.
    Enforced,
}

impl RuleEntry {
    /// The status as reports print it.
    pub fn status_word(&self) -> &'static str {
        match self.status {
            Some(RuleStatus::Absent) => "absent",
            Some(RuleStatus::Named) => "named",
            Some(RuleStatus::Inert) => "inert",
            Some(RuleStatus::Incidental) => "incidental",
            Some(RuleStatus::Enforced) => "enforced",
            None => "unknown",
        }
    }

    pub fn is_enforced(&self) -> bool {
        self.status == Some(RuleStatus::Enforced)
    }
}
