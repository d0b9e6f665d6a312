//! Carries rows from one basis over to the next, with today's indexes and lines.

use super::record::{Basis, Row};
use super::reuse::{builds_alike, entered_a_change};
use crate::change::units::Kind;
use crate::change::{ChangeSet, pair_up};
use crate::model::{Cell, Engine, Failure, Outcome, Test, Trial};
use camino::Utf8Path;
use regex::Regex;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;
use tracing::debug;

/// The way from one basis to the next. Each list is by old index.
pub struct Carrier<'a> {
    changes: &'a ChangeSet,
    old: &'a Basis,
    new: &'a Basis,
    checks: Vec<Option<u32>>,
    /// A test's new index, unless it is gone or its own text changed.
    tests: Vec<Option<u32>>,
    /// For each function that a test entered with no fault, its place in the test's list today.
    places: Vec<Vec<Option<u32>>>,
    /// A function of each of today's units that has any.
    function_in: HashMap<u32, u32>,
    /// Today's units that may have run unseen before.
    newly_observed: Vec<u32>,
    has_new_test: bool,
    has_new_body: bool,
    /// Nothing but comments and places differ.
    is_move: bool,
}

impl<'a> Carrier<'a> {
    pub fn new(changes: &'a ChangeSet, old: &'a Basis, new: &'a Basis) -> Carrier<'a> {
        let (checks, _) = pair_up(
            old.checks.iter().map(|&unit| changes.now(unit)),
            new.checks.iter().copied().map(Some),
        );
        let identities = |basis: &'a Basis| {
            let tests = basis.suite.tests.iter().zip(&basis.tests);
            tests.map(|(test, digest)| (test.key(), test.flaky, digest))
        };
        let (tests, new_tests) = pair_up(identities(old), identities(new));
        let places = |(test, now): (&Test, &Option<u32>)| {
            let now = now.iter().map(|&now| &new.suite.tests[now as usize]);
            let entered = now.flat_map(|test| new.units_of(&test.functions));
            let places: HashMap<u32, u32> = entered.zip(0..).collect();
            let place = |unit| places.get(&changes.now(unit)?).copied();
            old.units_of(&test.functions).map(place).collect()
        };
        let unobserved = (0..old.units.len() as u32).filter(|it| !old.observed.contains(it));
        let unobserved = unobserved.filter_map(|unit| changes.now(unit));
        let in_order = (0..new.tests.len() as u32).map(Some);
        Carrier {
            checks,
            places: old.suite.tests.iter().zip(&tests).map(places).collect(),
            function_in: new.functions.iter().copied().zip(0..).collect(),
            newly_observed: unobserved.filter(|it| new.observed.contains(it)).collect(),
            has_new_test: !new_tests.is_empty(),
            has_new_body: (changes.fresh()).any(|it| new.units[it as usize].kind == Kind::Body),
            is_move: changes.is_empty() && tests.iter().copied().eq(in_order),
            tests,
            changes,
            old,
            new,
        }
    }

    /// Brings a row up to date, and tells whether any of it still holds.
    pub fn carry(&self, row: &mut Row) -> bool {
        let (fault, builds_alike) = (&row.id, builds_alike(self.changes, row));
        let home = row.home.units.iter().map(|&unit| self.changes.now(unit));
        let Some(home) = home.collect() else {
            debug!(fault, reason = "its own code changed", "discarded a row");
            return false;
        };
        row.home.units = home;
        let Outcome::Ran(trial) = &mut row.judgement.outcome else {
            if !builds_alike {
                debug!(fault, reason = "it may compile now", "discarded a row");
            }
            return builds_alike;
        };
        let (ran, keeps_unstable) = (trial.cells.len(), row.is_whole && self.is_move);
        let (mut cells, mut wanted, mut reasons) = (Vec::new(), 0, BTreeSet::new());
        for cell in std::mem::take(&mut trial.cells) {
            wanted += usize::from(self.tests[cell.test as usize].is_some());
            match self.cell(cell, keeps_unstable) {
                Ok(cell) => cells.push(cell),
                Err(reason) => reasons.extend([reason]),
            }
        }
        if cells.len() < ran {
            debug!(
                fault,
                ?reasons,
                "discarded {} of {ran} cells",
                ran - cells.len()
            );
        }
        cells.sort_by_key(|cell| cell.test);
        // Which tests reach a switched fault is known anew in every run, at no cost.
        let needs_no_rebuild = row.judgement.engine == Engine::Rebuild
            && builds_alike
            && !self.has_new_test
            && (trial.complete || wanted == ran);
        row.is_whole &= cells.len() == wanted && (self.is_move || needs_no_rebuild);
        if row.is_whole && self.is_move {
            trial.cells = cells;
        } else {
            *trial = Trial {
                reached_by: None,
                differs_in: None,
                sighting: None,
                complete: cells.len() == self.new.tests.len(),
                cells,
            };
        }
        row.is_whole || !trial.cells.is_empty()
    }

