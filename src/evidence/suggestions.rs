//! What `suggest` found, as it is printed for programs and kept for `explain` and the web report.

use super::{Evidence, FORMAT, SuggestedTest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const SUGGESTIONS_FILE: &str = "suggestions.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Suggestions {
    pub format: u32,
    /// As in the scope of the evidence that it is for.
    pub sources: String,
    /// False if the budget ended the search.
    pub complete: bool,
    /// All tests as one unified diff, which `git apply` takes at the workspace root.
    pub diff: String,
    pub tests: Vec<SuggestedTest>,
    pub left_open: Vec<LeftOpen>,
    pub possible_bugs: Vec<PossibleBug>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LeftOpen {
    pub id: String,
    /// What was tried, in words.
    pub tried: String,
}

/// An input on which the unchanged code panics or hangs.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PossibleBug {
    pub what: String,
    pub code: String,
}

impl Suggestions {
    pub fn of(evidence: &Evidence) -> Suggestions {
        Suggestions {
            format: FORMAT,
            sources: evidence.scope.sources.clone(),
            ..Suggestions::default()
        }
    }

    /// Gives each survivor its test, if these are of the same sources.
    pub fn attach_to(&self, evidence: &mut Evidence) {
        let are_its_own = (self.format, &self.sources) == (FORMAT, &evidence.scope.sources);
        for fault in evidence
            .faults
            .iter_mut()
            .filter(|it| are_its_own && it.verdict.is_survivor())
        {
            fault.suggestion = self
                .tests
                .iter()
                .find(|it| it.closes.contains(&fault.id))
                .cloned();
        }
    }
}
