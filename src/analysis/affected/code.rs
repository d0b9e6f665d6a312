//! The faults in changed code.

use crate::change::{Mark, MarkKind};
use crate::model::{Fault, Item, ItemKind, Role, SourceFile, Span, words};
use crate::project::Project;
use camino::Utf8Path;
use std::collections::{HashMap, HashSet};

pub struct ChangedCode<'a>(HashMap<&'a Utf8Path, Vec<Span>>);

impl<'a> ChangedCode<'a> {
    pub fn new(project: &'a Project, marks: &[Mark<'a>]) -> ChangedCode<'a> {
        let mut spans: HashMap<&Utf8Path, Vec<Span>> = HashMap::new();
        let mut names = HashSet::new();
        for mark in marks.iter().filter(|mark| mark.kind != MarkKind::Doc) {
            let changed = spans.entry(&mark.file.path).or_default();
            changed.push(match mark.file.role {
                // With no items to go by, a removal changes the lines on both sides of it.
                Role::Data if mark.span.is_empty() => {
                    let line = mark.file.text.line_of(mark.span.start);
                    let text = &mark.file.text;
                    text.line_span(line - 1).join(text.line_span(line))
                }
                _ => mark.span,
            });
            if let Some(item) = mark.item.filter(|item| changes_all_of(mark, item)) {
                changed.push(item.span);
                if !mark.file.is_test_at(item.span.end - 1) {
                    names.extend(inlined_name(item));
                }
            }
        }
        let is_code = |file: &SourceFile, item: &Item| !file.is_test_at(item.span.end - 1);
        for (file, item) in users(project, names, is_code, inlined_name) {
            spans.entry(&file.path).or_default().push(item.span);
        }
        for spans in spans.values_mut() {
            spans.sort_unstable();
            spans.dedup();
        }
        ChangedCode(spans)
    }

    pub fn holds(&self, fault: &Fault) -> bool {
        let edits = fault.edits.iter().map(|edit| (&edit.file, edit.span));
        let mut places = edits.chain([(&fault.file, fault.span)]);
        places.any(|(file, place)| self.touches(file, place))
    }

    pub fn touches(&self, file: &Utf8Path, place: Span) -> bool {
        let mut spans = self.0.get(file).into_iter().flatten();
        spans.any(|span| span.overlaps(place) || (place.is_empty() && span.encloses(place)))
    }
}

/// A new line in a body changes that line. A removal or a new signature changes the meaning of the rest.
fn changes_all_of(mark: &Mark, item: &Item) -> bool {
    match item.kind {
        ItemKind::Function | ItemKind::Test { .. } => mark.kind != MarkKind::Line,
        ItemKind::Constant | ItemKind::Macro => true,
        _ => mark.kind == MarkKind::Head,
    }
}

/// The name of a constant or a macro, whose text becomes part of the code that uses it.
fn inlined_name(item: &Item) -> Option<&str> {
    let name = item.name();
    (matches!(item.kind, ItemKind::Constant | ItemKind::Macro) && name != "_").then_some(name)
}

/// The items that mention one of `names`, or what `passes_on` gives for such an item, and so on.
pub fn users<'a, Names: IntoIterator<Item = &'a str>>(
    project: &'a Project,
    mut names: HashSet<&'a str>,
    is_candidate: impl Fn(&SourceFile, &Item) -> bool,
    passes_on: impl Fn(&'a Item) -> Names,
) -> Vec<(&'a SourceFile, &'a Item)> {
    let mut by_word: HashMap<&str, Vec<(&SourceFile, &Item)>> = HashMap::new();
    for file in project.files.iter().filter(|_| !names.is_empty()) {
        let is_user = |item: &&Item| !item.is_container() && is_candidate(file, item);
        for item in file.items.iter().filter(is_user) {
            for word in HashSet::<&str>::from_iter(words(&file.text[item.span])) {
                by_word.entry(word).or_default().push((file, item));
            }
        }
    }
    let (mut found, mut open) = (Vec::new(), Vec::from_iter(names.iter().copied()));
    while let Some(name) = open.pop() {
        for (file, item) in by_word.remove(name).unwrap_or_default() {
            open.extend(passes_on(item).into_iter().filter(|it| names.insert(it)));
            found.push((file, item));
        }
    }
    found
}
