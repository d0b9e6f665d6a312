//! Pieces that several sections of the document use.

use super::escape::{cell, code, fenced, text};
use crate::evidence::FaultEntry;
use crate::model::Cause;
use crate::report::hunks::changed_lines;
use itertools::Itertools;

/// How much of a generated patch is shown. A whole body would drown the page.
const LONGEST_RUN: usize = 8;

/// Whether a hang, a crash or exhausted memory comes first is a race, so they read the same.
pub fn outcome(cause: Cause) -> &'static str {
    match cause {
        Cause::Assertion => "a check fails",
        Cause::Panic => "the code panics",
        Cause::Crash | Cause::Hang | Cause::Memory => "does not finish",
        Cause::Build => "compiles differently",
    }
}

pub fn patch(fault: &FaultEntry) -> String {
    let longest_run = fault.claims.as_ref().map_or(LONGEST_RUN, |_| usize::MAX);
    let lines = changed_lines(&fault.patch, &fault.file, longest_run);
    fenced("diff", &lines.join("\n"))
}

/// `` `add` in `src/lib.rs` ``.
pub fn place(fault: &FaultEntry) -> String {
    match &fault.function {
        Some(function) => format!("{} in {}", code(function), code(&fault.file)),
        None => code(&fault.file),
    }
}

/// A named fault's name is prose, and a generated one's is mostly code.
pub fn name(fault: &FaultEntry) -> String {
    match fault.claims {
        Some(_) => text(&fault.name),
        None => code(&fault.name),
    }
}

/// Prose in which backticks mark code, as in a doc comment. All else stays text.
pub fn prose(raw: &str) -> String {
    let pieces = Vec::from_iter(raw.split('`'));
    let is_paired = pieces.len() % 2 == 1 && !raw.contains("``");
    if !is_paired {
        return text(raw);
    }
    let mut markdown = String::new();
    for (index, piece) in pieces.into_iter().enumerate() {
        if index % 2 == 1 {
            markdown += &code(piece);
            continue;
        }
        let space = |is_there: bool| if is_there { " " } else { "" };
        markdown += space(piece.starts_with(char::is_whitespace));
        // What would start a block needs no backslash further along the line.
        let escaped = text(piece);
        let is_plain_here = index > 0 && piece.trim_start().starts_with(['-', '+', '=', '>', ':']);
        markdown += &escaped[usize::from(is_plain_here)..];
        markdown += space(piece.trim_start().ends_with(char::is_whitespace));
    }
    markdown.trim().to_owned()
}

pub fn codes(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    names.into_iter().map(|it| code(it.as_ref())).join(", ")
}

pub fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cells = cells.into_iter().map(|it| cell(it.as_ref())).join(" | ");
    format!("| {cells} |\n")
}

/// The first `words` columns hold words, and the rest numbers.
pub fn table_head(titles: &[&str], words: usize) -> String {
    let rules = (0..titles.len()).map(|column| if column < words { "---" } else { "--:" });
    row(titles) + &row(rules)
}

#[cfg(test)]
mod tests {
    use super::prose;

    #[test]
    fn only_paired_backticks_are_markup_in_prose() {
        assert_eq!(prose("- `a<b`: *so*\n`c` `d`"), r"\- `a<b`: \*so\* `c` `d`");
        assert_eq!(prose("a ` b"), r"a \` b");
    }
}
