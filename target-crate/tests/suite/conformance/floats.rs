//! Rounding, zeros, infinities and NaN, as seen through a table.

use target_crate::Aggregation;

use crate::support::{Shorthand, aggregate, both, clear, define, odd_nan, pens, set};

/// Adding 1e16, 1 and -1e16 in that order with floats gives 0.
///
/// covers: K15
#[test]
fn a_small_term_survives_between_large_ones() {
    for mut table in both(&pens(&[1e16, 1.0, -1e16])) {
        assert_eq!(table.get("Revenue"), "1");
    }
}

/// Rounding East's total before adding West's would lose the 1.
///
/// covers: K15
#[test]
fn a_group_rounds_once_over_all_its_members() {
    for mut table in both(&pens(&[1e16, -1e16])) {
        table.edit(&[set("Revenue East Ink", 1.0)]);
        assert_eq!(table.get("Revenue Coast"), "1");
    }
}

/// A running float total would have absorbed the 0.1 for good.
///
/// covers: K15
#[test]
fn retracting_a_huge_term_leaves_the_small_one_intact() {
    for mut table in both(&pens(&[1e300, 0.1])) {
        table.edit(&[clear("Revenue East Pen")]);
        assert_eq!(table.get("Revenue"), "0.1");
    }
}

/// The total overflows, and the mean must not be taken from it.
///
/// covers: K16
#[test]
fn the_mean_of_two_maximal_floats_is_finite() {
    for mut table in both(&pens(&[f64::MAX, f64::MAX])) {
        assert_eq!(table.get("Revenue"), "inf");
        table.edit(&[aggregate("Revenue", Aggregation::Avg)]);
        assert_eq!(table.get("Revenue").parse(), Ok(f64::MAX));
    }
}

/// One positive zero is enough to make the sum +0.0, and so is having no terms.
///
/// covers: K17
#[test]
fn a_sum_is_negative_zero_only_if_every_term_is() {
    for mut table in both(&pens(&[-0.0, -0.0, 0.0])) {
        assert_eq!(table.get("Revenue"), "0");
        assert_eq!(table.get("Revenue Coast"), "-0");
        table.edit(&[clear("Revenue North Pen"), clear("Revenue West Pen")]);
        assert_eq!(table.get("Revenue"), "-0");
        table.edit(&[clear("Revenue East Pen")]);
        assert_eq!(table.get("Revenue"), "0");
    }
}

/// The two zeros compare equal as floats, so the order of arrival could decide.
///
/// covers: K18
#[test]
fn min_takes_the_negative_zero_and_max_the_positive() {
    for zeros in [[0.0, -0.0], [-0.0, 0.0]] {
        for mut table in both(&pens(&zeros)) {
            assert_eq!(table.folds("Revenue"), ["0", "0", "-0", "0", "2"]);
        }
    }
}

/// NaN spoils a sum and a mean, and is passed over by the extremes.
///
/// covers: K18, K21
#[test]
fn min_and_max_skip_nan() {
    for mut table in both(&pens(&[2.0, odd_nan(), 5.0])) {
        assert_eq!(table.folds("Revenue"), ["NaN", "NaN", "2", "5", "3"]);
    }
}

/// Skipping every cell must not look like having none.
///
/// covers: K18
#[test]
fn min_and_max_of_nothing_but_nan_are_nan() {
    for mut table in both(&pens(&[f64::NAN])) {
        assert_eq!(table.folds("Revenue"), ["NaN", "NaN", "NaN", "NaN", "1"]);
    }
}

/// NaN minus NaN is NaN, so a retraction cannot be a subtraction.
///
/// covers: K21
#[test]
fn a_total_recovers_when_its_nan_is_overwritten() {
    for mut table in both(&pens(&[f64::NAN, 2.0])) {
        assert_eq!(table.get("Revenue"), "NaN");
        table.edit(&[set("Revenue East Pen", 1.0)]);
        assert_eq!(table.get("Revenue"), "3");
    }
}

/// Each infinity outweighs finite terms, and each can be retracted.
///
/// covers: K21
#[test]
fn opposite_infinities_sum_to_nan_until_one_goes() {
    for mut table in both(&pens(&[f64::INFINITY, f64::NEG_INFINITY, 1.0])) {
        assert_eq!(table.get("Revenue"), "NaN");
        assert_eq!(table.get("Revenue Hills"), "-inf");
        table.edit(&[clear("Revenue West Pen")]);
        assert_eq!(table.get("Revenue"), "inf");
        table.edit(&[clear("Revenue East Pen")]);
        assert_eq!(table.get("Revenue"), "1");
    }
}

/// The two are equal as floats, and their reciprocals are as far apart as can be.
///
/// covers: K20
#[test]
fn overwriting_zero_with_negative_zero_is_a_change() {
    for mut table in both(&[set("Cost East Pen", 0.0), define("Inverse = 1 / Cost")]) {
        assert_eq!(table.get("Inverse"), "inf");
        table.edit(&[set("Cost East Pen", -0.0)]);
        assert_eq!(table.get("Inverse"), "-inf");
    }
}

/// NaN differs from itself as a float, and would seem to move for ever.
///
/// covers: K19
#[test]
fn a_cycle_settles_on_nan() {
    for mut table in both(&pens(&[f64::NAN])) {
        assert_eq!(table.compute("Result + Revenue"), "NaN");
    }
}

/// A pass that turns 0.0 into -0.0 has moved.
///
/// covers: K20
#[test]
fn a_cycle_that_flips_the_sign_of_zero_never_settles() {
    for mut table in both(&[]) {
        assert_eq!(table.compute("Result * -1"), "#circular");
    }
}
