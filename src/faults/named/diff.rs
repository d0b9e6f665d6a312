//! Reads a unified diff as people save it: line ends, a byte-order mark, prose around it and
//! blank lines that lost their leading space do not matter.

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

pub struct Malformed {
    pub why: &'static str,
    pub line: Span,
}

const BOM: char = '\u{feff}';
const MISCOUNTED: &str = "this hunk does not have the number of lines that its header says";
const NOT_AN_EDIT: &str = "a fault can only edit text files, not add, delete, rename or chmod them";
const FILE_OPERATIONS: [&str; 7] = [
    "new file mode ",
    "deleted file mode ",
    "old mode ",
    "rename from ",
    "copy from ",
    "Binary files ",
    "GIT binary patch",
];

static HUNK_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^@@ -([0-9]+)(?:,([0-9]+))? \+([0-9]+)(?:,([0-9]+))? @@").expect("a valid pattern")
});

type Lines<'a> = [(Span, &'a str)];

pub fn hunks(diff: &Text) -> Result<Vec<Hunk<'_>>, Malformed> {
    let lines = lines(diff);
    let (mut hunks, mut path, mut rest) = (Vec::new(), None, &lines[..]);
    while let [(line, text), after @ ..] = rest {
        let malformed = |why| Malformed { why, line: *line };
        if let Some((old, new)) = file_header(rest) {
            if old == "/dev/null" || new == "/dev/null" {
                return Err(malformed(NOT_AN_EDIT));
            }
            path = Some(new);
            rest = &rest[2..];
        } else if text.starts_with("@@") {
            let path = path
                .clone()
                .ok_or(malformed("no `---` and `+++` lines name this hunk's file"))?;
            hunks.push(hunk(path, &mut rest).map_err(malformed)?);
        } else if FILE_OPERATIONS.iter().any(|it| text.starts_with(it)) {
            return Err(malformed(NOT_AN_EDIT));
        } else if path.is_some() && is_stray_change(text) {
            return Err(malformed(
                "this line lies outside every hunk; check the counts in the `@@` line above",
            ));
        } else {
            // The next mail of a series has prose again, where a line may start with `-`.
            path = path.filter(|_| !text.starts_with("From "));
            rest = after;
        }
    }
    Ok(hunks)
}

pub fn lines(diff: &Text) -> Vec<(Span, &str)> {
    let spans = (1..)
        .map(|number| diff.line_span(number))
        .take_while(|it| !it.is_empty());
    spans.map(|span| (span, bare(&diff[span]))).collect()
}

/// A line without its line end or a byte-order mark.
pub fn bare(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n']).trim_start_matches(BOM)
}

/// `git format-patch` ends with `-- `, which is no change.
pub fn is_stray_change(text: &str) -> bool {
    text.starts_with(['+', '-']) && text.trim_end() != "--"
}

pub fn file_header(lines: &Lines) -> Option<(String, String)> {
    let [(_, old), (_, new), ..] = lines else {
        return None;
    };
    Some((
        path(old.strip_prefix("--- ")?),
        path(new.strip_prefix("+++ ")?),
    ))
}

/// Drops a timestamp, and undoes git's quoting of unusual names.
pub fn path(field: &str) -> String {
    let name = field.split('\t').next().unwrap_or(field).trim_end();
    let Some(quoted) = name.strip_prefix('"').and_then(|it| it.strip_suffix('"')) else {
        return name.to_owned();
    };
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, after) = match rest {
            [
                b'\\',
                a @ b'0'..=b'3',
                b @ b'0'..=b'7',
                c @ b'0'..=b'7',
                after @ ..,
            ] => ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), after),
            [b'\\', b't', after @ ..] => (b'\t', after),
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = after;
    }
}

/// Takes one hunk off the start of `rest`.
pub fn hunk<'a>(path: String, rest: &mut &Lines<'a>) -> Result<Hunk<'a>, &'static str> {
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
