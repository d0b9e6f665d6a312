//! What earlier runs leave for this one.

use super::{Cell, Judgement};
use std::collections::HashMap;

/// What still holds of one fault's row.
pub enum Known {
    Whole(Judgement),
    /// The cells that still hold, sorted by test. There may be none.
    Cells(Vec<Cell>),
}

/// The tests of the last run that no edit since then has touched.
#[derive(Default)]
pub struct Untouched {
    /// By key, today's name of each test that is as it was, and has entered nothing that changed.
    pub names: HashMap<String, String>,
    /// No doctest can have come, gone or changed.
    pub same_doctests: bool,
}
