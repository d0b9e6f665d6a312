//! What an edit leaves standing: carries rows from one basis over to the next.

use super::record::{Basis, Home, Row, is_unstable};
use crate::change::units::{Kind, Unit};
use crate::model::{Cell, Engine, Failure, Outcome, Test, Trial};
use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

/// How the units of an older basis stand to today's.
pub struct Edits {
    /// By old unit: its new index, unless it changed or is gone.
    kept: Vec<Option<u32>>,
    /// Today's units that are new or changed.
    pub fresh: Vec<u32>,
    /// By file and old line: its new line, if it has exactly one.
    lines: HashMap<Utf8PathBuf, HashMap<u32, Option<u32>>>,
}

impl Edits {
    /// Fails with the file of a change that anything might depend on.
    pub fn between(old: &Basis, units: &[Unit]) -> Result<Edits, Utf8PathBuf> {
        fn identity(unit: &Unit) -> impl std::hash::Hash + Eq {
            (
                &unit.file,
                &unit.name,
                unit.kind,
                unit.is_local,
                unit.digest,
            )
        }
        let mut unmatched: HashMap<_, u32> = units.iter().map(identity).zip(0..).collect();
        let mut lines: HashMap<_, HashMap<_, _>> = HashMap::new();
        let mut kept = Vec::new();
        for (unit, index) in old.units.iter().zip(0..) {
            let now = unmatched.remove(&identity(unit));
            if now.is_none() && is_context(unit, old.observed.contains(&index)) {
                return Err(unit.file.clone());
            }
            let moves = lines.entry(unit.file.clone()).or_default();
            let new_lines = now.iter().flat_map(|&now| &units[now as usize].lines);
            for (&from, &to) in unit.lines.iter().zip(new_lines) {
                let known = moves.entry(from).or_insert(Some(to));
                *known = known.filter(|&known| known == to);
            }
            kept.push(now);
        }
        let mut fresh: Vec<u32> = unmatched.into_values().collect();
        fresh.sort_unstable();
        let mut added = fresh.iter().map(|&unit| &units[unit as usize]);
        match added.find(|unit| is_context(unit, true)) {
            Some(unit) => Err(unit.file.clone()),
            None => Ok(Edits { kept, fresh, lines }),
        }
    }

    /// Whether a fault that was not run still compiles, or fails to, as it did.
    pub fn spares_the_build_of(&self, row: &Row) -> bool {
        // The switch engine calls a fault unviable only for an error in the fault's own text.
        let fails_alone = row.judgement.engine == Engine::Switch
            && matches!(row.judgement.outcome, Outcome::Unviable(_));
        self.home(&row.home).is_some() && (!row.home.is_wide || fails_alone || self.is_none())
    }

    /// An old unit's new index, unless it changed or is gone.
    pub fn now(&self, unit: u32) -> Option<u32> {
        self.kept[unit as usize]
    }

    fn is_none(&self) -> bool {
        self.fresh.is_empty() && self.kept.iter().all(Option::is_some)
    }

    fn home(&self, home: &Home) -> Option<Home> {
        Some(Home {
            units: renumber(&home.units, &self.kept)?,
            ..*home
        })
    }

    fn line(&self, file: &Utf8Path, line: u32) -> Option<u32> {
        *self.lines.get(file)?.get(&line)?
    }

    /// Property tests and others write places into their messages.
    fn message(&self, message: &str) -> Option<String> {
        static PLACE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"([\w./-]+\.rs):(\d+)").expect("a valid pattern"));
        let (mut moved, mut copied) = (String::new(), 0);
        for place in PLACE.captures_iter(message) {
            let (file, line) = (
                Utf8Path::new(place[1].trim_start_matches("./")),
                place.get(2)?,
            );
            if self.lines.contains_key(file) {
                moved += &message[copied..line.start()];
                moved += &self.line(file, line.as_str().parse().ok()?)?.to_string();
                copied = line.end();
            }
        }
        Some(moved + &message[copied..])
    }
}

fn is_context(unit: &Unit, is_observed: bool) -> bool {
    !unit.is_local && (unit.kind == Kind::Context || (unit.kind == Kind::Body && !is_observed))
}

/// The way from one basis to the next. Each list is by old index.
pub struct Change<'a> {
    edits: Edits,
    old: &'a Basis,
    new: &'a Basis,
    checks: Vec<Option<u32>>,
    /// A test's new index, unless it is gone or its own text changed.
    tests: Vec<Option<u32>>,
    /// What became of each function that a test entered with no fault.
    usual: Vec<Vec<Fate>>,
    /// A function of each of today's units that has any.
    function_in: HashMap<u32, u32>,
    /// Today's units that may have run unseen before.
    newly_observed: Vec<u32>,
    has_new_test: bool,
    /// Nothing but comments and places differ.
    is_move: bool,
}

#[derive(Clone, Copy)]
enum Fate {
    Edited,
    /// The test still enters it, and this is its place in the test's list.
    Entered(usize),
    /// The test no longer enters this unit.
    Left(u32),
}

impl<'a> Change<'a> {
    pub fn between(old: &'a Basis, new: &'a Basis) -> Result<Change<'a>, Utf8PathBuf> {
        let edits = Edits::between(old, &new.units)?;
        for index in &edits.fresh {
            let unit = &new.units[*index as usize];
            if is_context(unit, new.observed.contains(index)) {
                return Err(unit.file.clone());
            }
        }
        let mut checks_in: HashMap<u32, Vec<u32>> = HashMap::new();
        for (check, &unit) in new.checks.iter().enumerate().rev() {
            checks_in.entry(unit).or_default().push(check as u32);
        }
        let check = |&unit: &u32| checks_in.get_mut(&edits.kept[unit as usize]?)?.pop();
        let checks = old.checks.iter().map(check).collect();

