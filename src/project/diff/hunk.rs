//! One `@@` line of a diff, and the lines that it counts.

use crate::model::{BOM, Span, Text};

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

/// A line of the diff itself.
pub(super) struct Row<'a> {
    pub span: Span,
    pub text: &'a str,
    /// Where it starts in the text that diffy is given.
    pub plain_start: usize,
    /// No `\ No newline at end of file` follows it.
    has_line_end: bool,
}

pub(super) type Rows<'a> = [Row<'a>];

/// The diff's lines, and their text for diffy. That has no CRs, which diffy takes for a part of
/// git's headers, and no `\` lines, after which it takes the next file's `---` for a removal.
pub(super) fn rows(diff: &Text) -> (Vec<Row<'_>>, String) {
    let (mut rows, mut plain) = (Vec::<Row>::new(), String::new());
    let spans = (1..).map(|number| diff.line_span(number));
    for span in spans.take_while(|it| !it.is_empty()) {
        let text = bare(&diff[span]);
        match rows.last_mut() {
            Some(last) if text.starts_with('\\') => last.has_line_end = false,
            _ => {
                rows.push(Row {
                    span,
                    text,
                    plain_start: plain.len(),
                    has_line_end: true,
                });
                plain.extend([text, "\n"]);
            }
        }
    }
    (rows, plain)
}

/// A line without its line end. A source's byte-order mark goes too, which a diff has in mid-text.
pub fn bare(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n']).trim_start_matches(BOM)
}

impl<'a> Hunk<'a> {
    /// Takes the rows of a parsed hunk off the start of `rest`.
    pub(super) fn take(path: &str, parsed: &diffy::Hunk<[u8]>, rest: &mut &Rows<'a>) -> Hunk<'a> {
        let rows = rest.split_off(..=parsed.lines().len()).unwrap_or_default();
        let line = |(line, row): (&diffy::Line<[u8]>, &Row<'a>)| Line {
            side: match line {
                diffy::Line::Context(_) => Side::Both,
                diffy::Line::Delete(_) => Side::Old,
                diffy::Line::Insert(_) => Side::New,
            },
            text: bare(row.text.get(1..).unwrap_or_default()),
            has_line_end: row.has_line_end,
        };
        // An empty range names the line before it, and any other its own first line.
        let before = |range: diffy::HunkRange| range.start().saturating_sub(range.len().min(1));
        Hunk {
            path: path.to_owned(),
            header: rows[0].span,
            lines_before: before(parsed.old_range()),
            new_lines_before: before(parsed.new_range()),
            lines: parsed.lines().iter().zip(&rows[1..]).map(line).collect(),
        }
    }
}
