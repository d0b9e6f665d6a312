//! A file's text, and places in it.

use serde::{Deserialize, Serialize};
use std::ops::{Index, Range};

/// A range of bytes in a file as it is on disk, byte-order mark and CRs included.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start, end }
    }

    /// The empty span at an offset.
    pub fn at(offset: usize) -> Span {
        Span::new(offset, offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn holds(self, offset: usize) -> bool {
        self.range().contains(&offset)
    }

    pub fn encloses(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn moved(self, by: usize) -> Span {
        Span::new(self.start + by, self.end + by)
    }

    /// What lies between the brackets that it starts and ends with.
    pub fn inside(self) -> Span {
        Span::new(self.start + 1, self.end - 1)
    }

    /// The smallest span that encloses both.
    pub fn join(self, other: Span) -> Span {
        Span::new(self.start.min(other.start), self.end.max(other.end))
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span::new(range.start, range.end)
    }
}

/// Lines and columns start at 1. Columns count characters, and a byte-order mark is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Text with an index of its lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    content: String,
    line_starts: Vec<usize>,
}

/// A file that may be patched keeps it in its text, so that spans are bytes on disk.
pub const BOM: &str = "\u{feff}";

impl Text {
    pub fn new(content: impl Into<String>) -> Text {
        let content = content.into();
        let after_line_ends = content.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(after_line_ends).collect();
        Text {
            content,
            line_starts,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// A line with its line end. Empty past the end of the text.
    pub fn line_span(&self, line: u32) -> Span {
        let start_of = |index: usize| *self.line_starts.get(index).unwrap_or(&self.content.len());
        Span::new(start_of(line.max(1) as usize - 1), start_of(line as usize))
    }

    /// As [`Text::line_span`], from the line's first column, which comes after a byte-order mark.
    pub fn visible_line(&self, line: u32) -> Span {
        let mut span = self.line_span(line);
        if line == 1 && self.content.starts_with(BOM) {
            span.start = BOM.len();
        }
        span
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let start = self.visible_line(line).start.min(offset);
        let column = self.content[start..offset].chars().count() as u32 + 1;
        Position { line, column }
    }

    /// Where Rust code starts: after a byte-order mark and a shebang line.
    ///
    /// Parse `&text.as_str()[text.code_start()..]` and add this to each `byte_range()`.
    pub fn code_start(&self) -> usize {
        let start = self.visible_line(1).start;
        match self.content[start..].strip_prefix("#!") {
            Some(rest) if !rest.trim_start().starts_with('[') => self.line_span(1).end,
            _ => start,
        }
    }
}

impl Index<Span> for Text {
    type Output = str;

    fn index(&self, span: Span) -> &str {
        &self.content[span.range()]
    }
}

/// The identifiers in some code, and the words of its comments and strings.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

/// The length in bytes of what two texts share at their start, or at their end if both are reversed.
pub fn shared_bytes(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    let shared = a.zip(b).take_while(|(a, b)| a == b);
    shared.map(|(letter, _)| letter.len_utf8()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_skip_the_byte_order_mark() {
        let text = Text::new("\u{feff}ä + b\r\n\tö");
        assert_eq!(text.position(6), Position { line: 1, column: 3 });
        assert_eq!(text.position(12), Position { line: 2, column: 2 });
        assert_eq!(&text[text.line_span(2)], "\tö");
    }

    #[test]
    fn code_starts_after_a_shebang_but_not_after_an_inner_attribute() {
        assert_eq!(Text::new("#!/bin/run\nfn f() {}").code_start(), 11);
        assert_eq!(Text::new("\u{feff}#![no_std]\n").code_start(), 3);
    }
}
