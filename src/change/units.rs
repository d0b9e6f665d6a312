//! Cuts a source file into the parts that can change without touching each other.

use super::digest::{Digest, Digester};
use crate::faults::tokens;
use crate::model::{Item, ItemKind, SourceFile, Span};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

/// Derives that pay no heed to doc comments, as those of clap or displaydoc do.
const PLAIN_DERIVES: &str =
    "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd Serialize Deserialize serde";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    pub file: Utf8PathBuf,
    /// Unique among the file's units of its kind.
    pub name: String,
    pub kind: Kind,
    /// It is compiled into test binaries only, so it cannot touch the tests of others.
    pub is_local: bool,
    /// Of its tokens and the breaks between them. Comments and blank lines do not count.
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
pub struct Cut<'a> {
    pub file: &'a SourceFile,
    pub units: Vec<Unit>,
    /// The item of each unit but the first, and the stretch of it that the unit is.
    pub items: Vec<(&'a Item, Span)>,
    /// Where each token starts, and how many tokens of its unit come before it.
    pub tokens: Vec<(usize, u32)>,
}

/// Names whose use says more than their tokens do.
#[derive(Default)]
pub struct Telling<'a> {
    /// Macros and functions that ask where they are called from.
    placed: HashSet<&'a str>,
    /// Macros that may declare something for the whole crate.
    declaring: HashSet<&'a str>,
}

