//! Finds the names of rules in every file, and the item that each one speaks of.

use super::comments::tokens;
use super::ids::Ids;
use super::tags::names;
use crate::model::{
    Item, ItemKind, Mention, MentionKind, MentionedItem, Role, SourceFile, Span, Text,
};
use crate::project::Project;
use crate::syntax::{Token, is_word_character};
use camino::Utf8Path;
use rayon::prelude::*;
use std::collections::HashSet;

pub struct Found<'a> {
    pub id: String,
    pub mention: Mention,
    /// The item that it speaks of.
    pub item: Option<(&'a SourceFile, &'a Item)>,
}

/// By file and line.
pub fn search<'a>(project: &'a Project, ids: &Ids) -> Vec<Found<'a>> {
    let rust = project.files.iter().filter(|file| file.role != Role::Data);
    let rust: Vec<&SourceFile> = rust.collect();
    let specs = project.specs.iter().map(|spec| &spec.path);
    let mut seen: HashSet<_> = specs.chain(rust.iter().map(|file| &file.path)).collect();
    let others = project.searched.iter();
    let others: Vec<_> = others.filter(|file| seen.insert(&file.path)).collect();

    let in_others = others.par_iter().flat_map_iter(|file| {
        let names = names(file.text.as_str(), ids).into_iter();
        names.map(|name| found(name.id, name.kind, &file.path, &file.text, name.offset))
    });
    let in_rust = rust.par_iter().flat_map_iter(|file| in_comments(file, ids));
    let mut all: Vec<Found> = in_rust.chain(in_others).collect();
    all.sort_by(|a, b| a.mention.file.cmp(&b.mention.file));
    all
}

fn found<'a>(id: &str, kind: MentionKind, file: &Utf8Path, text: &Text, at: usize) -> Found<'a> {
    Found {
        id: id.to_owned(),
        mention: Mention {
            kind,
            file: file.to_string(),
            line: text.line_of(at),
            item: None,
        },
        item: None,
    }
}

fn in_comments<'a>(file: &'a SourceFile, ids: &Ids) -> Vec<Found<'a>> {
    let tokens = tokens(file.text.as_str());
    let mut all = Vec::new();
    for (index, comment) in tokens.iter().enumerate().filter(|(_, it)| it.is_comment()) {
        for name in names(comment.text, ids) {
            let at = comment.span.start + name.offset;
            let mut found = found(name.id, name.kind, &file.path, &file.text, at);
            let item = subject(file, &tokens, index, at);
            found.item = item.map(|item| (file, item));
            let place = match file.items.is_empty() {
                true => unparsed_function(&tokens, at),
                false => item.map(|item| (item.path.join("::"), item.span)),
            };
            found.mention.item = place.map(|(path, span)| MentionedItem {
                path,
                line: file.text.line_of(span.start),
                end_line: file.text.line_of(span.end.saturating_sub(1)),
                only_tests_use: false,
            });
            all.push(found);
        }
    }
    all
}

/// The item that a comment stands above, or else the one that it is in or trails.
fn subject<'a>(
    file: &'a SourceFile,
    tokens: &[Token],
    index: usize,
    at: usize,
) -> Option<&'a Item> {
    let comment = tokens[index].span;
    let around = file.item_at(at);
    if file.text[comment].starts_with("//!") || file.text[comment].starts_with("/*!") {
        return around;
    }
    let line = file.text.line_of(comment.start);
    if let Some(before) = index.checked_sub(1).map(|index| tokens[index].span)
        && file.text.line_of(before.end) == line
    {
        return file.item_at(before.start);
    }
    let code = tokens[index..].iter().find(|token| !token.is_comment());
    let next = file.items.partition_point(|item| item.span.start <= at);
    let below = (file.items.get(next))
        .filter(|item| code.is_some_and(|code| item.span.start <= code.span.start));
    // A tag at the top of a body speaks of the function, whatever is declared first in it.
    let is_in_body = around.is_some_and(Item::is_function);
    below
        .filter(|item| !is_in_body || item.kind == ItemKind::Function)
        .or(around)
}

/// In a file that does not parse, the function that an offset lies in or among the comments above.
fn unparsed_function(tokens: &[Token], at: usize) -> Option<(String, Span)> {
    let mut first = 0;
    for (index, [keyword, name]) in tokens.array_windows().enumerate() {
        if ["{", "}", ";"].contains(&keyword.text) {
            first = index + 1;
        }
        if keyword.text != "fn" || !name.text.starts_with(is_word_character) {
            continue;
        }
        let mut depth = 0;
        let end = tokens[index..].iter().find(|token| {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            depth <= 0 && token.text == "}"
        });
        let span = tokens[first].span.join(end?.span);
        if span.holds(at) {
            return Some((name.text.to_owned(), span));
        }
    }
    None
}
