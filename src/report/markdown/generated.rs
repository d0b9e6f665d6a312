//! Generated faults: counts by family and by file, and a page for each file.

use super::book::{Block, Book, join};
use super::escape::{code, text};
use super::faults::fate;
use super::overview::{tally_head, tally_row};
use super::parts::{codes, outcome, row, table_head};
use crate::analysis::{Tally, grouped};
use crate::evidence::{Evidence, FaultEntry};
use crate::model::{Cause, FileStatus::Excluded};
use crate::report::hunks::changed_lines;
use crate::report::phrases::by_family;
use crate::report::test_names::{TestNames, lengthen_twins};
use crate::report::words::count;
use itertools::Itertools;
use std::collections::BTreeSet;

/// A fault with more killers than these shows their marks in place of their names.
const MAX_NAMES: usize = 2;

/// A few letters for each test. They come from its name, so that a new test renumbers no other.
pub struct Marks(Vec<String>);

impl Marks {
    pub fn of(evidence: &Evidence) -> Marks {
        const LETTERS: &[u8; 32] = b"bcdfghjklmnpqrstvwxz0123456789ae";
        let mark = |test: usize, length: usize| -> String {
            let hash = blake3::hash(evidence.tests[test].key().as_bytes());
            let bytes = hash.as_bytes()[..length].iter();
            bytes
                .map(|byte| LETTERS[usize::from(byte % 32)] as char)
                .collect()
        };
        let mut marks = Vec::from_iter((0..evidence.tests.len()).map(|test| mark(test, 3)));
        for length in [4, 6, 16] {
            lengthen_twins(&mut marks, |test| mark(test, length));
        }
        Marks(marks)
    }

    pub fn get(&self, test: u32) -> &str {
        &self.0[test as usize]
    }
}

/// Gives each file its page, and then the tables that lead to those.
pub fn generated(
    book: &mut Book,
    evidence: &Evidence,
    names: &TestNames,
    marks: &Marks,
) -> Vec<Block> {
    // The account of files names these, and a page for each would only list what was not run.
    let excluded = evidence.files.iter().filter(|it| it.status == Excluded);
    let excluded: BTreeSet<&String> = excluded.map(|file| &file.path).collect();
    let generated = || evidence.faults.iter().filter(|it| it.claims.is_none());
    let mut files = grouped(generated().map(|fault| (&fault.file, fault)));
    files.retain(|file, _| !excluded.contains(file));
    if files.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![Block::new(
        "A fault that two families give counts under both. \
         Each file's page has its faults, with the tests that kill them.",
    )];
    for (family, faults) in by_family(generated()) {
        let row = tally_row(&code(family), &Tally::of(faults));
        blocks.push(Block::under(tally_head("Family"), row));
    }
    for (file, faults) in &files {
        let page = file_page(book, file, faults, names, marks);
        let link = format!("[{}]({page})", text(file));
        let row = tally_row(&link, &Tally::of(faults.iter().copied()));
        blocks.push(Block::under(tally_head("File"), row));
    }
    blocks
}

/// The line that a patch leaves, or else the one that it removes.
fn changed_line(fault: &FaultEntry) -> String {
    let lines = changed_lines(&fault.patch, &fault.file, 1);
    let line = lines
        .iter()
        .find(|it| it.starts_with('+'))
        .or(lines.first());
    line.cloned().unwrap_or_default()
}

fn file_page(
    book: &mut Book,
    file: &str,
    faults: &[&FaultEntry],
    names: &TestNames,
    marks: &Marks,
) -> String {
    let columns = table_head(&["Id", "Fault", "Family", "Killed by"], 4);
    let namesakes = faults.iter().counts_by(|it| (&it.function, &it.name));
    let rows = Vec::from_iter(faults.iter().map(|fault| {
        let name = match namesakes[&(&fault.function, &fault.name)] {
            1 => code(&fault.name),
            _ => format!("{}: {}", code(&fault.name), code(&changed_line(fault))),
        };
        let function = fault.function.as_deref();
        let title = function.map_or("Outside any function".to_owned(), code);
        let (id, family) = (text(&fault.id), text(&fault.family));
        let cells = [id, name, family, result(fault, names, marks)];
        Block::under(format!("## {title}\n\n{columns}"), row(cells))
    }));
    let title = format!("Generated faults in {}", code(file));
    book.detail(&format!("in/{file}"), &title, &rows, |part| {
        join(&rows[part.clone()]) + &legend(&faults[part], names, marks)
    })
}

fn shows_marks(fault: &FaultEntry) -> bool {
    fault.faced_every_test() && fault.kills().len() > MAX_NAMES
}

fn result(fault: &FaultEntry, names: &TestNames, marks: &Marks) -> String {
    if !fault.verdict.is_viable() {
        return format!("*{}*", fate(fault));
    }
    if !fault.verdict.is_caught() {
        return format!("**none:** {}", fate(fault));
    }
    if !fault.faced_every_test() {
        // Which test gets there first depends on what each costs.
        return "at least one test".to_owned();
    }
    let killers = names.sorted(fault.kills().iter().map(|killer| killer.test));
    let who = if shows_marks(fault) {
        let marks = Vec::from_iter(killers.iter().map(|&test| marks.get(test)));
        format!("{}: {}", count(marks.len(), "test"), marks.join(" "))
    } else {
        codes(killers.iter().map(|&test| names.get(test)))
    };
    let causes = BTreeSet::from_iter(fault.kills().iter().map(|killer| outcome(killer.cause)));
    match causes.contains(outcome(Cause::Assertion)) {
        true => who,
        false => format!("{who} (no check: {})", causes.iter().join(", or ")),
    }
}

fn legend(faults: &[&FaultEntry], names: &TestNames, marks: &Marks) -> String {
    let marked = faults.iter().filter(|fault| shows_marks(fault));
    let tests = BTreeSet::from_iter(marked.flat_map(|it| it.kills()).map(|killer| killer.test));
    if tests.is_empty() {
        return String::new();
    }
    let line = |test| format!("- {} {}\n", marks.get(test), code(names.get(test)));
    let lines = String::from_iter(names.sorted(tests).into_iter().map(line));
    format!("\n## The tests behind the marks\n\n{lines}")
}
