//! Dependency order, and formulas that lead back to themselves.

use target_crate::Edit;

use crate::support::{Shorthand, both, define, set};

/// `F1 = first`, and then formulas up to `F<length>` that each copy the one before.
fn chain(first: &str, length: usize) -> Vec<Edit> {
    let links = (2..=length).map(|n| define(&format!("F{n} = F{}", n - 1)));
    links.chain([define(&format!("F1 = {first}"))]).collect()
}

/// A value takes 15 passes to go round this ring, and the 16th finds nothing moving.
///
/// covers: K11
#[test]
fn a_cycle_that_stands_still_on_pass_16_has_its_value() {
    for mut table in both(&chain("7 + 0 * F15", 15)) {
        assert_eq!(table.get("F15"), "7");
    }
}

/// One more link, and the ring would need a 17th pass to prove that it had settled.
///
/// covers: K11
#[test]
fn a_cycle_that_still_moves_on_pass_16_is_circular() {
    for mut table in both(&chain("7 + 0 * F16", 16)) {
        assert_eq!(table.get("F16"), "#circular");
    }
}

/// The smallest cycle is iterated like any other: this one diverges and that one settles.
///
/// covers: K11
#[test]
fn a_formula_that_feeds_itself_is_a_cycle() {
    for mut table in both(&[]) {
        assert_eq!(table.compute("Result + 1"), "#circular");
        assert_eq!(table.compute("Result * 0 + 3"), "3");
    }
}

/// Even a member that stood still is circular, while what the cycle only reads is not.
///
/// covers: K11
#[test]
fn circular_spreads_to_the_whole_cycle_and_its_readers() {
    for mut table in both(&[
        define("Step = 1"),
        define("A = A + Step + Still"),
        define("Still = 0 * A"),
        define("Reader = A + 1"),
    ]) {
        assert_eq!(table.get("Reader"), "#circular");
        assert_eq!(table.get("Still"), "#circular");
        assert_eq!(table.get("Step"), "1");
    }
}

/// Formulas that only copy each other have nothing to copy.
///
/// covers: K11
#[test]
fn a_cycle_starts_from_absent() {
    for mut table in both(&[define("A = B"), define("B = A")]) {
        assert_eq!(table.get("A"), "absent");
    }
}

/// Neither the error nor an old value is the starting point of the next iteration.
///
/// covers: K11, K13
#[test]
fn a_cycle_is_judged_afresh_after_an_edit() {
    for mut table in both(&[define("A = A * Cost + 1"), set("Cost East Pen", 2.0)]) {
        assert_eq!(table.get("A"), "#circular");
        table.edit(&[set("Cost East Pen", 0.0)]);
        assert_eq!(table.get("A"), "1");
    }
}

/// The member that was not edited recovers too.
///
/// covers: K13
#[test]
fn breaking_a_cycle_clears_its_error() {
    for mut table in both(&[define("A = B + 1"), define("B = A")]) {
        assert_eq!(table.get("A"), "#circular");
        table.edit(&[define("B = 4")]);
        assert_eq!(table.get("A"), "5");
    }
}

/// The limit is on passes round a cycle, not on depth.
///
/// covers: K12
#[test]
fn a_chain_longer_than_the_pass_limit_is_not_circular() {
    for mut table in both(&chain("7", 24)) {
        assert_eq!(table.get("F24"), "7");
    }
}

/// The order that works is neither that of the names nor that of the definitions.
///
/// covers: K12
#[test]
fn formulas_run_in_dependency_order() {
    for mut table in both(&[define("B = C + A"), define("C = 2"), define("A = C * 10")]) {
        assert_eq!(table.get("B"), "22");
    }
}
