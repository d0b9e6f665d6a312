//! One `@@` line of a diff, and the lines that it counts.

use crate::model::{Span, Text};
use regex::Regex;
use std::sync::LazyLock;

pub struct Hunk<'a> {
    /// As the `+++` line gives it, unquoted.
    pub path: String,
    /// The `@@` line.
    pub header: Span,
    /// How many lines of the old file come before it.
    pub lines_before: usize,
    /// The same for the new file.
    pub new_lines_before: usize,
    pub lines: Vec<Line<'a>>,
}

pub struct Line<'a> {
    pub side: Side,
    /// Without its marker and line end.
    pub text: &'a str,
    pub has_line_end: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Both,
    Old,
    New,
}

const BOM: char = '\u{feff}';
const MISCOUNTED: &str = "this hunk does not have the number of lines that its header says";

static HUNK_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^@@ -([0-9]+)(?:,([0-9]+))? \+([0-9]+)(?:,([0-9]+))? @@").expect("a valid pattern")
});

pub(super) type Lines<'a> = [(Span, &'a str)];

pub(super) fn lines(diff: &Text) -> Vec<(Span, &str)> {
    let spans = (1..)
        .map(|number| diff.line_span(number))
        .take_while(|it| !it.is_empty());
    spans.map(|span| (span, bare(&diff[span]))).collect()
}

/// A line without its line end or a byte-order mark.
pub fn bare(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n']).trim_start_matches(BOM)
}

/// Takes one hunk off the start of `rest`.
pub(super) fn hunk<'a>(path: String, rest: &mut &Lines<'a>) -> Result<Hunk<'a>, &'static str> {
    let (header, text) = rest[0];
    *rest = &rest[1..];
    let unreadable = "a hunk's header must read like `@@ -12,3 +12,4 @@`";
    let numbers = HUNK_HEADER.captures(text).ok_or(unreadable)?;
    let number = |group| {
        numbers
            .get(group)
            .map_or(Ok(1), |it| it.as_str().parse::<usize>().or(Err(unreadable)))
    };
    let (start, mut old, mut new) = (number(1)?, number(2)?, number(4)?);
    let new_lines_before = number(3)?.saturating_sub(usize::from(new > 0));
    let lines_before = start.saturating_sub(usize::from(old > 0));

    let mut lines = Vec::new();
    while old > 0 || new > 0 {
        let (_, text) = rest.split_off_first().ok_or(MISCOUNTED)?;
        let (side, text) = match text.split_at_checked(1) {
            Some((" ", text)) => (Side::Both, text),
            Some(("-", text)) => (Side::Old, text),
            Some(("+", text)) => (Side::New, text),
            None if text.is_empty() => (Side::Both, ""),
            _ => return Err(MISCOUNTED),
        };
        old = old
            .checked_sub(usize::from(side != Side::New))
            .ok_or(MISCOUNTED)?;
        new = new
            .checked_sub(usize::from(side != Side::Old))
            .ok_or(MISCOUNTED)?;
        let has_line_end = !rest.first().is_some_and(|(_, next)| next.starts_with('\\'));
        *rest = &rest[usize::from(!has_line_end)..];
        lines.push(Line {
            side,
            text: bare(text),
            has_line_end,
        });
    }
    Ok(Hunk {
        path,
        header,
        lines_before,
        new_lines_before,
        lines,
    })
}