        let identities = |basis: &'a Basis| {
            let tests = basis.suite.tests.iter().zip(&basis.tests);
            tests.map(|(test, digest)| (test.key(), test.flaky, digest))
        };
        let mut unmatched: HashMap<_, u32> = identities(new).zip(0..).collect();
        let tests: Vec<_> = identities(old).map(|it| unmatched.remove(&it)).collect();
        let usual = |(test, now): (&Test, &Option<u32>)| {
            let now = now
                .iter()
                .flat_map(|&now| new.units_of(&new.suite.tests[now as usize]));
            let places: HashMap<u32, usize> = now.zip(0..).collect();
            let fate = |unit: u32| match edits.kept[unit as usize] {
                None => Fate::Edited,
                Some(unit) => places
                    .get(&unit)
                    .map_or(Fate::Left(unit), |&place| Fate::Entered(place)),
            };
            old.units_of(test).map(fate).collect()
        };
        let newly_observed = (0..).zip(&edits.kept).filter_map(|(was, &now)| {
            now.filter(|now| new.observed.contains(now) && !old.observed.contains(&was))
        });
        Ok(Change {
            checks,
            usual: old.suite.tests.iter().zip(&tests).map(usual).collect(),
            function_in: new.functions.iter().copied().zip(0..).collect(),
            newly_observed: newly_observed.collect(),
            has_new_test: !unmatched.is_empty(),
            is_move: edits.is_none()
                && tests
                    .iter()
                    .copied()
                    .eq((0..new.tests.len() as u32).map(Some)),
            tests,
            edits,
            old,
            new,
        })
    }

    /// What still holds of a row, if anything.
    pub fn row(&self, mut row: Row) -> Option<Row> {
        let builds_alike = self.edits.spares_the_build_of(&row);
        row.home = self.edits.home(&row.home)?;
        let Outcome::Ran(trial) = &mut row.judgement.outcome else {
            return builds_alike.then_some(row);
        };
        let ran = trial.cells.len();
        let is_still_there = |cell: &Cell| self.tests[cell.test as usize].is_some();
        trial.cells.retain(is_still_there);
        let wanted = trial.cells.len();
        let keeps_unstable = row.is_whole && self.is_move;
        let mut cells: Vec<Cell> = std::mem::take(&mut trial.cells)
            .into_iter()
            .filter(|cell| keeps_unstable || !is_unstable(cell))
            .filter_map(|cell| self.cell(cell))
            .collect();
        cells.sort_by_key(|cell| cell.test);
        // Which tests reach a switched fault is the lab's to say, and costs it nothing.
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
                complete: cells.len() == self.new.tests.len(),
                cells,
            };
        }
        (row.is_whole || !trial.cells.is_empty()).then_some(row)
    }

    fn cell(&self, cell: Cell) -> Option<Cell> {
        let (was, test) = (cell.test as usize, self.tests[cell.test as usize]?);
        let now = self.new.suite.tests[test as usize].functions.as_ref();
        let (mut is_missed, mut left) = (vec![true; now.map_or(0, Vec::len)], Vec::new());
        for (place, &fate) in self.usual[was].iter().enumerate() {
            match fate {
                _ if cell.missed.contains(place) => {}
                Fate::Edited => return None,
                Fate::Entered(place) => is_missed[place] = false,
                Fate::Left(unit) => left.push(unit),
            }
        }
        // A cell that depended on all that its test enters goes on doing so.
        is_missed.retain(|_| !cell.missed.is_empty());
        let more_functions = match cell.more_functions {
            Some(more) => {
                let units = Vec::from_iter(more.iter().map(|&it| self.old.functions[it as usize]));
                let units = renumber(&units, &self.edits.kept)?;
                let all = units.iter().chain(&left).chain(&self.newly_observed);
                let functions = all.filter_map(|unit| self.function_in.get(unit).copied());
                Some(Vec::from_iter(functions.collect::<BTreeSet<u32>>()))
            }
            None if self.any_body_changed() => return None,
            None => None,
        };
        let failure = match cell.failure {
            Some(failure) => {
                let tests = (
                    &self.old.suite.tests[was],
                    &self.new.suite.tests[test as usize],
                );
                Some(Box::new(self.failure(*failure, tests)?))
            }
            None => None,
        };
        Some(Cell {
            test,
            failure,
            more_functions,
            missed: (0..is_missed.len()).filter(|&it| is_missed[it]).collect(),
        })
    }

    fn failure(&self, mut failure: Failure, (was, now): (&Test, &Test)) -> Option<Failure> {
        if self.old.exact == self.new.exact && self.is_move {
            return Some(failure);
        }
        if failure.at.is_some() && failure.at == was.doctest_place() {
            failure.at = now.doctest_place();
        } else if let Some((file, line)) = &mut failure.at {
            *line = self.edits.line(file, *line)?;
        }
        for check in failure
            .check
            .iter_mut()
            .chain(failure.also_fails.iter_mut().flatten())
        {
            *check = self.checks[*check as usize]?;
        }
        failure
            .also_fails
            .iter_mut()
            .for_each(|checks| checks.sort_unstable());
        if let Some(message) = failure.message.as_mut().filter(|it| it.contains(".rs:")) {
            *message = self.edits.message(message)?;
        }
        Some(failure)
    }

    fn any_body_changed(&self) -> bool {
        let mut fresh = self.edits.fresh.iter();
        fresh.any(|&unit| self.new.units[unit as usize].kind == Kind::Body)
    }
}

/// Nothing if any of them is gone.
fn renumber<'a>(
    units: impl IntoIterator<Item = &'a u32>,
    kept: &[Option<u32>],
) -> Option<Vec<u32>> {
    units.into_iter().map(|&unit| kept[unit as usize]).collect()
}
