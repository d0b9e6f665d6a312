//! A change to a cell, in the form that groups understand.

use crate::Value;

/// A value that enters a group (weight +1) or leaves it (weight -1).
#[derive(Clone, Copy, Debug)]
pub(super) struct Delta<'a> {
    pub value: &'a Value,
    pub weight: i8,
}

/// The deltas that turn `old` into `new`, where `None` is an absent cell.
///
/// implements: K22
pub(super) fn between<'a>(old: Option<&'a Value>, new: Option<&'a Value>) -> Vec<Delta<'a>> {
    if old == new {
        return Vec::new();
    }
    let retraction = old.map(|value| Delta { value, weight: -1 });
    let insertion = new.map(|value| Delta { value, weight: 1 });
    retraction.into_iter().chain(insertion).collect()
}
