//! The rules of a spec, and the places that name them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the specs and the sources say, before any fault is run. Empty with no `[specs]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rulebook {
    pub specs: Specs,
    /// By spec, in the order written.
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Specs {
    /// The specs that were read. Empty with no `[specs]`.
    pub files: Vec<String>,
    pub unknown_tags: Vec<UnknownTag>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Rule {
    pub id: String,
    /// The spec that defines it.
    pub file: String,
    pub line: u32,
    /// GitHub's anchor for the heading that it stands in or under.
    pub anchor: Option<String>,
    /// What it says, as plain text on one line.
    pub text: String,
    /// By file and line.
    pub mentions: Vec<Mention>,
    /// The names of the faults in `mutants.toml` that break it, whether or not they were run.
    pub broken_by: Vec<String>,
}

/// A place in the code, the tests or another file that names a rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mention {
    pub kind: MentionKind,
    pub file: String,
    pub line: u32,
    /// The item that it stands on or in; `null` if it speaks for the whole file.
    pub item: Option<MentionedItem>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum MentionKind {
    /// An `implements` tag, or an `impl` marker.
    Implements,
    /// A `covers` tag, or a `verify` marker.
    Covers,
    /// The id alone, which claims nothing.
    Bare,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MentionedItem {
    /// Its path inside its file.
    pub path: String,
    pub line: u32,
    pub end_line: u32,
    /// It implements the rule and tests mention it, but no other code does.
    pub only_tests_use: bool,
}

/// A tag for a rule that no spec defines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UnknownTag {
    pub id: String,
    pub nearest: Option<String>,
    pub file: String,
    pub line: u32,
}

impl std::fmt::Display for UnknownTag {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "a tag names {}, which no spec defines", self.id)?;
        let mut nearest = self.nearest.iter();
        nearest.try_for_each(|id| write!(out, "; the nearest id is {id}"))
    }
}
