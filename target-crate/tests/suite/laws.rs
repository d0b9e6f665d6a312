//! Exact sums against big integers. Both backends use `ExactSum`, so no differential can judge it.

use num_bigint::BigInt;
use target_crate::ExactSum;

use crate::support::random::Random;

fn sum_of(terms: &[f64]) -> ExactSum {
    let mut sum = ExactSum::default();
    for &term in terms {
        sum.add(term, 1);
    }
    sum
}

/// The total in words, which tell the zeros apart and make all NaNs alike.
fn total(terms: &[f64]) -> String {
    format!("{:?}", sum_of(terms).total())
}

/// A float as a multiple of 2^-1074. Infinity comes out as 2^1024, which is how rounding treats it.
fn units(float: f64) -> BigInt {
    let (exponent, fraction) = (float.to_bits() >> 52 & 0x7ff, float.to_bits() % (1 << 52));
    let magnitude = match exponent {
        0 => BigInt::from(fraction),
        _ => BigInt::from(fraction + (1 << 52)) << (exponent - 1),
    };
    if float < 0.0 { -magnitude } else { magnitude }
}

/// Whether no float is nearer than `answer` to the terms' total over `divisor`, with ties to even.
fn is_nearest(answer: f64, terms: &[f64], divisor: usize) -> bool {
    let truth: BigInt = terms.iter().map(|&term| units(term)).sum();
    let error = |float| (units(float) * divisor - &truth).into_parts().1;
    let (own, even) = (error(answer), answer.to_bits().is_multiple_of(2));
    let neighbours = [answer.next_down(), answer.next_up()].map(error);
    !answer.is_nan()
        && neighbours
            .iter()
            .all(|other| own < *other || (own == *other && even))
}

/// Finite terms of like size and with few bits set, so that cancellation and ties are common.
fn random_terms(random: &mut Random) -> Vec<f64> {
    let anywhere = random.below(1990);
    let lowest = random.pick(&[0, 1990, anywhere, anywhere]);
    let spread = random.pick(&[2, 57]);
    let terms = (0..2 + random.below(4)).map(|_| {
        let exponent = lowest + random.below(spread);
        let fraction = random.below(8) << 49 | random.below(4);
        f64::from_bits(random.below(2) << 63 | exponent << 52 | fraction)
    });
    terms.collect()
}

/// The laws below are worth no more than this check.
#[test]
fn the_oracle_accepts_only_the_nearest_float() {
    assert!(is_nearest(1.0 / 3.0, &[1.0], 3));
    assert!(!is_nearest((1.0_f64 / 3.0).next_up(), &[1.0], 3));
    let tie = [1.0, f64::EPSILON / 2.0];
    assert!(is_nearest(1.0, &tie, 1));
    assert!(!is_nearest(1.0 + f64::EPSILON, &tie, 1));
}

/// The terms range from subnormal to nearly the largest.
///
/// covers: K15
#[test]
fn a_total_is_the_float_nearest_the_truth() {
    let mut random = Random(5);
    for _ in 0..40 {
        let terms = random_terms(&mut random);
        assert!(is_nearest(sum_of(&terms).total(), &terms, 1), "{terms:?}");
    }
}

/// Rounding the total and then the quotient is sometimes one step off.
///
/// covers: K16
#[test]
fn a_mean_is_the_float_nearest_the_truth() {
    let mut random = Random(6);
    for _ in 0..40 {
        let terms = random_terms(&mut random);
        let mean = sum_of(&terms).mean().unwrap();
        assert!(is_nearest(mean, &terms, terms.len()), "{terms:?}");
    }
}

/// Terms that are merged in and then taken back leave the total of the rest.
///
/// covers: K15
#[test]
fn merging_and_retracting_are_exact() {
    let mut random = Random(7);
    for _ in 0..15 {
        let (kept, passing) = (random_terms(&mut random), random_terms(&mut random));
        let mut sum = sum_of(&passing);
        sum.merge(&sum_of(&kept));
        passing.iter().for_each(|&term| sum.add(term, -1));
        assert!(is_nearest(sum.total(), &kept, 1), "{kept:?} {passing:?}");
    }
}

