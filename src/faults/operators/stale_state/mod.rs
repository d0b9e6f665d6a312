//! Faults that leave old state in use after what it came from has changed.

mod cache_always_hits;
mod insert_keeps_old;
mod skipped_overwrite;
mod skipped_refresh;
mod unset_dirty_mark;
mod words;

use crate::faults::Operator;

pub const OPERATORS: &[Operator] = &[
    skipped_refresh::OPERATOR,
    unset_dirty_mark::OPERATOR,
    cache_always_hits::OPERATOR,
    insert_keeps_old::OPERATOR,
    skipped_overwrite::OPERATOR,
];
