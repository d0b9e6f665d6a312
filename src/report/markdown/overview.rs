//! The verdict, the counts and what was run.

use super::book::{Block, Book};
use super::escape::{code, text};
use super::parts::{codes, prose, row, table_head};
use crate::analysis::Tally;
use crate::evidence::Evidence;
use crate::model::FileStatus::{Excluded, NotCompiled, Orphan, Unparsed};
use crate::report::phrases::{FILE_STATUSES, counts, file_counts, limits, own_files, test_counts};
use crate::report::words::{abridged, count, percent};
use itertools::Itertools;
use regex::Regex;

/// Gate lines beyond these name faults that the sections below show in full.
const MAX_GATE_LINES: usize = 50;

pub fn verdict(book: &mut Book, evidence: &Evidence, gate_passed: bool, gate_lines: &[String]) {
    book.add("# Test evidence");
    let all = Tally::of(&evidence.faults);
    let gate = if gate_passed { "holds" } else { "fails" };
    book.add(&format!("**The gate {gate}.** {}", headline(&all)));
    let lines = abridged(gate_lines.iter().map(|line| prose(line)), MAX_GATE_LINES);
    if !lines.is_empty() {
        book.add(&format!("- {}", lines.join("\n- ")));
    }
    let limits = limits(evidence).iter().map(|limit| prose(limit)).join(" ");
    if !limits.is_empty() {
        book.add(&format!("> **This is a partial run.** {limits}"));
    }

    let named = Tally::of(evidence.faults.iter().filter(|it| it.claims.is_some()));
    let generated = Tally::of(evidence.faults.iter().filter(|it| it.claims.is_none()));
    let mut table = tally_head("Faults");
    if named.total() > 0 && generated.total() > 0 {
        table += &tally_row("Named", &named);
        table += &tally_row("Generated", &generated);
    }
    book.add(&(table + &tally_row("All", &all)));
    let unscored = counts([
        (all.equivalent, "declared equivalent"),
        (all.unviable, "that would not build"),
        (all.not_compiled, "off under this configuration"),
        (all.excluded, "excluded"),
    ]);
    if !unscored.is_empty() {
        book.add(&format!("Not scored: {unscored}."));
    }
    book.add(
        "A *fault* is a small, deliberate break in the code, and is *caught* if a test fails on it. \
         The *assertion score* counts only the faults that a test's own check catches, and not \
         those that merely make the code panic or never finish. `cargo touchstone mutate` writes \
         this document, and `cargo touchstone explain ID` tells more of any fault.",
    );
}

fn headline(all: &Tally) -> String {
    if all.viable() == 0 {
        return "No fault could be judged.".to_owned();
    }
    let (caught, viable) = (all.caught(), count(all.viable(), "fault"));
    let missed = match all.viable() - caught {
        0 => String::new(),
        missed => format!(", and [miss {missed}](#survivors)"),
    };
    let score = percent(all.score());
    format!("The tests catch {caught} of {viable} ({score}){missed}.")
}

pub fn rules(evidence: &Evidence) -> Vec<Block> {
    let columns = table_head(&["Rule", "Status", "It says", "Faults caught"], 3);
    let rows = evidence.rules.iter().map(|entry| {
        let tally = Tally::of(entry.faults.iter().map(|&it| &evidence.faults[it as usize]));
        let status = match entry.is_enforced() {
            true => entry.status_word().to_owned(),
            false => format!("**{}**", entry.status_word()),
        };
        let caught = format!("{} of {}", tally.caught(), tally.viable());
        let cells = [text(&entry.rule.id), status, text(&entry.rule.text), caught];
        Block::under(&columns, row(cells))
    });
    rows.collect()
}

pub fn tally_head(first: &str) -> String {
    let titles = [
        first,
        "Caught",
        "Not caught",
        "Not scored",
        "Score",
        "Assertion score",
    ];
    table_head(&titles, 1)
}

pub fn tally_row(label: &str, tally: &Tally) -> String {
    let share = |score| match tally.viable() {
        0 => "–".to_owned(),
        _ => percent(score),
    };
    row([
        label.to_owned(),
        tally.caught().to_string(),
        (tally.viable() - tally.caught()).to_string(),
        (tally.total() - tally.viable()).to_string(),
        share(tally.score()),
        share(tally.assertion_score()),
    ])
}

/// `` `cargo test --all-features` (5 tests) ``.
pub fn suite(evidence: &Evidence) -> String {
    let scope = &evidence.scope;
    let command = code(&scope.test_command());
    let tests = count(evidence.tests.len(), "test");
    match scope.doctests {
        true => format!("{command} ({tests})"),
        false => format!("{command} without doctests ({tests})"),
    }
}

pub fn scope(evidence: &Evidence) -> Vec<Block> {
    let scope = &evidence.scope;
    let (suite, tests) = (suite(evidence), test_counts(evidence));
    let mut facts = format!("- Suite: {suite}\n- Tests: {tests}\n");
    for (label, names) in [
        ("Runs joined", &scope.joined),
        ("Packages", &scope.packages),
        ("Families", &scope.families),
    ] {
        if !names.is_empty() {
            facts += &format!("- {label}: {}\n", codes(names));
        }
    }
    let files = own_files(&evidence.files, &scope.packages);
    facts += &format!("- Files: {}\n", file_counts(&files));
    let mut blocks = vec![Block::new(facts)];

    for (status, word) in FILE_STATUSES {
        if matches!(status, NotCompiled | Excluded | Unparsed | Orphan) {
            let files = files.iter().filter(|file| file.status == status);
            blocks.extend(files.map(|file| {
                let item = format!("- {}: {word}\n", code(&file.path));
                Block::under("Files that were not judged:\n\n", item)
            }));
        }
    }

    let line_number = Regex::new(r" ?\(line \d+\)").expect("the expression is valid");
    let left_out = scope.tests_left_out.iter().map(|test| {
        let name = code(&line_number.replace(&test.name, ""));
        format!("- {name}: {}\n", prose(&test.reason))
    });
    let head = "Tests that did not run:\n\n";
    blocks.extend(left_out.sorted().map(|item| Block::under(head, item)));
    blocks
}
