//! Formula cells that are still good, and what would spoil each.

use std::collections::{BTreeMap, BTreeSet};

use crate::Value;
use crate::formula::{Solver, Values};
use crate::place::Address;

/// Whatever formula cell a cached cell reads is cached too, so dirt spreads along `readers` alone.
#[derive(Clone, Debug, Default)]
pub(super) struct Cache {
    values: Values,
    /// What each cached cell depends on.
    sources: BTreeMap<Address, Vec<Address>>,
    /// `sources`, turned around.
    readers: BTreeMap<Address, BTreeSet<Address>>,
    evaluations: usize,
}

impl Cache {
    /// A formula cell's value, evaluating only what the cache lacks.
    ///
    /// implements: K25
    pub fn read(&mut self, address: &Address, solver: &Solver) -> Option<Value> {
        if !self.values.contains_key(address) {
            let solved = solver.solve(address, &mut self.values);
            self.evaluations += solved.evaluations;
            for (cell, inputs) in solved.inputs {
                let sources = inputs.iter().flat_map(|input| sources_of(input, solver));
                self.link(cell, sources.collect());
            }
        }
        self.values[address].clone()
    }

    /// Drops the cells at these addresses, and every cell that depends on one, however remotely.
    ///
    /// implements: K13, K25
    pub fn invalidate(&mut self, mut dirty: Vec<Address>) {
        while let Some(address) = dirty.pop() {
            self.values.remove(&address);
            self.unlink(&address);
            dirty.extend(self.readers.remove(&address).unwrap_or_default());
        }
    }

    /// Drops all that depends on what `name` means.
    ///
    /// implements: K13
    pub fn invalidate_name(&mut self, name: &str) {
        let known = self.values.keys().chain(self.readers.keys());
        let named = known.filter(|address| address.measure == name);
        self.invalidate(named.cloned().collect());
    }

    pub fn clear(&mut self) {
        self.invalidate(self.values.keys().cloned().collect());
    }

    pub fn evaluations(&self) -> usize {
        self.evaluations
    }

    pub fn watched(&self) -> usize {
        self.readers.len()
    }

    fn link(&mut self, cell: Address, sources: Vec<Address>) {
        for source in &sources {
            let readers = self.readers.entry(source.clone()).or_default();
            readers.insert(cell.clone());
        }
        self.sources.insert(cell, sources);
    }

    fn unlink(&mut self, cell: &Address) {
        for source in self.sources.remove(cell).unwrap_or_default() {
            if let Some(readers) = self.readers.get_mut(&source) {
                readers.remove(cell);
                if readers.is_empty() {
                    self.readers.remove(&source);
                }
            }
        }
    }
}

/// The addresses at which a change to `input` is announced.
///
/// A write names no item group, so a stored measure is watched at the group's members as well.
/// The input itself is always there, even if every member is hidden, for edits that go by name.
fn sources_of(input: &Address, solver: &Solver) -> Vec<Address> {
    let mut sources = vec![input.clone()];
    if !solver.formulas.contains(&input.measure) {
        let parts = solver.schema.parts(&input.place);
        sources.extend(parts.into_iter().map(|part| input.at(part)));
    }
    sources
}
