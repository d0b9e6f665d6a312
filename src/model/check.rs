//! A test's own checks.

use super::Span;
use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A place in test code, or in its helpers, that can fail the test on purpose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    pub file: Utf8PathBuf,
    pub kind: CheckKind,
    /// A macro call from its path to its closing bracket, `receiver.unwrap()`, `operand?`, or the
    /// `should_panic` attribute. Where the receiver is not known it starts at the anchor.
    pub span: Span,
    /// Where a panic says that it happened: the macro's path, the method's name, or the `?`.
    pub anchor: usize,
    pub syntax: CheckSyntax,
    /// The test, helper or macro that holds it: the item's path inside its file.
    pub function: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CheckKind {
    /// `assert!`, `assert_eq!`, `assert_ne!` and their `debug_` twins.
    Assert,
    /// `prop_assert!`, a snapshot macro, or another assertion macro.
    Macro,
    /// `unwrap`, `expect`, `unwrap_err` or `expect_err`.
    Unwrap,
    /// `?`.
    Try,
    /// `panic!`, `unreachable!`, `todo!` or `unimplemented!`: it runs only to fail.
    Panic,
    ShouldPanic,
}

/// How much is known about the code around a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CheckSyntax {
    /// A macro call that stands as an expression or a statement, in a macro's body too.
    /// `path` is what comes before the `!`, and `arguments` what lies between the brackets.
    Macro { path: Span, arguments: Span },
    /// A method call or a `?`, parsed. `is_place` holds unless the operand is a call, an `await`
    /// or a `?`, whose value can be moved about freely.
    Postfix { operand: Span, is_place: bool },
    /// An attribute, or tokens that a macro may read in its own way or turn into text.
    Opaque,
}
