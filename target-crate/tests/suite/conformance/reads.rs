//! Cells, and the totals over them.

use target_crate::{Aggregation, CellError, Value};

use crate::support::{Shorthand, aggregate, both, clear, pens, sales, set};

/// Neighbouring cells and other measures do not leak in, and the order of items is free.
///
/// covers: K1
#[test]
fn a_full_key_reads_its_own_cell() {
    for mut table in both(&sales()) {
        assert_eq!(table.get("Revenue East Pen"), "1");
        assert_eq!(table.get("Revenue Ink East"), "2");
        assert_eq!(table.get("Cost East Pen"), "0.5");
        assert_eq!(table.get("Cost East Ink"), "absent");
    }
}

/// Count applies to totals only: a single cell still shows what it holds.
///
/// covers: K1
#[test]
fn a_full_key_is_never_folded() {
    for mut table in both(&pens(&[7.0])) {
        assert_eq!(table.folds("Revenue East Pen"), ["7", "7", "7", "7", "7"]);
    }
}

/// The old value must leave the totals as the new one enters.
///
/// covers: K1, K22
#[test]
fn an_overwrite_replaces_the_cell_in_every_total() {
    for mut table in both(&sales()) {
        table.edit(&[set("Revenue East Pen", 16.0)]);
        assert_eq!(table.get("Revenue East Pen"), "16");
        assert_eq!(table.get("Revenue East"), "18");
        assert_eq!(table.get("Revenue Pen"), "28");
        assert_eq!(table.get("Revenue"), "30");
    }
}

/// A cleared cell no longer weighs on the mean, the minimum or the count.
///
/// covers: K1, K23
#[test]
fn a_cleared_cell_is_absent_and_not_zero() {
    for mut table in both(&pens(&[2.0, 4.0, 9.0])) {
        table.edit(&[clear("Revenue East Pen")]);
        assert_eq!(table.get("Revenue East Pen"), "absent");
        assert_eq!(table.folds("Revenue"), ["13", "6.5", "4", "9", "2"]);
    }
}

/// Zero is not a way of writing absent.
///
/// covers: K1, K6
#[test]
fn a_stored_zero_is_a_cell_like_any_other() {
    for mut table in both(&pens(&[0.0, 4.0])) {
        assert_eq!(table.occupied("Revenue"), 2);
        assert_eq!(table.folds("Revenue"), ["4", "2", "0", "4", "2"]);
    }
}

/// Nothing may be retracted that was never inserted.
#[test]
fn clearing_an_absent_cell_changes_nothing() {
    for mut table in both(&pens(&[3.0])) {
        table.edit(&[clear("Revenue West Pen")]);
        assert_eq!(table.folds("Revenue"), ["3", "3", "3", "3", "1"]);
    }
}

/// Each way of leaving out categories selects its own cells, of its own measure.
///
/// covers: K2
#[test]
fn a_partial_key_sums_its_cells_by_default() {
    for mut table in both(&sales()) {
        assert_eq!(table.get("Revenue East"), "3");
        assert_eq!(table.get("Revenue Pen"), "13");
        assert_eq!(table.get("Revenue"), "15");
        assert_eq!(table.get("Cost"), "3.5");
    }
}

/// All five results differ, so no aggregation can pass for another.
///
/// covers: K2
#[test]
fn each_aggregation_folds_in_its_own_way() {
    for mut table in both(&pens(&[4.0, -1.0, 12.0])) {
        assert_eq!(table.folds("Revenue"), ["15", "5", "-1", "12", "3"]);
    }
}

/// Changing how Revenue folds leaves Cost summing.
///
/// covers: K2
#[test]
fn an_aggregation_belongs_to_one_measure() {
    for mut table in both(&sales()) {
        table.edit(&[aggregate("Revenue", Aggregation::Max)]);
        assert_eq!(table.get("Revenue"), "8");
        assert_eq!(table.get("Cost"), "3.5");
    }
}

/// An empty sum is +0.0, and there is no mean or extreme of nothing.
///
/// covers: K2, K17
#[test]
fn with_no_cells_only_sum_and_count_have_a_value() {
    for mut table in both(&[]) {
        assert_eq!(
            table.folds("Revenue"),
            ["0", "absent", "absent", "absent", "0"]
        );
    }
}

/// The bits of negative floats run the other way.
///
/// covers: K18
#[test]
fn negative_numbers_are_ordered_by_value() {
    for mut table in both(&pens(&[-2.0, -7.0, -3.0])) {
        assert_eq!(table.folds("Revenue"), ["-12", "-4", "-7", "-2", "3"]);
    }
}

