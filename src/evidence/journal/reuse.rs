//! The rules for which results a change leaves standing. None of them needs a build.

use super::record::{Basis, Journal, Row};
use super::snapshot::Snapshot;
use crate::change::ChangeSet;
use crate::change::units::{Kind, Unit};
use crate::model::{Cell, Engine, Test, TestKind, Untouched};
use camino::Utf8Path;
use std::collections::BTreeSet;

/// The file or variable of a change that any result might depend on, if there is one.
///
/// `is_observed` says of today's units whether they cannot run unseen.
pub fn changed_context<'a>(
    changes: &ChangeSet,
    old: &'a Basis,
    today: &'a [Unit],
    is_observed: impl Fn(u32) -> bool,
) -> Option<&'a Utf8Path> {
    let gone = changes.gone();
    let gone = gone.map(|it| (&old.units[it as usize], old.observed.contains(&it)));
    let fresh = changes.fresh();
    let fresh = fresh.map(|it| (&today[it as usize], is_observed(it)));
    let (unit, _) = gone.chain(fresh).find(|&(unit, is_observed)| {
        !unit.is_local && (unit.kind == Kind::Context || (unit.kind == Kind::Body && !is_observed))
    })?;
    Some(&unit.file)
}

/// Whether a fault that was not run still compiles, or fails to, as it did.
pub fn builds_alike(changes: &ChangeSet, row: &Row) -> bool {
    // The switch engine calls a fault unviable only for an error in the fault's own text.
    let fails_alone = row.judgement.engine == Engine::Switch && row.is_unviable();
    (row.home.units.iter()).all(|&unit| changes.now(unit).is_some())
        && (!row.home.is_wide || fails_alone || changes.is_empty())
}

/// Whether a cell was seen to enter a function that has changed since.
pub fn entered_a_change(changes: &ChangeSet, old: &Basis, cell: &Cell) -> bool {
    let usual = old.usual_units_of(cell).map(|(_, unit)| unit);
    let mut entered = usual.chain(old.units_of(&cell.more_functions));
    entered.any(|unit| changes.now(unit).is_none())
}

/// The tests that a change cannot have reached.
pub fn untouched(changes: &ChangeSet, journal: &Journal, today: &Snapshot) -> Untouched {
    let old = &journal.basis;
    let is_spared = |test: &Test| {
        let mut entered = old.units_of(&test.functions);
        test.functions.is_some() && entered.all(|unit| changes.now(unit).is_some())
    };
    let mut stands = Vec::from_iter(old.suite.tests.iter().map(is_spared));
    // A test that has a cell to run must first be seen to pass.
    for cell in journal.rows.values().flat_map(|row| row.judgement.cells()) {
        let stands = &mut stands[cell.test as usize];
        *stands = *stands
            && cell.more_functions.is_some()
            && !cell.is_unstable()
            && !entered_a_change(changes, old, cell);
    }
    let same_doctests = !changes.fresh().any(|unit| today.is_async(unit))
        && old.docs.len() == today.docs.len()
        && (old.docs.iter())
            .all(|(file, docs)| today.docs.get(file).is_some_and(|it| it.is_like(docs)));
    let observed = BTreeSet::from_iter(old.observed.iter().filter_map(|&unit| changes.now(unit)));
    let digests = today.test_digests(&old.suite.tests, &observed);
    let with_name = |(index, test): (usize, &Test)| {
        let name = match test.kind {
            _ if !stands[index] => None,
            TestKind::Doctest => same_doctests.then(|| doctest_name(test, old, today))?,
            _ => (digests[index] == old.tests[index]).then(|| test.name.clone()),
        };
        Some((test.key(), name?))
    };
    let tests = old.suite.tests.iter().enumerate();
    Untouched {
        names: tests.filter_map(with_name).collect(),
        same_doctests,
    }
}

fn doctest_name(test: &Test, old: &Basis, today: &Snapshot) -> Option<String> {
    let (file, line) = test.doctest_place()?;
    let line = match old.docs.get(&file) {
        Some(docs) => docs.line_in(today.docs.get(&file)?, line)?,
        None if file.extension() == Some("md") => line,
        // Another spelling of a source's path.
        None => return None,
    };
    let (item, _) = test.name.rsplit_once("(line ")?;
    Some(format!("{item}(line {line})"))
}
