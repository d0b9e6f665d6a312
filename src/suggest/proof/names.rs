//! A test's name, from what its assertions are about.

use crate::syntax::tokens;
use itertools::Itertools;

const MAX_WORDS: usize = 3;
/// They say nothing of what is tested.
const PLUMBING: [&str; 22] = [
    "unwrap",
    "unwrap_err",
    "expect",
    "to_string",
    "to_vec",
    "into",
    "as_ref",
    "collect",
    "abs",
    "is_ok",
    "is_err",
    "is_some",
    "is_none",
    "from_utf8_lossy",
    "from_secs",
    "from_millis",
    "from_static",
    "await",
    "vec",
    "format",
    "matches",
    "serde_json",
];

/// The function, method, field or variable that an assertion is about.
pub fn subject(assertion: &str) -> String {
    let all = Vec::from_iter(tokens(assertion));
    let (mut depth, mut names) = (0, Vec::new());
    // It stands in the first argument, which a wrapper such as `matches!` may hold in turn.
    let start = (2..all.len())
        .find(|&at| is_a_name(all[at]) && !PLUMBING.contains(&all[at]) && all[at] != "String");
    let start = (2..all.len())
        .find(|&at| all[at].starts_with('"') && all.get(at + 1) == Some(&"."))
        .into_iter()
        .chain(start)
        .min();
    for at in start.unwrap_or(all.len())..all.len() {
        match all[at] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" | "," if depth == 0 => break,
            ")" | "]" | "}" => depth -= 1,
            word if depth == 0 && is_a_name(word) && !PLUMBING.contains(&word) && word != "Vec" => {
                names.push(snake(word))
            }
            _ => {}
        }
    }
    let last = names.len().saturating_sub(2);
    names[last..]
        .iter()
        .filter(|it| *it != "crate")
        .dedup()
        .join("_")
}

pub fn is_about_an_error(assertion: &str) -> bool {
    ["is_err()", "unwrap_err()", ", Err("]
        .iter()
        .any(|it| assertion.contains(it))
}

/// It may not be the only one of its kind.
pub fn name(setup: &str, assertions: &[&str]) -> String {
    let (first, about) = (assertions[0], subject(assertions[0]));
    let about = if about.is_empty() {
        "value".into()
    } else {
        about
    };
    let claim = match assertions {
        _ if is_about_an_error(first) => "fails".into(),
        [_] => expectation(first),
        _ => String::new(),
    };
    let steps = Vec::from_iter(tokens(setup));
    let is_a_step = |it: &&[&str]| {
        it[1] == "(" && it[0].starts_with(char::is_lowercase) && !PLUMBING.contains(&it[0])
    };
    let statement = steps
        .rsplit(|it| *it == ";")
        .find(|it| it.windows(2).any(|it| is_a_step(&it)));
    let last_step = statement
        .and_then(|it| it.windows(2).find(is_a_step))
        .map(|it| it[0]);
    let circumstance = match last_step {
        Some(step) => format!("after_{step}"),
        None if is_about_an_error(first) => "on_bad_input".into(),
        None if assertions.len() > 1 => "handles_edge_cases".into(),
        None => String::new(),
    };
    [about, claim, circumstance]
        .iter()
        .filter(|it| !it.is_empty())
        .join("_")
}

/// `is_3`, `is_none`, or nothing where the value takes many words.
fn expectation(assertion: &str) -> String {
    let expected = match assertion
        .rsplit_once(", ")
        .filter(|_| assertion.starts_with("assert_eq"))
    {
        Some((_, "\"\");")) => "empty",
        Some((_, value)) if value.matches(')').count() == value.matches('(').count() + 1 => value,
        _ if assertion.starts_with("assert!(!") => "false",
        _ => ["empty", "ok", "some", "none"]
            .into_iter()
            .find(|it| assertion.ends_with(&format!(".is_{it}());")))
            .unwrap_or(""),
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
    if is_short {
        format!("is_{}", words.join("_"))
    } else {
        String::new()
    }
}

fn is_a_name(word: &str) -> bool {
    word.starts_with(|it: char| it.is_ascii_alphabetic())
        && word
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_')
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
            ("", &["assert!(matches!(kind(1), Kind::A));"], "kind"),
        ] {
            assert_eq!(name(setup, assertions), expected);
        }
    }
}
