//! The account of branches, as stored in `evidence.json`.

use crate::model::{Branch, BranchKind, Entry, Suite};
use crate::project::Project;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A block or an arm that holds code, outside tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BranchEntry {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub kind: BranchKind,
    /// The function, constant or macro that holds it.
    pub function: Option<String>,
    /// The ids of the faults that lie in it, or that keep control out of it. A partial run may lack some.
    pub faults: Vec<String>,
    /// `null` if the run left out what would decide it.
    pub status: Option<BranchStatus>,
    /// Whether any test enters it with no fault; `null` where that cannot be seen.
    pub entered: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum BranchStatus {
    /// It has a viable fault. In a list, where nothing is built, it has a fault to judge.
    Mutated,
    NoFaults,
    /// A skip covers it, or it has only excluded faults.
    Excluded,
    NotCompiled,
}

impl BranchEntry {
    /// A status that follows from the faults is left to the analysis.
    pub fn all(project: &Project, branches: &[Branch], suite: &Suite) -> Vec<BranchEntry> {
        let entry = |branch: &Branch| {
            let text = &project.file(&branch.file)?.text;
            let (start, seen) = (text.position(branch.span.start), suite.entry(branch));
            Some(BranchEntry {
                file: branch.file.to_string(),
                line: start.line,
                column: start.column,
                end_line: text.line_of(branch.span.end - 1),
                kind: branch.kind,
                function: branch.function.clone(),
                faults: branch.faults.clone(),
                status: match seen {
                    Some(Entry::NotCompiled) => Some(BranchStatus::NotCompiled),
                    _ => branch.is_skipped.then_some(BranchStatus::Excluded),
                },
                entered: match seen {
                    Some(Entry::Entered) => Some(true),
                    Some(Entry::NotEntered) => Some(false),
                    _ => None,
                },
            })
        };
        branches.iter().filter_map(entry).collect()
    }

    /// It is compiled, and nobody asked to leave it out.
    pub fn counts(&self) -> bool {
        !matches!(
            self.status,
            Some(BranchStatus::Excluded | BranchStatus::NotCompiled)
        )
    }

    pub fn has_no_fault(&self) -> bool {
        self.status == Some(BranchStatus::NoFaults)
    }

    pub fn is_not_entered(&self) -> bool {
        self.counts() && self.entered == Some(false)
    }
}
