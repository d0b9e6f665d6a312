//! A test's name, from what its assertions are about.

use crate::model::Span;
use crate::syntax::{code_tokens, tokens};
use itertools::Itertools;

const MAX_WORDS: usize = 3;
/// They say nothing of what is tested.
const PLUMBING: &str = "unwrap unwrap_err expect to_string to_vec into as_ref collect abs is_ok is_err is_some is_none \
                        is_empty lines nth from_utf8_lossy await vec format serde_json std alloc crate Vec String";
/// A variable that is called so says less than the call that made it.
const VAGUE: [&str; 9] = [
    "result", "res", "r", "out", "output", "value", "v", "err", "e",
];

/// The function, method, field or variable that an assertion is about.
pub fn subject(assertion: &str) -> String {
    names_in(&Vec::from_iter(tokens(assertion))).join("_")
}

/// The last two names of the first expression.
fn names_in(all: &[&str]) -> Vec<String> {
    let tells = |at: usize| is_telling(all[at]) && all.get(at + 1) != Some(&"!");
    let is_parsed = |at: usize| all[at].starts_with('"') && all.get(at + 1) == Some(&".");
    let (mut depth, mut names) = (0, Vec::new());
    // It stands in the first argument, which a wrapper such as `matches!` may hold in turn.
    for at in (0..all.len()).skip_while(|&at| !tells(at) && !is_parsed(at)) {
        match all[at] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" | "," if depth == 0 => break,
            ")" | "]" | "}" => depth -= 1,
            word if depth == 0 && tells(at) => names.push(snake(word)),
            _ => {}
        }
    }
    let last = names.split_off(names.len().saturating_sub(2));
    last.into_iter().dedup().collect()
}

/// As `subject`, with a vague variable's origin in its place.
fn traced_subject(steps: &[&str], assertion: &str) -> String {
    let origin = |name: String| {
        let mut statements = steps.rsplit(|it| *it == ";");
        let made = statements.find_map(|it| match it {
            ["let", own, "=", value @ ..] | ["let", "mut", own, "=", value @ ..]
                if *own == name =>
            {
                names_in(value).pop()
            }
            _ => None,
        });
        made.filter(|_| VAGUE.contains(&&*name)).unwrap_or(name)
    };
    let names = names_in(&Vec::from_iter(tokens(assertion)));
    names.into_iter().map(origin).dedup().join("_")
}

pub fn is_about_an_error(assertion: &str) -> bool {
    ["is_err()", "unwrap_err()", ", Err("]
        .iter()
        .any(|it| assertion.contains(it))
}

/// It may not be the only one of its kind.
pub fn name(setup: &str, assertions: &[&str]) -> String {
    let (first, steps) = (assertions[0], Vec::from_iter(tokens(setup)));
    let about = traced_subject(&steps, first);
    let about = if about.is_empty() {
        "value".into()
    } else {
        about
    };
    let is_call = |it: &&[&str]| it[1] == "(" && is_telling(it[0]) && it[0] == snake(it[0]);
    let mut statements = steps
        .rsplit(|it| *it == ";")
        .filter(|it| it.first() != Some(&"let"));
    let last_step = statements.find_map(|it| it.windows(2).find(is_call));
    let claim = match (assertions, last_step) {
        (_, Some(_)) if is_about_an_error(first) => Some("fails".into()),
        (_, None) if is_about_an_error(first) => Some("fails_on_bad_input".into()),
        (_, None) if first.contains(".to_string(), ") && expectation(first).is_none() => {
            Some("has_the_expected_text".into())
        }
        ([_], None) => expectation(first).or(Some("has_the_expected_value".into())),
        ([_], Some(_)) => expectation(first),
        (_, None) => Some("handles_edge_cases".into()),
        (_, Some(_)) => None,
    };
    let circumstance = last_step.map(|it| format!("after_{}", snake(it[0])));
    [Some(about), claim, circumstance]
        .into_iter()
        .flatten()
        .join("_")
}

