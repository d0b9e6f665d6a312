//! Sentences for what was seen of a survivor, in terms of the source.

use super::print::brief;
use crate::model::{Fault, Form, Function, Seen};
use crate::project::Project;

/// For a fault that tests reach, but that never changes a value.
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

/// What a test showed, to follow its name. `differs` says whether the fault changed a value there.
pub fn sighted(
    project: &Project,
    functions: &[Function],
    fault: &Fault,
    seen: Seen,
    differs: bool,
) -> Option<String> {
    let name = |index: u32| {
        let function = functions.get(index as usize)?;
        Some(
            project
                .file(&function.file)?
                .item_at(function.start)?
                .path
                .join("::"),
        )
    };
    Some(match seen {
        Seen::Operands(operands) => {
            let ([left, right], from) = (
                operands.texts(),
                &project.file(&fault.file)?.text[fault.span],
            );
            let code = format!("`{left} {from} {right}`");
            match from {
                _ if differs => format!("has {code} here, and passes either way"),
                "<" | "<=" | ">" | ">=" => format!("comes closest, with {code}"),
                _ => format!("has {code} here"),
            }
        }
        Seen::Skips(it) => format!("no longer calls `{}`, and still passes", name(it)?),
        Seen::Enters(it) => format!("now calls `{}`, and still passes", name(it)?),
        Seen::OtherFunctions => "calls other functions than before, and still passes".into(),
        Seen::SameFunctions => "calls the same functions as before".into(),
    })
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
