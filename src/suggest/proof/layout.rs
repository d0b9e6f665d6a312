//! Groups the chosen assertions into tests, and sets them out as the project would.

use super::candidate::{Candidate, test_source};
use super::names;
use crate::model::{Fault, SourceFile, Span};
use crate::suggest::api::{Api, Module};
use crate::suggest::drafts::Draft;
use itertools::Itertools;
use std::collections::BTreeSet;

const MAX_ASSERTIONS: usize = 10;
const SEPARATOR: &str = "// Here the next piece begins.";

/// Formats code that would stand in a file. `None` if that cannot be done.
pub type Formatter<'a> = &'a (dyn Fn(&SourceFile, &str) -> Option<String> + Sync);

/// A new test, or an assertion for a test that is there.
pub struct Piece {
    pub home: usize,
    /// That of its test.
    pub name: String,
    pub anchor: Option<Span>,
    pub code: String,
    pub closes: Vec<usize>,
}

impl Piece {
    /// That of its first line.
    pub fn indent(&self) -> &str {
        &self.code[..self.code.len() - self.code.trim_start().len()]
    }
}

pub fn pieces(
    api: &Api,
    drafts: &[Draft],
    faults: &[&Fault],
    chosen: &[(Candidate, Vec<usize>)],
) -> Vec<Piece> {
    let key = |(place, (it, _)): &(usize, &(Candidate, _))| {
        let draft = &drafts[it.draft];
        // One that only makes a value can follow others of its kind.
        let is_brief =
            it.setup.is_empty() || draft.origin.is_none() && it.setup.matches(";\n").count() == 1;
        let topic = is_brief.then(|| {
            (
                names::subject(&it.assertion),
                names::is_about_an_error(&it.assertion),
            )
        });
        let stands_alone = it.anchor.is_some() || !(it.is_passive || is_brief);
        let setup = (!is_brief).then(|| it.setup.clone());
        (
            draft.home,
            draft.head.clone(),
            draft.result.clone(),
            setup,
            topic,
            stands_alone.then_some(*place),
        )
    };
    let (mut all, mut taken) = (Vec::new(), BTreeSet::new());
    for (_, group) in &chosen.iter().enumerate().sorted_by_key(key).chunk_by(key) {
        for members in Vec::from_iter(group.map(|it| it.1)).chunks(MAX_ASSERTIONS) {
            let first = &members[0].0;
            let assertions = Vec::from_iter(members.iter().map(|it| &*it.0.assertion));
            let draft = &drafts[first.draft];
            let (name, code) = match draft.origin.as_ref().filter(|_| first.anchor.is_some()) {
                Some(origin) => (origin.name.clone(), first.assertion.clone()),
                None => {
                    let name = names::name(&first.setup, &assertions);
                    let is_free = |it: &String| {
                        !api.modules.knows(draft.home, it) && taken.insert((draft.home, it.clone()))
                    };
                    let closed = members.iter().flat_map(|it| &it.1);
                    let functions = closed.filter_map(|&it| faults[it].function.as_deref());
                    let others = functions.filter_map(|it| names::through(&name, it));
                    let others = others.chain((2..).map(|it| format!("{name}_case_{it}")));
                    let name = [name.clone()]
                        .into_iter()
                        .chain(others)
                        .find(is_free)
                        .unwrap_or_default();
                    let code = test_source(draft, &name, &body(members.iter().map(|it| &it.0)));
                    (name, code)
                }
            };
            let closes = members.iter().flat_map(|it| &it.1).copied().collect();
            all.push(Piece {
                home: draft.home,
                name,
                anchor: first.anchor,
                code,
                closes,
            });
        }
    }
    all
}

fn body<'c>(members: impl Iterator<Item = &'c Candidate>) -> String {
    let (mut lines, mut standing) = (Vec::new(), None);
    for it in members {
        let setup = if standing == Some(&it.setup) {
            ""
        } else {
            &it.setup
        };
        let gap = if lines.is_empty() || setup.is_empty() {
            ""
        } else {
            "\n"
        };
        lines.push(format!("{gap}{setup}{}", it.assertion));
        standing = Some(&it.setup).filter(|_| it.is_passive);
    }
    lines.join("\n")
}

/// Formats the pieces of one module. Each ends up indented, with no line end after it.
pub fn format(module: &Module, pieces: &mut [Piece], formatter: Formatter) {
    let wrapped = |it: &Piece| match it.anchor {
        Some(_) => format!("{SEPARATOR}\nfn f() {{\n{}\n}}\n", it.code),
        None => format!("{SEPARATOR}\n{}\n", it.code),
    };
    let (open, close) = ("mod m {\n".repeat(module.depth), "}\n".repeat(module.depth));
    let whole = format!(
        "{open}{}{SEPARATOR}\n{close}",
        String::from_iter(pieces.iter().map(wrapped))
    );
    let Some(formatted) = formatter(module.file, &whole) else {
        return;
    };
    for (piece, text) in pieces.iter_mut().zip(formatted.split(SEPARATOR).skip(1)) {
        let lines = Vec::from_iter(text.trim_end().lines().skip(1));
        let wrapper = usize::from(piece.anchor.is_some());
        if let Some(own) = lines
            .get(wrapper..lines.len().saturating_sub(wrapper))
            .filter(|it| !it.is_empty())
        {
            piece.code = own.join("\n");
        }
    }
}
