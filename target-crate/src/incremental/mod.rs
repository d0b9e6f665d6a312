//! The backend that keeps its answers up to date.
//!
//! An edit becomes deltas, the deltas update the groups that the cell counts towards, and the
//! formula cells that read those groups are dropped from the cache until they are next read.

mod cache;
mod delta;
mod group;
mod multiset;
mod store;

use crate::formula::{Formulas, Solver};
use crate::{Backend, Edit, Error, Key, Schema, Value};
use cache::Cache;
use store::Store;

/// Maintains totals as cells change, and remembers formula cells until an edit dirties them.
#[derive(Clone, Debug)]
pub struct Incremental {
    schema: Schema,
    formulas: Formulas,
    store: Store,
    cache: Cache,
}

/// What an [`Incremental`] has done and what it holds, so that cost can be tested without a clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meter {
    /// How often a delta has been applied to a group.
    pub group_updates: usize,
    /// How often a formula cell has been evaluated. Each pass of a cycle counts.
    pub evaluations: usize,
    /// The groups that are maintained now.
    pub groups: usize,
    /// The cells, totals and names that cached formula cells depend on now.
    pub watched: usize,
}

impl Incremental {
    /// An empty table.
    pub fn new(schema: Schema) -> Self {
        Self {
            schema,
            formulas: Formulas::default(),
            store: Store::default(),
            cache: Cache::default(),
        }
    }

    /// The meter's present reading.
    pub fn meter(&self) -> Meter {
        Meter {
            group_updates: self.store.group_updates(),
            evaluations: self.cache.evaluations(),
            groups: self.store.group_count(),
            watched: self.cache.watched(),
        }
    }

    /// implements: K13
    fn write(&mut self, key: &Key, value: Option<Value>) -> Result<(), Error> {
        let cell = self.schema.cell_address(key)?;
        let touched = self.store.write(cell, value, &self.schema);
        self.cache.invalidate(touched);
        Ok(())
    }

    /// Takes the item's cells out of the groups that they count towards, and puts them back
    /// where they count afterwards.
    ///
    /// implements: K5
    fn set_hidden(&mut self, name: &str, hidden: bool) -> Result<(), Error> {
        let item = self.schema.item(name)?;
        self.store.feed_item(item, -1, &self.schema);
        self.schema.set_hidden(item, hidden);
        self.store.feed_item(item, 1, &self.schema);
        // This changes which cells a formula reads, so the recorded inputs cannot say what is dirty.
        self.cache.clear();
        Ok(())
    }
}

impl Backend for Incremental {
    fn apply(&mut self, edit: &Edit) -> Result<(), Error> {
        match edit {
            Edit::Set(key, value) => self.write(key, Some(value.clone()))?,
            Edit::Clear(key) => self.write(key, None)?,
            Edit::Define(text) => {
                let defined = self.formulas.define(text, &self.schema)?;
                self.cache.invalidate_name(&defined);
            }
            Edit::Undefine(name) => {
                self.formulas.remove(name)?;
                self.cache.invalidate_name(name);
            }
            Edit::Aggregate(measure, to) => {
                self.schema.set_aggregation(measure, *to)?;
                self.cache.invalidate_name(measure);
            }
            Edit::Hide(name) => self.set_hidden(name, true)?,
            Edit::Show(name) => self.set_hidden(name, false)?,
        }
        Ok(())
    }

    fn read(&mut self, key: &Key) -> Result<Option<Value>, Error> {
        let address = self.schema.address(key)?;
        if !self.formulas.contains(&key.measure) {
            let aggregation = self.schema.aggregation(&key.measure)?;
            return Ok(self.store.read(&address, aggregation, &self.schema));
        }
        let solver = Solver {
            schema: &self.schema,
            formulas: &self.formulas,
            stored: &|input, aggregation| self.store.read(input, aggregation, &self.schema),
        };
        Ok(self.cache.read(&address, &solver))
    }

    fn occupancy(&self, key: &Key) -> Result<usize, Error> {
        let address = self.schema.stored_address(key)?;
        Ok(self.store.summary(&address, &self.schema).count())
    }
}
