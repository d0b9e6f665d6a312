//! Turns an edit's `replace`, `before`, `after` or `body` into edits of the source.

use super::anchor::{Anchor, Place};
use super::tokens::{tokenise, tokenise_part};
use super::{Key, search};
use crate::model::{Edit, Problem, SourceFile, Span, apply_edits};
use crate::syntax::is_word_character;

/// What one edit table, or one run of lines in a patch, does at one place.
#[derive(Clone)]
pub(super) struct Change<'a> {
    pub place: Place<'a>,
    /// Sorted, and all in the place's file.
    pub edits: Vec<Edit>,
}

/// One change for each match of the anchor.
pub(super) fn changes<'a>(anchor: &Anchor<'a>) -> Result<Vec<Change<'a>>, Problem> {
    let edit = anchor.edit;
    let places = match (&edit.find, &edit.body) {
        (Some(find), _) => anchor.matches(find)?,
        (None, Some(body)) => anchor.bodies(body)?,
        (None, None) => Vec::new(),
    };
    let change_at = |place: Place<'a>| {
        let Span { start, end } = place.span;
        let spelled: [(&Option<Key>, Span, Spelling); 4] = [
            (&edit.before, Span::at(start), insertion),
            (&edit.replace, place.span, replacement),
            (&edit.body, Span::new(start + 1, end - 1), body),
            (&edit.after, Span::at(end), insertion),
        ];
        let (mut edits, mut last_key) = (Vec::new(), None);
        for (key, span, spell) in spelled {
            let Some(key) = key else { continue };
            edits.push(place.edit(span, spell(place.file, span, key.get_ref())));
            last_key = Some(key);
        }
        match last_key.filter(|_| changes_nothing(place.file, &edits)) {
            Some(key) => {
                let problem = anchor.context.problem("this edit changes nothing", key);
                Err(place
                    .shown_in(problem, "it already reads so")
                    .help("if the code has changed, update the fault"))
            }
            None => Ok(Change { place, edits }),
        }
    };
    places.into_iter().map(change_at).collect()
}

type Spelling = fn(&SourceFile, Span, &str) -> String;

/// As written, except that a data file keeps its own kind of line end.
fn replacement(file: &SourceFile, span: Span, text: &str) -> String {
    match search::is_rust(file) {
        true => text.to_owned(),
        false => text
            .replace("\r\n", "\n")
            .replace('\n', line_end(file, span.start)),
    }
}

/// Set apart by spaces, where it would run together with the tokens beside it.
fn insertion(file: &SourceFile, span: Span, text: &str) -> String {
    if !search::is_rust(file) {
        return replacement(file, span, text);
    }
    let (left, right) = file.text.as_str().split_at(span.start);
    let gap = |left: &str, right: &str| {
        let ends = left.chars().next_back().zip(right.chars().next());
        let is_one_word = |(a, b)| [a, b].into_iter().all(is_word_character);
        if ends.is_some_and(is_one_word) {
            " "
        } else {
            ""
        }
    };
    format!("{}{text}{}", gap(left, text), gap(text, right))
}

/// What goes between the braces.
fn body(file: &SourceFile, span: Span, text: &str) -> String {
    let is_padded = text.starts_with(char::is_whitespace) && text.ends_with(char::is_whitespace);
    if let Some(indent) = indent_of_body(file, span).filter(|_| !is_padded) {
        return laid_out(file, span, text, indent);
    }
    let may_end_in_comment = text
        .rsplit('\n')
        .next()
        .is_some_and(|last| last.contains("//"));
    let gap = match (may_end_in_comment, is_padded) {
        (true, _) => line_end(file, span.start),
        (false, true) => "",
        (false, false) => " ",
    };
    format!("{gap}{text}{gap}")
}

/// The indentation of a body's first line, unless that is the line of its brace.
pub(super) fn indent_of_body(file: &SourceFile, inside: Span) -> Option<&str> {
    let old = &file.text[inside];
    let lead = &old[..old.len() - old.trim_start().len()];
    let is_closed_on_its_own_line = old[old.trim_end().len()..].contains('\n');
    let (_, indent) = lead.rsplit_once('\n')?;
    is_closed_on_its_own_line.then_some(indent)
}

/// On lines of its own, as the old body was. No line inside a string is touched.
fn laid_out(file: &SourceFile, inside: Span, text: &str, indent: &str) -> String {
    let (old, text) = (&file.text[inside], text.trim());
    let line_start = [line_end(file, inside.start), indent].concat();
    let text = match tokenise(text).iter().any(|it| it.text.contains('\n')) {
        true => text.to_owned(),
        false => Vec::from_iter(text.lines()).join(&line_start),
    };
    [&line_start, &text, &old[old.trim_end().len()..]].concat()
}

/// The kind of line end that a file uses around an offset.
pub(super) fn line_end(file: &SourceFile, offset: usize) -> &'static str {
    let text = file.text.as_str();
    let newline = text[offset..]
        .find('\n')
        .map(|at| offset + at)
        .or(text.rfind('\n'));
    match newline {
        Some(at) if text[..at].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// The whole file is compared, since an edit such as `//` reaches beyond its own span.
fn changes_nothing(file: &SourceFile, edits: &[Edit]) -> bool {
    let whole = search::whole(file);
    let patched = apply_edits(file.text.as_str(), whole, edits);
    if !search::is_rust(file) {
        return patched == file.text[whole];
    }
    let (old, new) = (tokenise_part(file.text.as_str(), whole), tokenise(&patched));
    old.len() == new.len()
        && old
            .iter()
            .zip(&new)
            .all(|(a, b)| a.same_text(b) && a.same_bond(b))
}
