//! Results that outlast a run: each is written as it arrives, and kept while nothing that it ran changes.

mod change;
mod file;
mod folder;
mod outline;
mod record;
#[cfg(test)]
mod tests;
mod untouched;

pub use folder::Cache;
pub use outline::Outline;
pub use record::cells;

use crate::model::{Fault, Judgement, Known, Outcome, Stop, Suite, Untouched};
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use change::{Change, Edits};
use file::{Entry, JournalFile};
use record::{Home, Record, Row, is_unstable};
use std::collections::HashSet;

pub struct Journal<'a> {
    /// The file or variable whose change discarded all earlier results.
    pub discarded_by: Option<Utf8PathBuf>,
    path: Utf8PathBuf,
    outline: Outline<'a>,
    file: Option<JournalFile>,
    /// Present until the file has been carried over to today's sources.
    edits: Option<Edits>,
}

/// All that a finished run on today's sources found.
pub struct FinishedRun {
    pub suite: Suite,
    /// In the order of the faults that were asked for.
    pub judgements: Vec<Judgement>,
    pub notices: Vec<String>,
}

impl<'a> Journal<'a> {
    pub fn open(
        folder: &Utf8Path,
        settings: &str,
        outline: Outline<'a>,
        fresh: bool,
    ) -> Result<(Journal<'a>, Option<String>)> {
        let mut journal = Journal {
            discarded_by: None,
            path: folder::journal_path(folder, settings),
            outline,
            file: None,
            edits: None,
        };
        let (file, damage) = if fresh {
            (None, None)
        } else {
            JournalFile::open(&journal.path)?
        };
        if let Some(file) = file {
            match Edits::between(&file.basis, &journal.outline.units) {
                Ok(edits) => (journal.file, journal.edits) = (Some(file), Some(edits)),
                Err(cause) => journal.discarded_by = Some(cause),
            }
        }
        if journal.file.is_none() {
            folder::remove_caches(&journal.path)?;
        }
        Ok((journal, damage))
    }

    pub fn recall(&mut self, faults: &[&Fault]) -> Option<Result<FinishedRun>> {
        let (file, today) = (self.file.as_mut()?, &self.outline);
        let basis = &file.basis;
        let is_todays = (basis.exact, &basis.units, &basis.checks)
            == (today.exact, &today.units, &today.checks);
        let notices = file.notices.clone().filter(|_| is_todays)?;
        let whole = |fault: &&Fault| {
            entry_of(file, fault, &today.home_of(fault)).filter(|entry| entry.is_whole)
        };
        let entries: Vec<Entry> = faults.iter().map(whole).collect::<Option<_>>()?;
        let judgement = |entry| Ok(file.take_row(entry)?.judgement);
        let judgements: Result<_> = entries.into_iter().map(judgement).collect();
        Some(judgements.map(|judgements| FinishedRun {
            suite: file.basis.suite.clone(),
            judgements,
            notices,
        }))
    }

    pub fn known(&self, fault: &Fault) -> Known {
        let home = self.outline.home_of(fault);
        let row = self.file.as_ref().and_then(|file| {
            let entry = entry_of(file, fault, &home)?;
            // A row that cannot be read now is judged again.
            let row = || file.row(entry).ok();
            match &self.edits {
                None => row(),
                Some(_) if !entry.is_unviable => None,
                Some(edits) => row().filter(|row| edits.spares_the_build_of(row)),
            }
        });
        match row.map(|row| (row.is_whole, row.judgement)) {
            Some((true, judgement)) => Known::Whole(judgement),
            Some((
                _,
                Judgement {
                    outcome: Outcome::Ran(mut trial),
                    ..
                },
            )) => {
                trial.cells.retain(|cell| !is_unstable(cell));
                Known::Cells(trial.cells)
            }
            _ => Known::Cells(Vec::new()),
        }
    }

    /// A run that was cut short has cells left for most tests.
    pub fn untouched(&self) -> Untouched {
        let finished = self.file.as_ref().filter(|file| file.notices.is_some());
        let known = finished.zip(self.edits.as_ref());
        known.map_or_else(Untouched::default, |(file, edits)| {
            untouched::untouched(file, edits, &self.outline)
        })
    }

    pub fn record_suite(&mut self, suite: Suite) -> Result<()> {
        let basis = self.outline.basis(suite);
        Cache::Baseline.remove(&self.path)?;
        let mut old = self.file.take();
        let old_basis = old.as_ref().map(|old| old.basis.clone());
        let change = old_basis.as_ref().and_then(|old| {
            let change = Change::between(old, &basis);
            change.map_err(|cause| self.discarded_by = Some(cause)).ok()
        });
        let rows = old.iter_mut().zip(&change).flat_map(|(old, change)| {
            let carry = |row: Result<Row>| row.map(|row| change.row(row)).transpose();
            old.take_rows().filter_map(carry)
        });
        self.file = Some(JournalFile::create(&self.path, basis.clone(), rows)?);
        self.edits = None;
        folder::remove_oldest(self.path.parent().unwrap_or(&self.path))
    }

    /// Says how many of the cells were known, unless nothing was known of the fault.
    pub fn record(&mut self, fault: &Fault, judgement: &Judgement) -> Result<Option<usize>> {
        let home = self.outline.home_of(fault);
        let file = self.todays_file()?;
        let earlier = entry_of(file, fault, &home).map(|entry| file.take_row(entry));
        let earlier = earlier.transpose()?;
        if earlier.as_ref().is_some_and(|row| row.is_whole) {
            return Ok(Some(cells(judgement).len()));
        }
        file.append(&Record::Row(Row {
            id: fault.id.clone(),
            home,
            is_whole: true,
            judgement: judgement.clone(),
        }))?;
        Ok(earlier.map(|row| shared_cells(&row.judgement, judgement)))
    }

    pub fn finish(&mut self, notices: &[String]) -> Result<()> {
        let record = Record::Finished(notices.to_vec());
        self.todays_file()?.append(&record)
    }

    pub fn path_of(&self, cache: Cache) -> Utf8PathBuf {
        cache.beside(&self.path)
    }

    fn todays_file(&mut self) -> Result<&mut JournalFile> {
        let file = self.file.as_mut().filter(|_| self.edits.is_none());
        file.ok_or_else(|| Stop::Bug("a result came before the suite".into()).into())
    }
}

fn entry_of(file: &JournalFile, fault: &Fault, home: &Home) -> Option<Entry> {
    let entry = file.entries.get(&fault.id).copied();
    entry.filter(|entry| entry.digest == home.digest)
}

fn shared_cells(earlier: &Judgement, now: &Judgement) -> usize {
    let stable = cells(earlier).iter().filter(|cell| !is_unstable(cell));
    let known: HashSet<u32> = stable.map(|cell| cell.test).collect();
    cells(now)
        .iter()
        .filter(|cell| known.contains(&cell.test))
        .count()
}
