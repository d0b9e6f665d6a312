//! What a user can ask of a table.

use crate::{Aggregation, Error, Value};

/// A table that takes edits and answers reads.
pub trait Backend {
    /// Makes one change. A refused edit changes nothing.
    fn apply(&mut self, edit: &Edit) -> Result<(), Error>;

    /// The cell, total or formula at `key`, or `None` where there is nothing to show.
    ///
    /// A backend may remember what it works out, so this takes `&mut self`.
    fn read(&mut self, key: &Key) -> Result<Option<Value>, Error>;

    /// How many cells are stored under `key`.
    fn occupancy(&self, key: &Key) -> Result<usize, Error>;
}

/// A measure or formula, narrowed to at most one item or group of each category.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    pub measure: String,
    /// In any order. A category with none here is totalled.
    pub items: Vec<String>,
}

impl Key {
    /// The key of `measure` at these items or groups.
    pub fn new(measure: &str, items: &[&str]) -> Self {
        Self {
            measure: measure.to_owned(),
            items: items.iter().map(|&item| item.to_owned()).collect(),
        }
    }
}

/// One change to a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Stores a value at a full key.
    Set(Key, Value),
    /// Makes a cell absent, which is not the same as 0.
    Clear(Key),
    /// Adds or replaces a formula, given as text: `Profit = Revenue - Cost`.
    Define(String),
    /// Removes the formula of this name.
    Undefine(String),
    /// Chooses how a measure folds.
    Aggregate(String, Aggregation),
    /// Leaves an item out of totals and groups.
    Hide(String),
    /// Undoes [`Edit::Hide`].
    Show(String),
}
