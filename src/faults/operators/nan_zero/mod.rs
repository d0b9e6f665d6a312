//! Faults at the edges of floats: NaN, the two zeros and the infinities.

mod constant_float_check;
mod dropped_sign;
mod finite_infinity;
mod float_equality;
mod float_order;
mod nan_propagates;
mod zero_sign;

use crate::faults::Operator;

pub const OPERATORS: &[Operator] = &[
    constant_float_check::OPERATOR,
    float_equality::OPERATOR,
    float_order::OPERATOR,
    zero_sign::OPERATOR,
    dropped_sign::OPERATOR,
    nan_propagates::OPERATOR,
    finite_infinity::OPERATOR,
];
