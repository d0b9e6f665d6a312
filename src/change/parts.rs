//! Cuts a file into the head, body and docs of each item, which is as finely as a diff is followed.

use super::digest::Digester;
use super::units::{Kind, Unit};
use crate::model::{Item, ItemKind, Role, SourceFile};
use crate::syntax::{Token, lex_file};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

/// Blank lines and plain comments are in no part. A line may be in several.
pub struct ItemPart<'a> {
    /// The innermost item around it. What lies outside every item is the file's own body and docs.
    pub item: Option<&'a Item>,
    pub kind: PartKind,
    pub lines: BTreeSet<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PartKind {
    /// Up to the opening brace, attributes included. A constant or a macro is all head.
    Head,
    Body,
    Docs,
}

/// Where the text is not Rust, every line is in the file's body.
pub fn parts(file: &SourceFile) -> Vec<ItemPart<'_>> {
    let text = &file.text;
    if !matches!(file.role, Role::Code | Role::Test) {
        return vec![ItemPart {
            item: None,
            kind: PartKind::Body,
            lines: (1..=text.line_of(text.as_str().len())).collect(),
        }];
    }
    let (mut parts, mut opened, mut skips) = (BTreeMap::new(), HashSet::new(), Vec::new());
    let mut last = 0;
    for (token, is_code) in lex_file(file) {
        let first = text.line_of(token.span.start);
        if token.is_comment() && !token.is_doc() {
            // A skip comment on a line of its own is part of the code below it, as an attribute is.
            skips.extend((first > last && token.text.contains("touchstone:")).then_some(first));
            continue;
        }
        last = text.line_of(token.span.end - 1);
        let item = file.item_at(token.span.start);
        let in_code = is_code.then(|| match item {
            Some(item) if !opened.contains(&item.span) => {
                opened.extend(opens(item, token).then_some(item.span));
                PartKind::Head
            }
            _ => PartKind::Body,
        });
        // A doc comment that a macro sees is code, and may still hold a doctest.
        let in_docs = token.is_comment().then_some(PartKind::Docs);
        for kind in in_code.into_iter().chain(in_docs) {
            let lines = BTreeSet::new();
            let part = parts.entry((item.map(|it| it.span), kind));
            let part = part.or_insert(ItemPart { item, kind, lines });
            part.lines.extend(first..=last);
            if kind != PartKind::Docs {
                part.lines.extend(skips.drain(..));
            }
        }
    }
    parts.into_values().collect()
}

impl ItemPart<'_> {
    pub fn count_in(&self, lines: &Range<u32>) -> usize {
        self.lines.range(lines.clone()).count()
    }

    /// Namesakes, such as two `impl` blocks of one type, share a name.
    pub fn unit(&self, file: &SourceFile) -> Unit {
        let mut digest = Digester::default();
        for &line in &self.lines {
            digest.add(file.text[file.text.visible_line(line)].trim_end_matches(['\r', '\n']));
        }
        Unit {
            file: file.path.clone(),
            name: format!("{:?} {:?}", self.item.map(|it| &it.path), self.kind),
            kind: Kind::Context,
            is_local: false,
            digest: digest.finish(),
            lines: self.lines.iter().copied().collect(),
        }
    }
}

/// Whether a token is the last of its item's head.
fn opens(item: &Item, token: Token) -> bool {
    match (item.kind, item.body) {
        (ItemKind::Constant | ItemKind::Macro, _) => false,
        (_, Some(body)) => token.span.start == body.start,
        (_, None) => token.text == "{",
    }
}
