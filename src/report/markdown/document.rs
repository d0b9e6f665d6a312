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
    book.section("Survivors", &faults::survivors(evidence));
    book.section("Campaigns", &faults::campaigns(evidence, &names));
    book.section("Equivalent faults", &faults::equivalents(evidence, &names));
    book.section("Tests", &suite::tests(evidence, &names, &marks));
    book.section("Checks", &suite::weak_spots(evidence, &names));
    generated(&mut book, evidence, &names, &marks);
    book.section("Scope", &overview::scope(evidence));
    book.finish()
}