/// `is_3` or `is_none`. `None` where the value takes many words.
fn expectation(assertion: &str) -> Option<String> {
    let expected = match second_argument(assertion).filter(|_| assertion.starts_with("assert_eq")) {
        Some("\"\"") => "empty",
        // A name would tell only part of a list, a struct, an escape or a float with an exponent.
        Some(value) if value.contains([',', '[', '{', '\\']) || value.contains("e-") => "",
        Some(value) => value,
        _ if assertion.starts_with("assert!(!") => "false",
        _ => ["empty", "ok", "some", "none"]
            .into_iter()
            .find(|it| assertion.ends_with(&format!(".is_{it}());")))
            .unwrap_or(
                if assertion.starts_with("assert!(")
                    && !assertion.contains("matches!")
                    && !assertion.contains(".abs()")
                {
                    "true"
                } else {
                    ""
                },
            ),
    };
    let plain = expected
        .rsplit("::")
        .next()
        .unwrap_or_default()
        .replace('-', "minus ");
    let words = Vec::from_iter(
        plain
            .split(|it: char| !it.is_ascii_alphanumeric())
            .filter(|it| !it.is_empty())
            .map(snake),
    );
    let is_short = (1..=MAX_WORDS).contains(&words.len()) && words.concat().len() <= 16;
    is_short.then(|| format!("is_{}", words.join("_")))
}

fn second_argument(call: &str) -> Option<&str> {
    let mut depth = 0;
    let comma = code_tokens(call, Span::new(0, call.len())).find(|it| {
        depth += i32::from(["(", "[", "{"].contains(&it.text));
        depth -= i32::from([")", "]", "}"].contains(&it.text));
        depth == 1 && it.text == ","
    })?;
    call[comma.span.end..].trim().strip_suffix(");")
}

/// Tells tests of one name apart by the function whose faults each closes.
pub fn through(name: &str, function: &str) -> Option<String> {
    let last = snake(function.rsplit("::").next()?);
    (is_telling(&last) && !name.contains(&last)).then(|| format!("{name}_through_{last}"))
}

fn is_telling(word: &str) -> bool {
    word.starts_with(|it: char| it.is_ascii_alphabetic())
        && word
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_')
        && PLUMBING.split_whitespace().all(|it| it != word)
}

fn snake(word: &str) -> String {
    let mut name = String::new();
    for (before, letter) in std::iter::once('_').chain(word.chars()).tuple_windows() {
        name.extend((letter.is_uppercase() && before.is_lowercase()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_what_is_asserted_and_when() {
        for (setup, assertions, expected) in [
            (
                "",
                &["assert_eq!(distance(\"a\", f(1)), 2);"][..],
                "distance_is_2",
            ),
            (
                "",
                &["assert!(\"1.\".parse::<VersionReq>().is_err());"],
                "parse_version_req_fails_on_bad_input",
            ),
            (
                "",
                &["assert_eq!(f(1), 1);", "assert_eq!(f(2), 4);"],
                "f_handles_edge_cases",
            ),
            (
                "let mut c = C::new();\nc.put(g(1));\n",
                &["assert_eq!(c.peek().unwrap(), Some(-1));"],
                "c_peek_is_some_minus_1_after_put",
            ),
            (
                "",
                &["assert!(matches!(kind(1), Kind::A));"],
                "kind_has_the_expected_value",
            ),
            (
                "let result = combine(Some(1)).unwrap();\n",
                &["assert_eq!(result.sources, [1, 0]);"],
                "combine_sources_has_the_expected_value",
            ),
            (
                "c.limit = Some(1);\nc.put(1, 2);\nc.limit = Some(2);\n",
                &["assert_eq!(c.get(1, 2), \"a, b\");"],
                "c_get_after_put",
            ),
        ] {
            assert_eq!(name(setup, assertions), expected);
        }
    }
}
