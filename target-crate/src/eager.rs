//! The backend that remembers nothing but the cells.

use std::collections::BTreeMap;

use crate::formula::{Formulas, Solver, Values};
use crate::place::Address;
use crate::{Aggregation, Backend, Edit, Error, Key, Schema, Value};

/// Recomputes from the stored cells on every read. Nothing in it can go stale, so it is the oracle.
#[derive(Clone, Debug)]
pub struct Eager {
    schema: Schema,
    formulas: Formulas,
    cells: BTreeMap<Address, Value>,
}

impl Eager {
    /// An empty table.
    pub fn new(schema: Schema) -> Self {
        Self {
            schema,
            formulas: Formulas::default(),
            cells: BTreeMap::new(),
        }
    }

    /// implements: K1, K2
    fn stored(&self, address: &Address, aggregation: Aggregation) -> Option<Value> {
        if address.place.is_full() {
            return self.cells.get(address).cloned();
        }
        aggregation.fold(&self.values_under(address))
    }

    /// implements: K6
    fn values_under(&self, address: &Address) -> Vec<Value> {
        let cells = self.cells.iter();
        cells
            .filter(|(cell, _)| cell.measure == address.measure)
            .filter(|(cell, _)| self.schema.counts_towards(&cell.place, &address.place))
            .map(|(_, value)| value.clone())
            .collect()
    }
}

impl Backend for Eager {
    fn apply(&mut self, edit: &Edit) -> Result<(), Error> {
        match edit {
            Edit::Set(key, value) => {
                let cell = self.schema.cell_address(key)?;
                self.cells.insert(cell, value.clone());
            }
            Edit::Clear(key) => {
                self.cells.remove(&self.schema.cell_address(key)?);
            }
            Edit::Define(text) => {
                self.formulas.define(text, &self.schema)?;
            }
            Edit::Undefine(name) => self.formulas.remove(name)?,
            Edit::Aggregate(measure, to) => self.schema.set_aggregation(measure, *to)?,
            Edit::Hide(name) => self.schema.set_hidden(self.schema.item(name)?, true),
            Edit::Show(name) => self.schema.set_hidden(self.schema.item(name)?, false),
        }
        Ok(())
    }

    fn read(&mut self, key: &Key) -> Result<Option<Value>, Error> {
        let address = self.schema.address(key)?;
        if !self.formulas.contains(&key.measure) {
            return Ok(self.stored(&address, self.schema.aggregation(&key.measure)?));
        }
        let solver = Solver {
            schema: &self.schema,
            formulas: &self.formulas,
            stored: &|input, aggregation| self.stored(input, aggregation),
        };
        let mut values = Values::new();
        solver.solve(&address, &mut values);
        Ok(values[&address].clone())
    }

    fn occupancy(&self, key: &Key) -> Result<usize, Error> {
        Ok(self.values_under(&self.schema.stored_address(key)?).len())
    }
}
