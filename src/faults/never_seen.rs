//! The sentence for a fault that tests reach, but that never changes a value.

use super::print::brief;
use crate::model::{Fault, Form};
use crate::project::Project;

/// What was seen, in terms of the source, if the fault's form allows it.
pub fn never_seen(project: &Project, fault: &Fault) -> Option<String> {
    let text = &project.file(&fault.file)?.text;
    let code = |span| brief(&text[span]);
    let seen = match fault.form {
        Form::Operator { left, right, to } => {
            of_operands(&code(left), &text[fault.span], to, &code(right))
        }
        Form::DropUnary { operand } => match &text[fault.span] {
            "-" => format!("`{}` was always zero", code(operand)),
            sign => format!("`{sign}{0}` never differed from `{0}`", code(operand)),
        },
        Form::Condition { span, value } => format!("`{}` was never {}", code(span), !value),
        Form::Try { operand, .. } => format!("`{}` never failed", code(operand)),
        _ => return None,
    };
    Some(format!("{seen} here"))
}

// "Never less" is not "always greater or equal" for floats, so the wording stays negative.
fn of_operands(left: &str, from: &str, to: &str, right: &str) -> String {
    let relation = match (from, to) {
        ("<", "<=") | (">", ">=") => "was never equal to",
        ("<", "==") => "was never less than or equal to",
        (">", "==") => "was never greater than or equal to",
        ("<", ">") | (">", "<") => "was never less or greater than",
        ("|", "^") | ("^", "|") | ("^=", "|=") => "never had a bit in common with",
        ("|", "&") | ("&", "|") | ("|=", "&=") | ("&=", "|=") => "was always equal to",
        ("+", "-") | ("-", "+") | ("+=", "-=") | ("-=", "+=") => {
            return format!("adding and subtracting `{right}` always gave the same value");
        }
        _ => return format!("`{left} {from} {right}` never gave another value than `{to}` would"),
    };
    format!("`{left}` {relation} `{right}`")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::faults::harness::discovered;
    use crate::faults::sample::project;

    #[test]
    fn the_sentence_names_what_no_test_supplied() {
        let source = "fn f() { if len < limit { g(-a + b); } }";
        let project = project(&[("src/lib.rs", source)]);
        let faults = discovered(source);
        for (name, expected) in [
            (
                "replace < with <=",
                Some("`len` was never equal to `limit` here"),
            ),
            (
                "replace + with -",
                Some("adding and subtracting `b` always gave the same value here"),
            ),
            (
                "replace + with *",
                Some("`-a + b` never gave another value than `*` would here"),
            ),
            ("delete -", Some("`a` was always zero here")),
            (
                "limit with true",
                Some("`len < limit` was never false here"),
            ),
            ("replace f with ()", None),
        ] {
            let fault = faults
                .iter()
                .find(|fault| fault.name.contains(name))
                .unwrap();
            assert_eq!(never_seen(&project, fault).as_deref(), expected);
        }
    }
}
