//! Mistakes in a TOML file, each with its place.

use crate::model::config::ConfigFile;
use crate::model::{Problem, Problems, Span, Text, nearest};
use camino::Utf8Path;
use toml::de::{DeTable, DeValue};

pub(super) fn deserialize<T: serde::de::DeserializeOwned>(
    path: &Utf8Path,
    text: &Text,
) -> Result<T, Problems> {
    toml::from_str(text.as_str()).map_err(|error| {
        let place = Span::from(error.span().unwrap_or_default());
        let mut problem = explain(error.message());
        let there = text.as_str().get(place.start..).unwrap_or_default();
        if there.starts_with(|letter: char| letter.is_whitespace() && !letter.is_ascii()) {
            problem = problem.help("this is a no-break or wide space; type a plain one");
        }
        Problems(vec![problem.at(path, text, place, "")])
    })
}

/// Turns serde's list of all the words it expected into the one that was meant.
fn explain(message: &str) -> Problem {
    let kinds = [("unknown field", "key"), ("unknown variant", "value")];
    let kind = kinds.iter().find(|(start, _)| message.starts_with(start));
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let (Some((_, kind)), [word, known @ ..]) = (kind, &quoted[..]) else {
        return Problem::new(
            message
                .trim_end()
                .replacen("missing field", "missing key", 1),
        );
    };
    let is_close = |meant: &&str| {
        strsim::damerau_levenshtein(word, meant) <= word.len().div_ceil(3)
            || word.len() > 3 && meant.contains(word)
    };
    let problem = Problem::new(format!("unknown {kind} `{word}`"));
    match nearest(word, known.iter().copied()).filter(is_close) {
        Some(meant) => problem.help(format!("did you mean `{meant}`?")),
        None if known.is_empty() => problem,
        None => problem.help(format!("the {kind}s here are `{}`", known.join("`, `"))),
    }
}

/// A problem that points at the first string with this value.
pub(super) fn problem_at(file: &ConfigFile, string: &str, message: String) -> Problem {
    let place = place_of(&file.text, &|_, value| value.as_str() == Some(string));
    Problem::new(message).at(&file.path, &file.text, place, "")
}

pub(super) fn problem_at_key(path: &Utf8Path, text: &Text, key: &str, message: String) -> Problem {
    Problem::new(message).at(path, text, place_of(text, &|name, _| name == key), "")
}

/// Code in the config has the limits of code in a source.
pub(super) fn excess(path: &Utf8Path, text: &Text, table: &toml::Table) -> Option<Problem> {
    let mut pending = Vec::from_iter(table.values());
    while let Some(value) = pending.pop() {
        pending.extend(value.as_table().into_iter().flat_map(toml::Table::values));
        pending.extend(value.as_array().into_iter().flatten());
        if let Some(cause) = value.as_str().and_then(crate::syntax::excess) {
            let place = place_of(text, &|_, other| other.as_str() == value.as_str());
            return Some(Problem::new(cause).at(path, text, place, ""));
        }
    }
    None
}

fn place_of(text: &Text, wanted: &dyn Fn(&str, &DeValue) -> bool) -> Span {
    let Ok(top) = DeTable::parse(text.as_str()) else {
        return Span::default();
    };
    let mut pending: Vec<_> = top.get_ref().iter().collect();
    let mut places = Vec::new();
    while let Some((key, value)) = pending.pop() {
        match value.get_ref() {
            DeValue::Table(table) => pending.extend(table.iter()),
            DeValue::Array(list) => pending.extend(list.iter().map(|element| (key, element))),
            plain if wanted(key.get_ref(), plain) => places.push(Span::from(value.span())),
            _ => {}
        }
    }
    places.into_iter().min().unwrap_or_default()
}
