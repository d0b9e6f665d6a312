//! Sums of floats that round once, at the end.
//!
//! Every finite float is a whole multiple of 2^-1074, so a wide enough integer holds any sum of
//! them exactly. This one counts in units of 2^-1075: the spare bit tells a mean which way to round.

mod wide;

use wide::Wide;

/// A running sum whose terms can be added and taken back in any order, with no rounding error.
#[derive(Clone, Debug, Default)]
pub struct ExactSum {
    finite: Wide,
    terms: i64,
    // The integer cannot hold these, and a flag could not be retracted, so each kind is counted.
    nans: i64,
    positive_infinities: i64,
    negative_infinities: i64,
    negative_zeros: i64,
}

impl ExactSum {
    /// Adds `term` as many times as `weight` says. A negative weight takes back earlier additions.
    ///
    /// implements: K15, K21
    pub fn add(&mut self, term: f64, weight: i8) {
        let weight = i64::from(weight);
        self.terms += weight;
        if term.is_nan() {
            self.nans += weight;
        } else if term == f64::INFINITY {
            self.positive_infinities += weight;
        } else if term == f64::NEG_INFINITY {
            self.negative_infinities += weight;
        } else if term == 0.0 && term.is_sign_negative() {
            self.negative_zeros += weight;
        } else {
            let (mantissa, shift) = decompose(term);
            self.finite.add_shifted(mantissa * weight, shift);
        }
    }

    /// Adds every term of `other`.
    pub fn merge(&mut self, other: &Self) {
        self.finite.add(&other.finite);
        self.terms += other.terms;
        self.nans += other.nans;
        self.positive_infinities += other.positive_infinities;
        self.negative_infinities += other.negative_infinities;
        self.negative_zeros += other.negative_zeros;
    }

    /// Whether every term has been taken back, or none was added.
    pub fn is_empty(&self) -> bool {
        self.terms == 0
    }

    /// The float nearest the true total.
    pub fn total(&self) -> f64 {
        self.divided_by(1)
    }

    /// The float nearest the true mean, unless there are no terms.
    ///
    /// implements: K16
    pub fn mean(&self) -> Option<f64> {
        (!self.is_empty()).then(|| self.divided_by(self.terms as u64))
    }

    /// implements: K17, K21
    fn divided_by(&self, divisor: u64) -> f64 {
        match (self.positive_infinities > 0, self.negative_infinities > 0) {
            _ if self.nans > 0 => f64::NAN,
            (true, true) => f64::NAN,
            (true, false) => f64::INFINITY,
            (false, true) => f64::NEG_INFINITY,
            _ if !self.is_empty() && self.negative_zeros == self.terms => -0.0,
            _ if self.finite.is_negative() => -nearest(self.finite.negated(), divisor),
            _ => nearest(self.finite.clone(), divisor),
        }
    }
}

/// A finite float as `mantissa << shift` units.
fn decompose(float: f64) -> (i64, usize) {
    let bits = float.abs().to_bits() as i64;
    let shift = (bits >> 52).max(1);
    // This leaves a normal float's implicit leading bit in place. A subnormal has none.
    let mantissa = bits - ((shift - 1) << 52);
    (mantissa * float.signum() as i64, shift as usize)
}

/// The float nearest `units / divisor`. A tie goes to the even mantissa.
///
/// implements: K15, K16
fn nearest(mut units: Wide, divisor: u64) -> f64 {
    let remainder = units.divide(divisor);
    // Keep a mantissa's 53 bits, and below them the bit that is worth half a step.
    let dropped = units.bit_length().saturating_sub(54);
    let kept = units.bits_from(dropped);
    let (mantissa, half) = (kept / 2, kept % 2 == 1);
    let inexact = remainder != 0 || units.any_bit_below(dropped);
    let round_up = half && (inexact || mantissa % 2 == 1);
    // The mantissa's leading bit, and any carry from rounding, spill into the exponent as they should.
    let bits = ((dropped as u64) << 52) + mantissa + u64::from(round_up);
    f64::from_bits(bits.min(f64::INFINITY.to_bits()))
}
