//! Cuts a source file into the parts that can change without touching each other.

use super::digest::{Digest, Digester};
use crate::model::{Item, ItemFacts, ItemKind, SourceFile, Span};
use crate::syntax::{NonLocalEffects, Token, lex_file};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    pub file: Utf8PathBuf,
    /// Unique among the file's units of its kind.
    pub name: String,
    pub kind: Kind,
    /// It is compiled into test binaries only, so it cannot touch the tests of others.
    pub is_local: bool,
    /// Of its tokens and the breaks between them. Blank lines do not count, nor comments that no macro sees.
    pub digest: Digest,
    /// The lines on which its tokens start.
    pub lines: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// It may matter to code that never runs it.
    Context,
    /// A function's block, which matters only to what runs it.
    Body,
    /// A test function with its attributes.
    Test,
}

/// A file's units. The first is all that lies outside the others.
pub struct FileRegions<'a> {
    pub file: &'a SourceFile,
    pub units: Vec<Unit>,
    /// The item of each unit but the first, and the stretch of it that the unit is.
    pub items: Vec<(&'a Item, Span)>,
    /// Where each token starts, and how many tokens of its unit come before it.
    pub tokens: Vec<(usize, u32)>,
}

impl<'a> FileRegions<'a> {
    pub fn new(file: &'a SourceFile, effects: &NonLocalEffects, is_local: bool) -> FileRegions<'a> {
        let tokens = lex_file(file).filter_map(|(token, is_code)| is_code.then_some(token));
        let tokens = Vec::from_iter(tokens);
        let unit = |name, kind| Unit {
            file: file.path.clone(),
            name,
            kind,
            is_local,
            digest: 0,
            lines: Vec::new(),
        };
        let mut regions = FileRegions {
            file,
            units: vec![unit(String::new(), Kind::Context)],
            items: Vec::new(),
            tokens: Vec::new(),
        };
        let called = called_with_nothing(&tokens);
        let mut namesakes: HashMap<(&[String], Kind), u32> = HashMap::new();
        let mut function_end = 0;
        for item in &file.items {
            if item.span.start < function_end {
                continue;
            }
            let is_test = matches!(item.kind, ItemKind::Test { .. });
            let Some(body) = item.body.filter(|_| item.is_function()) else {
                continue;
            };
            function_end = item.span.end;
            if matters_unrun(&item.facts, effects) {
                continue;
            }
            let is_called = called.contains(item.name());
            let (kind, span) = match is_test && !is_called {
                true => (Kind::Test, item.span),
                false if file.runs_in_compiler => continue,
                false => (Kind::Body, body),
            };
            let earlier = namesakes.entry((&item.path, kind)).or_default();
            *earlier += 1;
            regions
                .units
                .push(unit(format!("{}#{earlier}", item.path.join("::")), kind));
            regions.items.push((item, span));
        }
        let mut digests = vec![Digester::default(); regions.units.len()];
        let mut progress = vec![(0, 0); regions.units.len()];
        for (at, token) in tokens.iter().enumerate() {
            let start = token.span.start;
            let index = regions.unit_at(start);
            let (count, end) = progress[index];
            let (line, lines) = (file.text.line_of(start), &mut regions.units[index].lines);
            let gap = if lines.last() != Some(&line) {
                lines.push(line);
                "\n"
            } else if end < start {
                " "
            } else {
                ""
            };
            digests[index].add(gap).add(token.text);
            if effects.asks_its_place(&tokens, at) {
                digests[index].add(format!("{:?}", file.text.position(start)));
            }
            regions.tokens.push((start, count));
            progress[index] = (count + 1, token.span.end);
        }
        for (unit, digest) in regions.units.iter_mut().zip(digests) {
            unit.digest = digest.finish();
        }
        regions
    }

    /// What an `async` body holds decides whether its callers compile.
    pub fn is_async(&self, unit: usize) -> bool {
        let item = unit.checked_sub(1).and_then(|it| self.items.get(it));
        item.is_some_and(|(item, span)| item.facts.is_async && item.body == Some(*span))
    }

    pub fn unit_at(&self, offset: usize) -> usize {
        let begun = self.items.partition_point(|(_, span)| span.start <= offset);
        match self.items[..begun].last() {
            Some((_, span)) if span.holds(offset) => begun,
            _ => 0,
        }
    }
}

/// The compiler may run a `const fn` or a `const` block, and an `impl Trait` result takes its type from the body.
fn matters_unrun(facts: &ItemFacts, effects: &NonLocalEffects) -> bool {
    facts.is_const
        || facts.returns_impl
        || effects.declares_globals(facts)
        || effects.has_inline_const(facts)
}

/// A test that is called, or that hides a function which is, matters to other tests.
fn called_with_nothing<'a>(tokens: &[Token<'a>]) -> HashSet<&'a str> {
    let name = |window: &[Token<'a>; 6]| match window.map(|token| token.text) {
        [_, _, "fn" | ".", _, _, _] => None,
        [owner, ":", ":", _, _, _] if owner.starts_with(char::is_uppercase) => None,
        [_, _, _, name, "(", ")"] => Some(name),
        _ => None,
    };
    tokens.array_windows().filter_map(name).collect()
}
