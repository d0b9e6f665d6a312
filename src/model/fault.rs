//! A fault: one small source patch with a name.

use super::{Cause, Compiled, Span};
use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The family of the faults in `mutants.toml`.
pub const NAMED: &str = "named";

/// Counts the changes that give unchanged code more faults. The first release's catalogue is 1.
pub const CATALOGUE: u32 = 2;

#[derive(Clone, Debug)]
pub struct Fault {
    /// Ten hex digits that do not change when lines move or other functions are edited.
    pub id: String,
    /// Present for the generated faults of the first catalogue.
    pub former_id: Option<FormerId>,
    pub name: String,
    pub family: String,
    /// Other selected families that give the same patch.
    pub also_in: Vec<String>,
    /// The operator's name in the catalogue, `named`, or a pattern's family.
    pub operator: String,
    /// The first catalogue that has it.
    pub catalogue: u32,
    /// The function, constant or macro that holds it.
    pub function: Option<String>,
    pub file: Utf8PathBuf,
    /// What a report points at.
    pub span: Span,
    /// The patch: sorted by file and offset, and never overlapping.
    pub edits: Vec<Edit>,
    pub form: Form,
    pub compiled: Compiled,
    /// Why it is not run.
    pub excluded: Option<String>,
    /// Why it would be likely noise, should it survive.
    pub noise: Option<String>,
    /// What must hold to get here, outermost first: `if a != b`, `else of if ready`, `match x: Some(_)`.
    pub conditions: Vec<String>,
    /// It is in a macro's body, and so changes every expansion at once.
    pub in_macro_body: bool,
    /// The run's diff changes the code that it is in.
    pub in_changed_code: bool,
    /// Present for named faults.
    pub claims: Option<Claims>,
}

impl Fault {
    /// False if its verdict is known with no build.
    pub fn needs_judging(&self) -> bool {
        self.excluded.is_none() && self.compiled != Compiled::No
    }
}

/// What the first release would call a fault. It numbered a function's lookalikes in their order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FormerId {
    pub id: String,
    /// The former id of the first of its lookalikes, which may be its own.
    pub first: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edit {
    pub file: Utf8PathBuf,
    pub span: Span,
    pub replacement: String,
}

/// What a patch does to the syntax tree, where that is one of a few simple things.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// A function's whole body becomes this expression.
    Body { value: String },
    /// A binary or compound-assignment operator becomes another. The fault's span is the operator.
    Operator {
        left: Span,
        right: Span,
        to: &'static str,
    },
    /// A `-` or `!` is dropped. The fault's span is the operator.
    DropUnary { operand: Span },
    /// A literal in an expression becomes another of the same type. It is the only edit.
    Literal,
    /// The whole condition of an `if`, a `while` or a match guard, with no `let` in it, is forced.
    Condition { span: Span, value: bool },
    /// A match arm with no `if` is deleted.
    DropArm { pattern: Span },
    /// Nothing changes until control would enter this body of a branch.
    Branch { body: Span },
    /// A `?` goes on in spite of an error. The fault's span is the `?`.
    Try { operand: Span, is_statement: bool },
    /// Anything else: only the edits tell.
    Other,
}

/// What `mutants.toml` says about a named fault.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Claims {
    pub campaign: Option<String>,
    /// The rules that it violates.
    pub breaks: Vec<String>,
    /// Tests that must be among its killers.
    pub killed_by: Vec<String>,
    /// Tests that must still pass.
    pub spares: Vec<String>,
    /// Why no test can see it.
    pub equivalent: Option<String>,
    /// How it is meant to be caught, when that is not by a test's own check.
    pub cause: Option<Cause>,
    /// When it applies; it may be `not-compiled` otherwise.
    pub cfg: Option<String>,
}

/// Applies edits that are sorted and lie within `span` to that stretch of `source`.
pub fn apply_edits<'a>(
    source: &str,
    span: Span,
    edits: impl IntoIterator<Item = &'a Edit>,
) -> String {
    let mut patched = String::new();
    let mut copied = span.start;
    for edit in edits {
        patched.push_str(&source[copied..edit.span.start]);
        patched.push_str(&edit.replacement);
        copied = edit.span.end;
    }
    patched + &source[copied..span.end]
}
