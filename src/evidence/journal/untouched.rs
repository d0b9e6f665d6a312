//! Tells, before anything is built, which tests an edit cannot have reached.

use super::change::Edits;
use super::file::JournalFile;
use super::outline::Outline;
use super::record::{Basis, cells, is_unstable};
use crate::model::{Test, TestKind, Untouched};
use std::collections::BTreeSet;

pub fn untouched(file: &JournalFile, edits: &Edits, today: &Outline) -> Untouched {
    let old = &file.basis;
    let is_kept = |function: &u32| edits.now(old.functions[*function as usize]).is_some();
    let are_kept =
        |functions: &Option<Vec<u32>>| functions.as_ref().is_some_and(|it| it.iter().all(is_kept));
    let mut stands = Vec::from_iter(old.suite.tests.iter().map(|test| are_kept(&test.functions)));
    // A test that has a cell to run must first be seen to pass.
    for cell in file.held_rows().flat_map(|row| cells(&row.judgement)) {
        stands[cell.test as usize] &= are_kept(&cell.more_functions) && !is_unstable(cell);
    }
    let same_doctests = !edits.fresh.iter().any(|&unit| today.is_async(unit))
        && old.docs.len() == today.docs.len()
        && (old.docs.iter())
            .all(|(file, docs)| today.docs.get(file).is_some_and(|it| it.is_like(docs)));
    let observed = BTreeSet::from_iter(old.observed.iter().filter_map(|&unit| edits.now(unit)));
    let digests = today.test_digests(&old.suite.tests, &observed);
    let with_name = |(index, test): (usize, &Test)| {
        let name = match test.kind {
            _ if !stands[index] => None,
            TestKind::Doctest => same_doctests.then(|| doctest_name(test, old, today))?,
            _ => (digests[index] == old.tests[index]).then(|| test.name.clone()),
        };
        Some((test.key(), name?))
    };
    Untouched {
        names: old
            .suite
            .tests
            .iter()
            .enumerate()
            .filter_map(with_name)
            .collect(),
        same_doctests,
    }
}

fn doctest_name(test: &Test, old: &Basis, today: &Outline) -> Option<String> {
    let (file, line) = test.doctest_place()?;
    let line = match old.docs.get(&file) {
        Some(docs) => docs.line_in(today.docs.get(&file)?, line)?,
        None if file.extension() == Some("md") => line,
        // Another spelling of a source's path.
        None => return None,
    };
    Some(format!(
        "{}(line {line})",
        test.name.rsplit_once("(line ")?.0
    ))
}
