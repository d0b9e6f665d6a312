//! Finds the names of rules in every file, and the item that each one speaks of.

use super::comments::{Token, tokens};
use super::ids::Ids;
use super::tags::names;
use crate::model::{
    Item, ItemKind, Mention, MentionKind, MentionedItem, Role, SourceFile, Span, Text,
};
use crate::project::Project;
use camino::Utf8Path;
use rayon::prelude::*;
use std::collections::HashSet;

pub struct Found<'a> {
    pub id: String,
    pub mention: Mention,
    /// The item that it speaks of, unless a macro holds that.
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
    let mut in_macros = None;
    let mut all = Vec::new();
    for (index, &(token, comment)) in tokens.iter().enumerate() {
        if token != Token::Comment {
            continue;
        }
        for name in names(&file.text[comment], ids) {
            let at = comment.start + name.offset;
            let mut found = found(name.id, name.kind, &file.path, &file.text, at);
            let in_macros = in_macros.get_or_insert_with(|| functions_in_macros(file, &tokens));
            let (path, span) = match in_macros.iter().find(|(_, span)| span.holds(at)) {
                Some((path, span)) => (path.clone(), Some(*span)),
                None => {
                    let item = subject(file, &tokens, index, at);
                    found.item = item.map(|item| (file, item));
                    let path = item.map(|item| item.path.join("::"));
                    (path.unwrap_or_default(), item.map(|item| item.span))
                }
            };
            found.mention.item = span.map(|span| MentionedItem {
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
    tokens: &[(Token, Span)],
    index: usize,
    at: usize,
) -> Option<&'a Item> {
    let comment = tokens[index].1;
    let around = file.item_at(at);
    if file.text[comment].starts_with("//!") || file.text[comment].starts_with("/*!") {
        return around;
    }
    let line = file.text.line_of(comment.start);
    if let Some((_, before)) = index.checked_sub(1).map(|index| tokens[index])
        && file.text.line_of(before.end) == line
    {
        return file.item_at(before.start);
    }
    let code = tokens[index..]
        .iter()
        .find(|(token, _)| *token != Token::Comment);
    let next = file.items.partition_point(|item| item.span.start <= at);
    let below = (file.items.get(next))
        .filter(|item| code.is_some_and(|(_, code)| item.span.start <= code.start));
    // A tag at the top of a body speaks of the function, whatever is declared first in it.
    let is_in_body =
        around.is_some_and(|item| matches!(item.kind, ItemKind::Function | ItemKind::Test { .. }));
    below
        .filter(|item| !is_in_body || item.kind == ItemKind::Function)
        .or(around)
}

/// The functions in calls such as `proptest! { .. }`, which the parser sees only as tokens.
/// Each span starts where the previous item ends, and so holds the comments above it.
fn functions_in_macros(file: &SourceFile, tokens: &[(Token, Span)]) -> Vec<(String, Span)> {
    let mut functions = Vec::new();
    let mut first = 0;
    for (index, pair) in tokens.windows(2).enumerate() {
        let [(token, keyword), (next, name)] = [pair[0], pair[1]];
        if matches!(token, Token::Open | Token::Close | Token::Semicolon) {
            first = index + 1;
        }
        if &file.text[keyword] != "fn" || next != Token::Word {
            continue;
        }
        let around = file.item_at(keyword.start);
        if around.is_some_and(|item| item.kind != ItemKind::Module) {
            continue;
        }
        let mut depth = 0;
        let end = tokens[index..].iter().find(|(token, _)| {
            depth += i32::from(*token == Token::Open) - i32::from(*token == Token::Close);
            depth <= 0 && *token == Token::Close
        });
        let mut path = around.map(|item| item.path.clone()).unwrap_or_default();
        path.push(file.text[name].to_owned());
        functions.extend(end.map(|(_, end)| (path.join("::"), tokens[first].1.join(*end))));
    }
    functions
}