    /// Fails with the reason why the cell no longer holds.
    fn cell(&self, cell: Cell, keeps_unstable: bool) -> Result<Cell, &'static str> {
        let was = cell.test as usize;
        let test = self.tests[was].ok_or("the test changed or is gone")?;
        if cell.is_unstable() && !keeps_unstable {
            return Err("the test was unstable");
        } else if entered_a_change(self.changes, self.old, &cell) {
            return Err("it entered a function that changed");
        } else if cell.more_functions.is_none() && self.has_new_body {
            return Err("a function changed, and what it entered was not observed");
        }
        let now = &self.new.suite.tests[test as usize];
        let mut is_missed = vec![true; now.functions.as_ref().map_or(0, Vec::len)];
        let mut unusual = Vec::from_iter(self.old.units_of(&cell.more_functions));
        for (place, unit) in self.old.usual_units_of(&cell) {
            match self.places[was][place] {
                Some(place) => is_missed[place as usize] = false,
                None => unusual.push(unit),
            }
        }
        // A cell that depended on all that its test enters goes on doing so.
        is_missed.retain(|_| !cell.missed.is_empty());
        let unusual = unusual.into_iter().filter_map(|it| self.changes.now(it));
        let more = unusual.chain(self.newly_observed.iter().copied());
        let more = BTreeSet::from_iter(more.filter_map(|it| self.function_in.get(&it).copied()));
        let mut failure = cell.failure;
        if let Some(failure) = &mut failure {
            self.move_failure(failure, &self.old.suite.tests[was], now)
                .ok_or("its failure names a line or check that changed")?;
        }
        Ok(Cell {
            test,
            failure,
            more_functions: cell.more_functions.map(|_| Vec::from_iter(more)),
            missed: (0..is_missed.len()).filter(|&it| is_missed[it]).collect(),
            enters_the_same: cell.enters_the_same,
        })
    }

    fn move_failure(&self, failure: &mut Failure, was: &Test, now: &Test) -> Option<()> {
        if self.old.exact == self.new.exact && self.is_move {
            return Some(());
        }
        if failure.at.is_some() && failure.at == was.doctest_place() {
            failure.at = now.doctest_place();
        } else if let Some((file, line)) = &mut failure.at {
            *line = self.changes.line_now(file, *line)?;
        }
        let others = failure.also_fails.iter_mut().flatten();
        for check in others.chain(&mut failure.check) {
            *check = self.checks[*check as usize]?;
        }
        if let Some(checks) = &mut failure.also_fails {
            checks.sort_unstable();
        }
        if let Some(message) = failure.message.as_mut().filter(|it| it.contains(".rs:")) {
            *message = self.message(message)?;
        }
        Some(())
    }

    /// Property tests and others write places into their messages.
    fn message(&self, message: &str) -> Option<String> {
        static PLACE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"([\w./-]+\.rs):(\d+)").expect("a valid pattern"));
        let (mut moved, mut copied) = (String::new(), 0);
        for place in PLACE.captures_iter(message) {
            let file = Utf8Path::new(place[1].trim_start_matches("./"));
            if self.changes.had_file(file) {
                let line = place.get(2)?;
                let now = self.changes.line_now(file, line.as_str().parse().ok()?)?;
                moved += &message[copied..line.start()];
                moved += &now.to_string();
                copied = line.end();
            }
        }
        Some(moved + &message[copied..])
    }
}
