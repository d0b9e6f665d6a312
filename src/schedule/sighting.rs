//! What one test shows of a survivor: the values at its place, or the functions that it changes.

use super::suite_test::SuiteTest;
use crate::model::{Cell, Operands, Seen, Sighting};
use crate::runtime::layout::DIFFERS;

/// `marks` has each test that reaches the fault's `slot`, with its bits.
pub fn of_survivor(
    tests: &[SuiteTest],
    slot: u32,
    marks: impl Iterator<Item = (u32, u8)>,
    cells: &[Cell],
) -> Option<Sighting> {
    let operands = |(test, bits): (u32, u8)| {
        let all = &tests[test as usize].settled().operands;
        let found = all.binary_search_by_key(&slot, |it| it.0).ok()?;
        Some((test, bits & DIFFERS != 0, all[found].1))
    };
    // The narrower a test, the more it is about this place.
    let breadth = |test: u32| tests[test as usize].test.functions.as_ref().map(Vec::len);
    let rank = |&(test, differs, operands): &(u32, bool, Operands)| {
        let distance = (!differs).then(|| operands.distance().to_bits());
        (distance, breadth(test), test)
    };
    if let Some((test, _, operands)) = marks.filter_map(operands).min_by_key(rank) {
        let seen = Seen::Operands(operands);
        return Some(Sighting { test, seen });
    }
    let detour = |cell: &Cell| {
        let usual = tests[cell.test as usize].test.functions.iter().flatten();
        let mut skipped = usual.enumerate().filter(|it| cell.missed.contains(it.0));
        let entered = cell.more_functions.iter().flatten().next();
        let seen = match cell.enters_the_same? {
            true => Seen::SameFunctions,
            false => (skipped.next().map(|it| Seen::Skips(*it.1)))
                .or(entered.map(|&it| Seen::Enters(it)))
                .unwrap_or(Seen::OtherFunctions),
        };
        let test = cell.test;
        Some(Sighting { test, seen })
    };
    let is_dull = |it: &Sighting| {
        (
            it.seen == Seen::SameFunctions,
            it.seen == Seen::OtherFunctions,
        )
    };
    (cells.iter().filter_map(detour)).min_by_key(|it| (is_dull(it), breadth(it.test), it.test))
}
