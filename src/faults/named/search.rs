//! Finds an anchor in a stretch of a file: by tokens in Rust, and as plain text elsewhere.

use super::tokens::{Bond, BondedToken, tokenise, tokenise_part};
use crate::model::{Role, SourceFile, Span};

pub(super) fn is_rust(file: &SourceFile) -> bool {
    file.path.extension() == Some("rs") || matches!(file.role, Role::Code | Role::Test)
}

/// All of a file that can be searched.
pub(super) fn whole(file: &SourceFile) -> Span {
    let start = if is_rust(file) {
        file.text.code_start()
    } else {
        0
    };
    Span::new(start, file.text.as_str().len())
}

/// Every match, overlapping ones included. An empty anchor has none.
pub(super) fn matches(file: &SourceFile, part: Span, anchor: &str) -> Vec<Span> {
    if !is_rust(file) {
        return text_matches(file, part, anchor);
    }
    let (source, anchor) = (tokenise_part(file.text.as_str(), part), tokenise(anchor));
    let match_at = |start: usize| {
        let length = matched_tokens(&source[start..], &anchor)?;
        Some(source[start].span.join(source[start + length - 1].span))
    };
    (0..source.len()).filter_map(match_at).collect()
}

/// How many tokens at the start of `source` the anchor stands for.
fn matched_tokens(source: &[BondedToken], anchor: &[BondedToken]) -> Option<usize> {
    let (mut seen, mut sought) = (0, 0);
    while let Some(wanted) = anchor.get(sought) {
        let found = source.get(seen)?;
        if found.same_text(wanted) && (seen == 0 || found.same_bond(wanted)) {
            (seen, sought) = (seen + 1, sought + 1);
        } else if seen > 0 && starts_with_trailing_comma(&source[seen..]) {
            seen += 1;
        } else if seen > 0 && starts_with_trailing_comma(&anchor[sought..]) {
            sought += 1;
        } else {
            return None;
        }
    }
    let cuts_operator = |at: usize| source.get(at).is_some_and(|it| it.bond == Bond::Fused);
    (seen > 0 && !cuts_operator(0) && !cuts_operator(seen)).then_some(seen)
}

/// rustfmt adds and removes these as it wraps lines, so they count as formatting.
fn starts_with_trailing_comma(tokens: &[BondedToken]) -> bool {
    matches!(tokens, [comma, next, ..] if comma.text == "," && matches!(next.text, ")" | "]" | "}" | ">"))
}

/// A line end in the anchor matches one of either kind.
fn text_matches(file: &SourceFile, part: Span, anchor: &str) -> Vec<Span> {
    let (text, anchor) = (&file.text[part], anchor.replace("\r\n", "\n"));
    let match_at = |start: usize| {
        if text[..start].ends_with('\r') && anchor.starts_with('\n') {
            return None;
        }
        let mut lines = anchor.split('\n');
        let mut rest = text[start..].strip_prefix(lines.next()?)?;
        for line in lines {
            let next_line = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n'))?;
            rest = next_line.strip_prefix(line)?;
        }
        Some(Span::new(part.start + start, part.end - rest.len())).filter(|it| !it.is_empty())
    };
    text.char_indices()
        .filter_map(|(at, _)| match_at(at))
        .collect()
}

/// The pieces that an anchor is made of: whole tokens, or the lines of plain text.
pub(super) fn pieces(file: &SourceFile, part: Span) -> Vec<Span> {
    let mut pieces: Vec<Span> = Vec::new();
    if is_rust(file) {
        for token in tokenise_part(file.text.as_str(), part) {
            match pieces.last_mut() {
                Some(operator) if token.bond == Bond::Fused => operator.end = token.span.end,
                _ => pieces.push(token.span),
            }
        }
    } else {
        for line in file.text[part].split_inclusive('\n') {
            let start = pieces.last().map_or(part.start, |last| last.end);
            pieces.push(Span::new(start, start + line.len()));
        }
    }
    pieces
}

/// The stretches that look at least half like the anchor, each with its likeness from 0 to 1.
pub(super) fn lookalikes(file: &SourceFile, part: Span, anchor: &str) -> Vec<(f64, Span)> {
    let sought: Vec<&str> = if is_rust(file) {
        let tokens = tokenise(anchor).into_iter();
        tokens.map(|token| token.text).collect()
    } else {
        anchor.lines().map(str::trim).collect()
    };
    let (width, sought) = (sought.len().max(1), sought.concat());
    let pieces = pieces(file, part);
    let mut found = Vec::new();
    for width in (width - 1).max(1)..=width + 1 {
        for window in pieces.windows(width) {
            let text: String = window.iter().map(|&it| file.text[it].trim()).collect();
            // Edit distance is the better measure, but it takes quadratic time.
            let likeness = match sought.len() {
                0..40 => strsim::normalized_levenshtein(&sought, &text),
                _ => strsim::sorensen_dice(&sought, &text),
            };
            if likeness >= 0.5 {
                found.push((likeness, window[0].join(window[width - 1])));
            }
        }
    }
    found
}
