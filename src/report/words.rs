//! Wording that the reports share.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

pub fn bold(colour: AnsiColor) -> Style {
    colour.on_default().bold()
}

/// Spells out the characters that would steer a terminal or reorder the text around them.
/// Tabs stay.
pub fn printable(raw: &str) -> String {
    let mut shown = String::with_capacity(raw.len());
    for c in raw.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (c.is_control() && c != '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// As [`printable`], with each line end and the indentation after it as one space.
pub fn printable_line(raw: &str) -> String {
    if !raw.contains('\n') {
        return printable(raw);
    }
    let mut lines = raw.lines().map(str::trim).filter(|line| !line.is_empty());
    printable(&lines.join(" "))
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    let suffix = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{suffix}")
}

/// The first `most` items, and then a line that counts the others.
pub fn abridged(items: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let more = (items.len() > most).then(|| format!("and {} more", items.len() - most));
    items.take(most).chain(more).collect()
}

/// Rounded down, so that only a perfect score reads `100.0%`.
pub fn percent(score: Option<f64>) -> String {
    // The nudge keeps a score that is exactly a tenth from falling to the one below.
    let tenths = score.map(|score| (score * 10.0 + 1e-9).floor());
    tenths.map_or("unknown".to_owned(), |tenths| {
        format!("{:.1}%", tenths / 10.0)
    })
}

/// A path as a part of a URL.
pub fn url_path(path: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~')
        .remove(b'/');
    percent_encoding::utf8_percent_encode(path, RESERVED).to_string()
}