impl<'a> Telling<'a> {
    pub fn find(files: &'a [SourceFile]) -> Telling<'a> {
        let mut telling = Telling::default();
        let mut relays = Vec::new();
        for (file, item) in files
            .iter()
            .flat_map(|file| file.items.iter().map(move |item| (file, item)))
        {
            let text = &file.text[item.span];
            let is_macro = item.kind == ItemKind::Macro;
            if is_macro || (item.kind == ItemKind::Function && text.contains("track_caller")) {
                let name = item
                    .path
                    .last()
                    .map_or("", |name| name.trim_end_matches('!'));
                relays.push((name, is_macro, tokens(text).collect::<Vec<_>>()));
            }
        }
        loop {
            let before = telling.placed.len() + telling.declaring.len();
            for (name, is_macro, words) in &relays {
                if (0..words.len()).any(|at| telling.asks_its_place(&words[at..])) {
                    telling.placed.insert(name);
                }
                if *is_macro && telling.declares_globals(words) {
                    telling.declaring.insert(name);
                }
            }
            if before == telling.placed.len() + telling.declaring.len() {
                return telling;
            }
        }
    }

    fn asks_its_place(&self, words: &[&str]) -> bool {
        matches!(words, ["line" | "column", "!", ..] | ["caller", "(", ..])
            || self.placed.contains(words[0])
    }

    /// An `impl` for a type or trait that the same code declares stays within it.
    fn declares_globals(&self, words: &[&str]) -> bool {
        let own: Vec<&str> = words
            .windows(2)
            .filter(|pair| ["struct", "enum", "trait"].contains(&pair[0]) && pair[1] != "$")
            .map(|pair| pair[1])
            .collect();
        (0..words.len()).any(|at| match &words[at..] {
            [
                "{" | "}" | ";" | "]" | "(" | "*" | "unsafe",
                "impl",
                header @ ..,
            ] => !header
                .iter()
                .take_while(|&&word| word != "{")
                .any(|word| own.contains(word)),
            [
                "no_mangle" | "export_name" | "macro_export" | "link_section",
                ..,
            ]
            | ["global_allocator", ..]
            | ["const", "{", ..] => true,
            [name, "!", ..] => self.declaring.contains(name),
            _ => false,
        })
    }
}

impl<'a> Cut<'a> {
    pub fn new(file: &'a SourceFile, telling: &Telling, is_local: bool) -> Cut<'a> {
        let text = file.text.as_str();
        let words: Vec<&str> = tokens(&text[file.text.code_start()..]).collect();
        let starts: Vec<usize> = words
            .iter()
            .map(|word| word.as_ptr().addr() - text.as_ptr().addr())
            .collect();
        let within = |span: Span| {
            let before = |offset| starts.partition_point(|&start| start < offset);
            &words[before(span.start)..before(span.end)]
        };
        let unit = |name, kind| Unit {
            file: file.path.clone(),
            name,
            kind,
            is_local,
            digest: 0,
            lines: Vec::new(),
        };
        let mut cut = Cut {
            file,
            units: vec![unit(String::new(), Kind::Context)],
            items: Vec::new(),
            tokens: Vec::new(),
        };
        let called = called_with_nothing(&words);
        let mut namesakes: HashMap<(&[String], Kind), u32> = HashMap::new();
        let mut documented = Digester::default();
        let mut function_end = 0;
        for item in &file.items {
            if item.span.start < function_end {
                continue;
            }
            if item.kind == ItemKind::Type && derives_read_docs(within(item.span)) {
                let lines = file.text[item.span].lines().map(str::trim);
                let docs = lines.filter(|line| !line.starts_with("// ") && !line.is_empty());
                documented.add(docs.collect::<String>());
            }
            let is_test = matches!(item.kind, ItemKind::Test { .. });
            let Some(body) = item
                .body
                .filter(|_| is_test || item.kind == ItemKind::Function)
            else {
                continue;
            };
            function_end = item.span.end;
            let signature = within(Span::new(item.span.start, body.start));
            if matters_unrun(signature) || telling.declares_globals(within(body)) {
                continue;
            }
            let is_called = item
                .path
                .last()
                .is_some_and(|name| called.contains(&**name));
            let (kind, span) = match is_test && !is_called {
                true => (Kind::Test, item.span),
                false if file.runs_in_compiler => continue,
                false => (Kind::Body, body),
            };
            let earlier = namesakes.entry((&item.path, kind)).or_default();
            *earlier += 1;
            cut.units
                .push(unit(format!("{}#{earlier}", item.path.join("::")), kind));
            cut.items.push((item, span));
        }
        let mut digests = vec![Digester::default(); cut.units.len()];
        digests[0] = documented;
        let mut progress = vec![(0, 0); cut.units.len()];
        for (at, (word, &start)) in words.iter().zip(&starts).enumerate() {
            let index = cut.unit_at(start);
            let (count, end) = progress[index];
            let (line, lines) = (file.text.line_of(start), &mut cut.units[index].lines);
            let gap = if lines.last() != Some(&line) {
                lines.push(line);
                "\n"
            } else if end < start {
                " "
            } else {
                ""
            };
            digests[index].add(gap).add(word);
            if telling.asks_its_place(&words[at..]) {
                digests[index].add(format!("{:?}", file.text.position(start)));
            }
            cut.tokens.push((start, count));
            progress[index] = (count + 1, start + word.len());
        }
        for (unit, digest) in cut.units.iter_mut().zip(digests) {
            unit.digest = digest.finish();
        }
        cut
    }

    /// What an `async` body holds decides whether its callers compile.
    pub fn is_async(&self, unit: usize) -> bool {
        let item = unit.checked_sub(1).and_then(|it| self.items.get(it));
        item.is_some_and(|(item, body)| {
            self.file.text[Span::new(item.span.start, body.start)].contains("async ")
        })
    }

    pub fn unit_at(&self, offset: usize) -> usize {
        let begun = self.items.partition_point(|(_, span)| span.start <= offset);
        match self.items[..begun].last() {
            Some((_, span)) if span.holds(offset) => begun,
            _ => 0,
        }
    }
}

/// The compiler may run a `const fn`, and an `impl Trait` result takes its type from the body.
fn matters_unrun(signature: &[&str]) -> bool {
    let keyword = signature.iter().position(|&word| word == "fn");
    let (before, after) = signature.split_at(keyword.unwrap_or_default());
    let mut depth = 0;
    let mut result = after.iter().skip_while(|&&word| {
        depth += i32::from(word == "(") - i32::from(word == ")");
        word != ")" || depth > 0
    });
    before.contains(&"const") || result.any(|&word| word == "impl")
}

/// A test that is called, or that hides a function which is, matters to other tests.
fn called_with_nothing<'a>(words: &[&'a str]) -> HashSet<&'a str> {
    let name = |window: &[&'a str]| match *window {
        [_, _, "fn" | ".", _, _, _] => None,
        [_, owner, "::", _, _, _] | [owner, ":", ":", _, _, _]
            if owner.starts_with(char::is_uppercase) =>
        {
            None
        }
        [_, _, _, name, "(", ")"] => Some(name),
        _ => None,
    };
    words.windows(6).filter_map(name).collect()
}

fn derives_read_docs(words: &[&str]) -> bool {
    let lists = words.split(|&word| word == "derive").skip(1);
    let mut names = lists.flat_map(|list| list.iter().take_while(|&&word| word != ")"));
    names.any(|name| {
        name.starts_with(char::is_alphabetic) && !PLAIN_DERIVES.split(' ').any(|it| it == *name)
    })
}
