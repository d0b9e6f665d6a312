//! A block or an arm that control may or may not enter.

use super::Span;
use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One line of the account of branches.
#[derive(Clone, Debug)]
pub struct Branch {
    pub file: Utf8PathBuf,
    pub kind: BranchKind,
    /// For a match arm, this includes the pattern.
    pub span: Span,
    /// Where its body starts, which tells it from the file's other branches.
    pub start: usize,
    /// The function, constant or macro that holds it.
    pub function: Option<String>,
    /// The ids of the faults that lie in it, or that keep control out of it.
    pub faults: Vec<String>,
    /// A skip covers it.
    pub is_skipped: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum BranchKind {
    /// A function's body.
    Function,
    If,
    /// Of an `if` or a `let`.
    Else,
    Arm,
    /// A loop's body.
    Loop,
    /// The block of a closure, or an `async` block.
    Closure,
    /// A block in a macro's input, or a rule of a `macro_rules!`.
    Macro,
}

/// What the runs with no fault showed of a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Entry {
    Entered,
    NotEntered,
    NotCompiled,
    Unwatched,
}

impl BranchKind {
    pub fn as_str(self) -> &'static str {
        match self {
            BranchKind::Function => "function",
            BranchKind::If => "`if` block",
            BranchKind::Else => "`else` block",
            BranchKind::Arm => "match arm",
            BranchKind::Loop => "loop body",
            BranchKind::Closure => "closure",
            BranchKind::Macro => "block in a macro",
        }
    }
}
