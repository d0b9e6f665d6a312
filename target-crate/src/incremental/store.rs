//! The stored cells, and a maintained group for every total that has any.

use std::collections::BTreeMap;

use super::delta::{self, Delta};
use super::group::Group;
use crate::place::{Address, Slot};
use crate::{Aggregation, Schema, Value};

#[derive(Clone, Debug, Default)]
pub(super) struct Store {
    cells: BTreeMap<Address, Value>,
    totals: Totals,
}

impl Store {
    /// Sets or clears a cell, and returns the addresses whose values may have changed.
    ///
    /// implements: K22, K26
    pub fn write(&mut self, cell: Address, new: Option<Value>, schema: &Schema) -> Vec<Address> {
        let old = self.cells.remove(&cell);
        let mut touched = Vec::new();
        for delta in delta::between(old.as_ref(), new.as_ref()) {
            // A retraction and an insertion reach the same groups.
            touched = self.totals.feed(&cell, delta, schema);
        }
        if let Some(value) = new {
            self.cells.insert(cell, value);
        }
        touched
    }

    /// Retracts or inserts every cell that is stored at `item`.
    pub fn feed_item(&mut self, item: Slot, weight: i8, schema: &Schema) {
        for (cell, value) in &self.cells {
            if cell.place.0.contains(&item) {
                self.totals.feed(cell, Delta { value, weight }, schema);
            }
        }
    }

    /// implements: K1
    pub fn read(&self, at: &Address, aggregation: Aggregation, schema: &Schema) -> Option<Value> {
        if at.place.is_full() {
            return self.cells.get(at).cloned();
        }
        self.summary(at, schema).fold(aggregation)
    }

    /// The cells under `address`, as one group. An item group has none of its own, so its
    /// members' are put together.
    ///
    /// implements: K4
    pub fn summary(&self, address: &Address, schema: &Schema) -> Group {
        let mut summary = Group::default();
        for part in schema.parts(&address.place) {
            if let Some(group) = self.totals.groups.get(&address.at(part)) {
                summary.absorb(group);
            }
        }
        summary
    }

    pub fn group_updates(&self) -> usize {
        self.totals.updates
    }

    pub fn group_count(&self) -> usize {
        self.totals.groups.len()
    }
}

#[derive(Clone, Debug, Default)]
struct Totals {
    groups: BTreeMap<Address, Group>,
    updates: usize,
}

impl Totals {
    /// Applies a cell's delta to each group that it counts towards, and returns their addresses.
    ///
    /// implements: K24
    fn feed(&mut self, cell: &Address, delta: Delta, schema: &Schema) -> Vec<Address> {
        let mut touched = Vec::new();
        for place in schema.rollups(&cell.place) {
            let address = cell.at(place);
            let group = self.groups.entry(address.clone()).or_default();
            group.apply(delta);
            self.updates += 1;
            if group.count() == 0 {
                self.groups.remove(&address);
            }
            touched.push(address);
        }
        touched
    }
}
