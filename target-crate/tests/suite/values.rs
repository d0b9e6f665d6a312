//! When two numbers are the same, and which comes first.

use target_crate::Number;

use crate::support::odd_nan;

/// Sign and payload are forgotten, and the result equals itself.
///
/// covers: K19
#[test]
fn all_nans_are_one_value() {
    assert_eq!(Number::new(odd_nan()), Number::new(f64::NAN));
    assert_ne!(Number::new(odd_nan()), Number::new(1.0));
}

/// Equality decides whether an edit changed anything.
///
/// covers: K20
#[test]
fn the_two_zeros_are_different_values() {
    assert_ne!(Number::new(0.0), Number::new(-0.0));
}

/// Maps keyed by numbers need every pair to compare, the zeros and NaN included.
///
/// covers: K18, K19
#[test]
fn numbers_have_one_total_order() {
    let floats = [
        f64::NEG_INFINITY,
        -2.0,
        -1.0,
        -0.0,
        0.0,
        1.0,
        f64::INFINITY,
        odd_nan(),
    ];
    for pair in floats.map(Number::new).windows(2) {
        assert!(pair[0] < pair[1], "{pair:?}");
    }
}
