//! A set of tests as a cargo-nextest filter expression.

use crate::evidence::{Evidence, TestEntry};
use crate::model::TestKind;
use itertools::Itertools;
use std::collections::BTreeMap;

#[derive(Debug, PartialEq, Eq)]
pub struct Filter {
    /// For `cargo nextest run -E`.
    pub expression: String,
    /// The names of the doctests in the set, which nextest cannot run.
    pub doctests: Vec<String>,
}

pub fn filter(evidence: &Evidence, tests: &[u32]) -> Filter {
    let mut doctests = Vec::new();
    let mut by_binary = BTreeMap::<_, Vec<_>>::new();
    for test in tests.iter().map(|&test| &evidence.tests[test as usize]) {
        if test.kind == TestKind::Doctest {
            doctests.push(super::words::printable(&test.name));
        } else {
            let term = format!("test(={})", escape(&test.name));
            by_binary.entry(binary_id(test)).or_default().push(term);
        }
    }
    let mut terms = by_binary.iter().map(|(binary, tests)| {
        format!("(binary_id(={}) & ({}))", escape(binary), tests.join(" | "))
    });
    let expression = match by_binary.is_empty() {
        true => "none()".to_owned(),
        false => terms.join(" | "),
    };
    Filter {
        expression,
        doctests,
    }
}

fn binary_id(test: &TestEntry) -> String {
    let (package, binary) = (&test.package, &test.binary);
    match test.target_kind.as_str() {
        "test" => format!("{package}::{binary}"),
        kind @ ("bin" | "bench" | "example") => format!("{package}::{kind}/{binary}"),
        _ => package.clone(),
    }
}

/// A quote is spelled out too, so that the expression can stand between a shell's single quotes.
fn escape(name: &str) -> String {
    let mut escaped = String::new();
    for c in name.chars() {
        match c {
            '\\' | ')' | ',' => escaped.extend(['\\', c]),
            _ if c == '\'' || c.is_control() => escaped.extend(c.escape_unicode()),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::evidence;

    #[test]
    fn tests_are_matched_exactly_within_their_binary() {
        let mut evidence = evidence(&["a::b", "f(1, '\\')", "c", "d", "src/lib.rs - f"], []);
        evidence.tests[2].target_kind = "test".into();
        evidence.tests[3].target_kind = "bin".into();
        evidence.tests[4].kind = TestKind::Doctest;
        let all = filter(&evidence, &[0, 1, 2, 3, 4]);
        let terms = [
            r"(binary_id(=demo) & (test(=a::b) | test(=f(1\, \u{27}\\\u{27}\))))",
            "(binary_id(=demo::bin/demo) & (test(=d)))",
            "(binary_id(=demo::demo) & (test(=c)))",
        ];
        assert_eq!(all.expression, terms.join(" | "));
        assert_eq!(all.doctests, ["src/lib.rs - f"]);
        assert_eq!(filter(&evidence, &[4]).expression, "none()");
    }
}
