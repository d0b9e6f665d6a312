//! What a journal holds: one basis, then rows that point into it.

use crate::change::digest::Digest;
use crate::change::docs::Docs;
use crate::change::units::Unit;
use crate::model::{Cell, Input, Judgement, Outcome, Reader, Suite};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Journal {
    pub basis: Basis,
    /// The last row of each fault, by its id.
    pub rows: BTreeMap<String, Row>,
    pub inputs: BTreeMap<Input, SeenInput>,
    /// Present once a run on this basis has finished.
    pub notices: Option<Vec<String>>,
}

/// A line after the basis. It borrows its row when it is written.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Record<R> {
    Row(R),
    /// It comes before any row that rests on it.
    Input(SeenInput),
    /// A run judged all that it planned. These are its notices.
    Finished(Vec<String>),
}

/// Any result may depend on it.
#[derive(Clone, Serialize, Deserialize)]
pub struct SeenInput {
    pub input: Input,
    pub reader: Reader,
    /// `None` if it changed during the run.
    pub digest: Option<Digest>,
}

/// The project as it was when the rows were judged.
#[derive(Default, Serialize, Deserialize)]
pub struct Basis {
    pub exact: Digest,
    pub units: Vec<Unit>,
    /// The unit of each check.
    pub checks: Vec<u32>,
    /// The unit of each of the suite's functions.
    pub functions: Vec<u32>,
    /// The units that cannot run unseen.
    pub observed: BTreeSet<u32>,
    /// For each test, of the text that is its own.
    pub tests: Vec<Digest>,
    pub suite: Suite,
    #[serde(default)]
    pub docs: BTreeMap<Utf8PathBuf, Docs>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub id: String,
    pub home: Home,
    /// If not, only its cells hold, and there may be more to run.
    pub is_whole: bool,
    /// Its kills were not run again with their checks muted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_muted_runs: bool,
    pub judgement: Judgement,
}

/// What binds a row to its fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Home {
    pub digest: Digest,
    /// The units that the patch edits.
    pub units: Vec<u32>,
    /// Whether it compiles may depend on any other unit.
    pub is_wide: bool,
}

impl Journal {
    pub fn insert(&mut self, row: Row) {
        self.rows.insert(row.id.clone(), row);
    }

    pub fn add_input(&mut self, seen: SeenInput) {
        self.inputs.insert(seen.input.clone(), seen);
    }

    /// Version 1 ended its units with one for each whole file and variable that might be read.
    pub fn upgrade(&mut self) {
        while let Some(unit) = self.basis.units.pop_if(|it| it.name == "whole") {
            let variable = unit.file.as_str().strip_prefix('$').map(str::to_owned);
            self.add_input(SeenInput {
                input: variable.map_or(Input::Content(unit.file), Input::Variable),
                reader: Reader::Unseen,
                digest: Some(unit.digest),
            });
        }
    }

    pub fn finish(&mut self, notices: Vec<String>) {
        self.notices = Some(notices);
        // An unstable cell stands while its own run is resumed, or that run might never end.
        for row in self.rows.values_mut() {
            row.is_whole &= !row.judgement.cells().iter().any(Cell::is_unstable);
        }
    }
}

impl Basis {
    /// The unit of each of these functions of the suite.
    pub fn units_of(&self, functions: &Option<Vec<u32>>) -> impl Iterator<Item = u32> {
        let functions = functions.iter().flatten();
        functions.map(|&function| self.functions[function as usize])
    }

    /// Those of its test's usual units that have a part in a cell, each with its place in the test's list.
    pub fn usual_units_of(&self, cell: &Cell) -> impl Iterator<Item = (usize, u32)> {
        let usual = self.units_of(&self.suite.tests[cell.test as usize].functions);
        usual.enumerate().filter(|it| !cell.missed.contains(it.0))
    }

    /// Whether every index leads somewhere.
    pub fn is_sound(&self) -> bool {
        let (suite, checks) = (&self.suite, self.checks.len());
        let units = self
            .checks
            .iter()
            .chain(&self.functions)
            .chain(&self.observed);
        all_below(units, self.units.len())
            && self.functions.len() == suite.functions.len()
            && self.tests.len() == suite.tests.len()
            && all_below(&suite.watched_checks, checks)
            && suite.tests.iter().all(|test| {
                all_below(test.functions.iter().flatten(), self.functions.len())
                    && all_below(test.checks.iter().flatten(), checks)
            })
    }

    /// Whether every index of a row leads somewhere.
    pub fn admits(&self, row: &Row) -> bool {
        let admits_cell = |cell: &Cell| {
            let checks = cell.failure.iter().flat_map(|failure| {
                failure
                    .check
                    .iter()
                    .chain(failure.also_fails.iter().flatten())
            });
            all_below([&cell.test], self.tests.len())
                && all_below(cell.more_functions.iter().flatten(), self.functions.len())
                && all_below(checks, self.checks.len())
        };
        all_below(&row.home.units, self.units.len())
            && match &row.judgement.outcome {
                Outcome::Ran(trial) => {
                    let tests = trial.reached_by.iter().chain(&trial.differs_in).flatten();
                    let tests = tests.chain(trial.sighting.iter().map(|it| &it.test));
                    all_below(tests, self.tests.len()) && trial.cells.iter().all(admits_cell)
                }
                Outcome::Unviable(_) | Outcome::NotCompiled => true,
            }
    }
}

impl Row {
    pub fn is_unviable(&self) -> bool {
        matches!(self.judgement.outcome, Outcome::Unviable(_))
    }

    pub fn stable_cells(&self) -> impl Iterator<Item = &Cell> {
        self.judgement.cells().iter().filter(|it| !it.is_unstable())
    }
}

fn all_below<'a>(indexes: impl IntoIterator<Item = &'a u32>, limit: usize) -> bool {
    indexes.into_iter().all(|&index| (index as usize) < limit)
}
