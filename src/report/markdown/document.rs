//! `evidence.md` and its linked pages.
//!
//! The same code must give the same bytes, so nothing here may show a time, a line number, an
//! engine, a message or the order in which cargo lists tests.

use super::book::{Block, Book};
use super::generated::{Marks, generated};
use super::{faults, overview, suite};
use crate::analysis::GateVerdict;
use crate::report::test_names::TestNames;
use crate::report::{Gated, gate_lines};

/// Each page's path from the output folder, and its text: `evidence.md` first, and then those
/// under `evidence/`. The evidence must have been analysed.
pub fn pages(run: &Gated) -> Vec<(String, String)> {
    let evidence = run.evidence;
    let (names, marks) = (TestNames::of(evidence), Marks::of(evidence));
    let mut book = Book::default();
    let holds = run.gate.verdict() == GateVerdict::Holds;
    overview::verdict(&mut book, evidence, holds, &gate_lines(run.gate));
    let (accepted, open) = run.accepted_and_not();
    let mut open = faults::survivors(run, open);
    open.extend(
        open.is_empty()
            .then(|| Block::new("None that is not accepted.")),
    );
    // The shares add up to a page that GitHub still renders.
    book.section("Rules", 30, &overview::rules(evidence));
    book.section("Campaigns", 250, &faults::campaigns(evidence, &names));
    let equivalents = faults::equivalents(evidence, &names);
    book.section("Equivalent faults", 20, &equivalents);
    book.section("Survivors", 60, &open);
    let generated = generated(&mut book, evidence, &names, &marks);
    book.appendices(&[
        ("Accepted survivors", faults::survivors(run, accepted)),
        ("Tests", suite::tests(evidence, &names, &marks)),
        ("Checks", suite::weak_spots(evidence, &names)),
        ("Generated faults", generated),
        ("Scope", overview::scope(evidence)),
    ]);
    book.finish()
}