/// Above 2^53 floats are two apart, so an odd total is a tie: down in one case, up in the next.
///
/// covers: K15
#[test]
fn a_tie_goes_to_the_even_neighbour() {
    let big = (1_u64 << 53) as f64;
    assert_eq!(sum_of(&[big, 1.0]).total(), big);
    assert_eq!(sum_of(&[big, 3.0]).total(), big + 4.0);
    assert_eq!(sum_of(&[-big, -1.0]).total(), -big);
}

/// The deciding bit may be the very next one, or a thousand places down.
///
/// covers: K15
#[test]
fn any_term_however_small_breaks_a_tie() {
    let big = (1_u64 << 53) as f64;
    for small in [0.5, 5e-324] {
        assert_eq!(sum_of(&[big, 1.0, small]).total(), big + 2.0);
    }
}

/// Passing beyond the largest float on the way is harmless.
///
/// covers: K15
#[test]
fn a_total_overflows_only_if_the_truth_does() {
    assert_eq!(sum_of(&[f64::MAX, f64::MAX, -f64::MAX]).total(), f64::MAX);
    assert_eq!(total(&[f64::MAX, f64::MAX]), "inf");
    assert_eq!(total(&[f64::MIN; 3]), "-inf");
}

/// The accumulator has room above the largest float for a long sum of them.
///
/// covers: K16
#[test]
fn thousands_of_maximal_terms_still_have_their_mean() {
    let mut sum = ExactSum::default();
    for _ in 0..100 {
        sum.add(f64::MAX, 100);
    }
    assert_eq!(sum.mean(), Some(f64::MAX));
    assert_eq!(sum.total(), f64::INFINITY);
}

/// However far a total carries into the accumulator's top, no carry is taken for its sign.
///
/// covers: K16
#[test]
fn a_doubling_total_keeps_its_sign() {
    for term in [f64::MAX, f64::MIN] {
        let mut sum = sum_of(&[term]);
        for _ in 0..20 {
            sum.merge(&sum.clone());
            assert_eq!(sum.mean(), Some(term));
            assert_eq!(sum.total(), term * f64::INFINITY);
        }
    }
}

/// The total 2^53 + 1 is no float, but a third of it is.
///
/// covers: K16
#[test]
fn a_mean_is_rounded_once() {
    let mean = sum_of(&[(1_u64 << 53) as f64, 1.0, 0.0]).mean();
    assert_eq!(mean, Some(3_002_399_751_580_331.0));
}

/// A half is a tie and goes to zero, keeping its sign; two thirds is past the tie only by its
/// remainder.
///
/// covers: K16
#[test]
fn a_mean_below_the_smallest_float_rounds_like_any_other() {
    let mean = |terms| format!("{:?}", sum_of(terms).mean());
    assert_eq!(mean(&[-5e-324, 0.0]), "Some(-0.0)");
    assert_eq!(mean(&[5e-324, 5e-324, 0.0]), "Some(5e-324)");
}

/// A negative zero among other terms does not lend the total its sign.
///
/// covers: K17
#[test]
fn terms_that_cancel_sum_to_positive_zero() {
    assert_eq!(total(&[-1.0, 1.0, -0.0]), "0.0");
    assert_eq!(total(&[-0.0, -0.0]), "-0.0");
    assert_eq!(total(&[]), "0.0");
}

/// With two of a kind merged together, retracting one leaves the other in force.
///
/// covers: K17, K21
#[test]
fn special_terms_are_counted_not_flagged() {
    for special in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0] {
        let mut sum = sum_of(&[special]);
        sum.merge(&sum.clone());
        sum.add(special, -1);
        assert_eq!(sum.total().to_string(), special.to_string());
        sum.add(special, -1);
        assert!(sum.is_empty());
        assert_eq!(sum.total().to_string(), "0");
    }
}