/// A running minimum or maximum cannot be undone; the runner-up must have been kept.
///
/// covers: K23
#[test]
fn clearing_an_extreme_reveals_the_next() {
    for mut table in both(&pens(&[1.0, 5.0, 9.0])) {
        table.edit(&[clear("Revenue East Pen"), clear("Revenue North Pen")]);
        assert_eq!(table.folds("Revenue"), ["5", "5", "5", "5", "1"]);
    }
}

/// Equal values are counted, so retracting one does not retract both.
///
/// covers: K23
#[test]
fn an_extreme_stays_while_another_cell_holds_it() {
    for mut table in both(&pens(&[9.0, 9.0, 1.0])) {
        table.edit(&[clear("Revenue East Pen")]);
        assert_eq!(table.folds("Revenue"), ["10", "5", "1", "9", "2"]);
    }
}

/// Every aggregation but Count passes a unanimous text through.
///
/// covers: K3
#[test]
fn equal_texts_fold_to_that_text() {
    for mut table in both(&pens(&["red", "red"])) {
        assert_eq!(table.folds("Revenue"), ["red", "red", "red", "red", "2"]);
    }
}

/// One odd text is enough, and the total recovers when it goes.
///
/// covers: K3, K23
#[test]
fn different_texts_fold_to_mixed() {
    for mut table in both(&pens(&["red", "tan", "red"])) {
        assert_eq!(table.get("Revenue"), "#mixed");
        assert_eq!(table.get("Revenue Coast"), "#mixed");
        table.edit(&[clear("Revenue West Pen")]);
        assert_eq!(table.get("Revenue"), "red");
    }
}

/// Text is neither skipped nor preferred. Count counts it.
///
/// covers: K3
#[test]
fn text_among_numbers_folds_to_mixed() {
    for mut table in both(&pens(&[Value::from(1.0), "red".into()])) {
        assert_eq!(
            table.folds("Revenue"),
            ["#mixed", "#mixed", "#mixed", "#mixed", "2"]
        );
    }
}

/// Errors outrank text and numbers, the same error wins in any order, and each can be retracted.
///
/// covers: K3, K23
#[test]
fn an_error_in_a_cell_becomes_the_total() {
    for mut table in both(&pens(&[
        CellError::Name.into(),
        CellError::Type.into(),
        Value::from("red"),
    ])) {
        assert_eq!(table.get("Revenue"), "#type");
        table.edit(&[clear("Revenue West Pen")]);
        assert_eq!(
            table.folds("Revenue"),
            ["#name", "#name", "#name", "#name", "2"]
        );
        table.edit(&[clear("Revenue East Pen")]);
        assert_eq!(table.folds("Revenue"), ["red", "red", "red", "red", "1"]);
    }
}

/// The mean is over cells, not over the members' means, and other items stay out.
///
/// covers: K4
#[test]
fn a_group_folds_the_cells_of_its_members() {
    for mut table in both(&[sales(), vec![set("Revenue West Pen", 6.0)]].concat()) {
        assert_eq!(table.get("Revenue Coast Pen"), "7");
        assert_eq!(table.get("Revenue Hills"), "14");
        assert_eq!(table.folds("Revenue Coast"), ["9", "3", "1", "6", "3"]);
    }
}

/// An empty member must not end the fold or count as a zero.
///
/// covers: K4
#[test]
fn a_group_passes_over_a_member_without_cells() {
    for mut table in both(&[set("Revenue West Pen", 4.0)]) {
        assert_eq!(table.folds("Revenue Coast"), ["4", "4", "4", "4", "1"]);
    }
}

/// Cells, totals and groups each count their own, of one measure.
///
/// covers: K6
#[test]
fn occupancy_counts_the_cells_under_a_key() {
    for table in both(&sales()) {
        assert_eq!(table.occupied("Revenue East Pen"), 1);
        assert_eq!(table.occupied("Revenue West Ink"), 0);
        assert_eq!(table.occupied("Revenue Coast"), 3);
        assert_eq!(table.occupied("Revenue"), 4);
        assert_eq!(table.occupied("Cost"), 2);
    }
}

/// A cell counts once, whatever it holds or has held.
///
/// covers: K6, K22, K23
#[test]
fn occupancy_ignores_an_overwrite_and_follows_a_clear() {
    for mut table in both(&pens(&[1.0, 2.0])) {
        table.edit(&[set("Revenue East Pen", "red")]);
        assert_eq!(table.occupied("Revenue"), 2);
        table.edit(&[clear("Revenue West Pen")]);
        assert_eq!(table.occupied("Revenue"), 1);
    }
}
