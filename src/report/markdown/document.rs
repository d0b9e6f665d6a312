//! `evidence.md` and its linked pages.
//!
//! The same code must give the same bytes, so nothing here may show a time, a line number, an
//! engine, a message or the order in which cargo lists tests.

use super::book::Book;
use super::generated::{Marks, generated};
use super::{faults, overview, suite};
use crate::evidence::Evidence;
use crate::report::test_names::TestNames;

/// Each page's path from the output folder, and its text: `evidence.md` first, and then those
/// under `evidence/`. The evidence must have been analysed.
pub fn pages(
    evidence: &Evidence,
    gate_passed: bool,
    gate_lines: &[String],
) -> Vec<(String, String)> {
    let (names, marks) = (TestNames::of(evidence), Marks::of(evidence));
    let mut book = Book::default();
    overview::verdict(&mut book, evidence, gate_passed, gate_lines);
    // The shares add up to a page that GitHub still renders.
    book.section("Survivors", 60, &faults::survivors(evidence));
    book.section("Campaigns", 150, &faults::campaigns(evidence, &names));
    let equivalents = faults::equivalents(evidence, &names);
    book.section("Equivalent faults", 20, &equivalents);
    book.section("Tests", 130, &suite::tests(evidence, &names, &marks));
    book.section("Checks", 20, &suite::weak_spots(evidence, &names));
    generated(&mut book, evidence, &names, &marks);
    book.section("Scope", 10, &overview::scope(evidence));
    book.finish()
}
