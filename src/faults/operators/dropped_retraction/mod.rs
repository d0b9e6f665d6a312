//! Faults that leave something counted or stored after it was taken away.

mod emptied_entry_kept;
mod negative_weight;
mod removal_finds_nothing;
mod removals;
mod retraction_adds;
mod skipped_decrement;
mod skipped_removal;

use crate::faults::Operator;

pub const OPERATORS: &[Operator] = &[
    skipped_removal::OPERATOR,
    removal_finds_nothing::OPERATOR,
    skipped_decrement::OPERATOR,
    retraction_adds::OPERATOR,
    negative_weight::OPERATOR,
    emptied_entry_kept::OPERATOR,
];
