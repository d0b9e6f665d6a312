//! Formulas: parsing them, and working out their cells. Both backends use all of this.

mod expr;
mod order;
mod parse;
mod solve;

use std::collections::BTreeMap;

use crate::{Error, Schema};
use expr::Expr;
pub(crate) use solve::{Solver, Values};

/// A table's formulas, by name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Formulas(BTreeMap<String, Expr>);

impl Formulas {
    /// Adds or replaces the formula `Name = expression`, and returns its name.
    ///
    /// implements: K14
    pub fn define(&mut self, text: &str, schema: &Schema) -> Result<String, Error> {
        let (name, expr) = parse::definition(text, schema)?;
        if schema.aggregation(&name).is_ok() {
            return Err(Error::Taken(name));
        }
        self.0.insert(name.clone(), expr);
        Ok(name)
    }

    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        match self.0.remove(name) {
            Some(_) => Ok(()),
            None => Err(Error::unknown("formula", name)),
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }
}
