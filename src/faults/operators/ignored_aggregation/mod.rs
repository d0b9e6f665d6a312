//! Faults in how many values become one: the wrong mode, the wrong end, or only some of the values.

mod any_all;
mod arm_as_another;
mod count_is_one;
mod dropped_filter;
mod first_element_only;
mod first_last;
mod ignored_mode;
mod min_max;

use crate::faults::Operator;

pub const OPERATORS: &[Operator] = &[
    ignored_mode::OPERATOR,
    arm_as_another::OPERATOR,
    min_max::OPERATOR,
    first_last::OPERATOR,
    any_all::OPERATOR,
    first_element_only::OPERATOR,
    count_is_one::OPERATOR,
    dropped_filter::OPERATOR,
];
