//! Backends that are wrong on purpose, to show what the harness can see.

use target_crate::{Backend, Eager, Edit, Error, Key, Value};

use super::schema;

#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    None,
    LosesRetractions,
    IgnoresAggregation,
    CountsHiddenItems,
    KeepsReplacedFormulas,
    LosesTheSignOfZero,
    CountsACellAtMost,
    AcceptsAnyEdit,
}

/// An [`Eager`] backend with one flaw.
pub struct Rival {
    inner: Eager,
    flaw: Flaw,
    has_formula: bool,
}

impl Rival {
    pub fn new(flaw: Flaw) -> Self {
        Self {
            inner: Eager::new(schema()),
            flaw,
            has_formula: false,
        }
    }
}

impl Backend for Rival {
    fn apply(&mut self, edit: &Edit) -> Result<(), Error> {
        match (self.flaw, edit) {
            (Flaw::LosesRetractions, Edit::Clear(_))
            | (Flaw::IgnoresAggregation, Edit::Aggregate(..))
            | (Flaw::CountsHiddenItems, Edit::Hide(_)) => Ok(()),
            (Flaw::KeepsReplacedFormulas, Edit::Define(_)) if self.has_formula => Ok(()),
            (Flaw::AcceptsAnyEdit, _) => self.inner.apply(edit).or(Ok(())),
            _ => {
                self.has_formula |= matches!(edit, Edit::Define(_));
                self.inner.apply(edit)
            }
        }
    }

    fn read(&mut self, key: &Key) -> Result<Option<Value>, Error> {
        Ok(match self.inner.read(key)? {
            Some(Value::Number(number)) if self.flaw == Flaw::LosesTheSignOfZero => {
                Some((number.get() + 0.0).into())
            }
            value => value,
        })
    }

    fn occupancy(&self, key: &Key) -> Result<usize, Error> {
        let count = self.inner.occupancy(key)?;
        Ok(match self.flaw {
            Flaw::CountsACellAtMost => count.min(1),
            _ => count,
        })
    }
}
