//! Lines for the terminal. All text passes through here, which keeps control characters out.

use crate::report::words::{abridged, printable, printable_line};
use anstyle::{AnsiColor, Style};
use std::fmt::Display;

pub const BOLD: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

#[derive(Default)]
pub struct Screen(String);

impl Screen {
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.0 += &printable_line(text.as_ref());
        self.0.push('\n');
    }

    /// Starts a paragraph.
    pub fn heading(&mut self, text: impl AsRef<str>) {
        self.gap();
        self.0 += &styled(BOLD, &printable_line(text.as_ref()));
        self.0.push('\n');
    }

    /// A value behind a label in the margin.
    pub fn field(&mut self, label: &str, value: impl AsRef<str>) {
        self.0 += &styled(BOLD, &format!("{label:>12} "));
        self.line(value);
    }

    /// One field for each value, with the label on the first.
    pub fn fields(&mut self, label: &str, values: impl IntoIterator<Item = impl AsRef<str>>) {
        let labels = std::iter::once(label).chain(std::iter::repeat(""));
        for (label, value) in labels.zip(values) {
            self.field(label, value);
        }
    }

    /// A counted heading and its items, or nothing if there are none.
    pub fn list(&mut self, heading: &str, items: impl IntoIterator<Item = impl Display>) {
        self.short_list(heading, items, usize::MAX);
    }

    /// As [`Screen::list`], with no more than `most` items spelled out.
    pub fn short_list(
        &mut self,
        heading: &str,
        items: impl IntoIterator<Item = impl Display>,
        most: usize,
    ) {
        let items = Vec::from_iter(items);
        if items.is_empty() {
            return;
        }
        self.heading(format!("{heading} ({})", items.len()));
        for item in abridged(items.iter().map(ToString::to_string), most) {
            self.0 += "  ";
            self.line(item);
        }
    }

    /// A paragraph that is already safe to print, and may hold styles.
    pub fn rendered(&mut self, text: &str) {
        self.gap();
        self.0 += text;
        self.0.push('\n');
    }

    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn lines(&self) -> usize {
        self.0.lines().count()
    }

    pub fn finish(self) -> String {
        self.0
    }
}

pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// As `printable`, for text whose line ends should stay.
pub fn printable_lines(text: &str) -> String {
    let lines = text.split('\n');
    Vec::from_iter(lines.map(|line| printable(line.trim_end_matches('\r')))).join("\n")
}
