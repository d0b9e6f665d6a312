//! Results that outlast a run: each is written as it arrives, and kept while nothing that it ran changes.

mod change;
mod digest;
mod docs;
mod examples;
mod file;
mod outline;
mod record;
#[cfg(test)]
mod tests;
mod units;
mod untouched;

pub use outline::Outline;

use super::Results;
use crate::lab::{Known, Ledger, Notes, Untouched};
use crate::model::{Fault, Judgement, Outcome, Stop, Suite};
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use change::{Change, Edits};
use file::{Entry, JournalFile};
use record::{Home, Record, Row, cells, is_unstable};
use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// There is a journal for each set of features, flags and options. Older ones are removed.
const MAX_JOURNALS: usize = 16;
const ENDING: &str = "journal";

pub struct Journal<'a> {
    path: Utf8PathBuf,
    outline: Outline<'a>,
    results: Results,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    file: Option<JournalFile>,
    /// Present until the file has been carried over to today's sources.
    edits: Option<Edits>,
    judged: HashSet<String>,
    has_advanced: bool,
    reuse: Reuse,
}

/// How much of a run earlier ones had done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reuse {
    pub faults: usize,
    /// Those for which no test ran.
    pub reused_faults: usize,
    pub cells: usize,
    pub reused_cells: usize,
    /// The file or variable whose change discarded all earlier results.
    pub discarded_by: Option<Utf8PathBuf>,
}

impl<'a> Journal<'a> {
    /// Opens the journal of these settings, and tells of any damage. A `fresh` one knows nothing.
    pub fn open(
        folder: &Utf8Path,
        settings: &str,
        outline: Outline<'a>,
        fresh: bool,
    ) -> Result<(Journal<'a>, Option<String>)> {
        let path = folder.join(format!("{settings}.{ENDING}"));
        let (file, damage) = if fresh {
            (None, None)
        } else {
            JournalFile::open(&path)?
        };
        let mut state = State::default();
        if let Some(file) = file {
            match Edits::between(&file.basis, &outline.units) {
                Ok(edits) => (state.file, state.edits) = (Some(file), Some(edits)),
                Err(cause) => state.reuse.discarded_by = Some(cause),
            }
        }
        if state.file.is_none() {
            remove_notes(&path)?;
        }
        let journal = Journal {
            path,
            outline,
            results: Results::default(),
            state: Mutex::new(state),
        };
        Ok((journal, damage))
    }

    /// If nothing has changed and every fault is known, takes them all and gives that run's notices.
    pub fn recall(&self, faults: &[&Fault]) -> Result<Option<Vec<String>>> {
        let state = &mut *self.state();
        let is_todays = |file: &&mut JournalFile| {
            let (basis, today) = (&file.basis, &self.outline);
            (basis.exact, &basis.units, &basis.checks) == (today.exact, &today.units, &today.checks)
        };
        let Some((notices, file)) = (state.file.as_mut().filter(is_todays))
            .and_then(|file| Some((file.notices.clone()?, file)))
        else {
            return Ok(None);
        };
        let whole = |fault: &&Fault| {
            entry_of(file, fault, &self.outline.home_of(fault)).filter(|entry| entry.is_whole)
        };
        let Some(entries) = faults.iter().map(whole).collect::<Option<Vec<Entry>>>() else {
            return Ok(None);
        };
        self.results.record_suite(file.basis.suite.clone())?;
        for (fault, entry) in faults.iter().zip(entries) {
            let judgement = file.take_row(entry)?.judgement;
            state.reuse.count(&judgement, Some(cells(&judgement).len()));
            self.results.record(fault, judgement)?;
        }
        Ok(Some(notices))
    }

    /// Marks the end of a run that judged all of its faults.
    pub fn finish(&self, notices: &[String]) -> Result<()> {
        let record = Record::Finished(notices.to_vec());
        self.state().todays_file()?.append(&record)
    }

    pub fn reuse(&self) -> Reuse {
        self.state().reuse.clone()
    }

    pub fn into_results(self) -> Results {
        self.results
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ledger for Journal<'_> {
    fn known(&self, fault: &Fault) -> Known {
        let home = self.outline.home_of(fault);
        let state = self.state();
        let row = state.file.as_ref().and_then(|file| {
            let entry = entry_of(file, fault, &home)?;
            // A row that cannot be read now is judged again.
            let row = || file.row(entry).ok();
            match &state.edits {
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

    /// Only now is the old journal replaced, so an edit that does not build or pass loses nothing.
    fn record_suite(&self, suite: Suite) -> Result<()> {
        self.results.record_suite(suite.clone())?;
        let basis = self.outline.basis(suite);
        let mut state = self.state();
        remove(&notes_of(&self.path).baseline)?;
        let mut old = state.file.take();
        let old_basis = old.as_ref().map(|old| old.basis.clone());
        let change = old_basis.as_ref().and_then(|old| {
            let change = Change::between(old, &basis);
            change
                .map_err(|cause| state.reuse.discarded_by = Some(cause))
                .ok()
        });
        let rows = old.iter_mut().zip(&change).flat_map(|(old, change)| {
            let carry = |row: Result<Row>| row.map(|row| change.row(row)).transpose();
            old.take_rows().filter_map(carry)
        });
        state.file = Some(JournalFile::create(&self.path, basis.clone(), rows)?);
        state.edits = None;
        remove_oldest(self.path.parent().unwrap_or(&self.path))
    }

    fn record(&self, fault: &Fault, judgement: Judgement) -> Result<()> {
        let home = self.outline.home_of(fault);
        let mut state = self.state();
        let file = state.todays_file()?;
        let earlier = entry_of(file, fault, &home);
        let is_new = earlier.is_none_or(|entry| !entry.is_whole);
        let reused = match earlier.map(|entry| file.take_row(entry)).transpose()? {
            Some(row) if is_new => Some(shared_cells(&row.judgement, &judgement)),
            Some(_) => Some(cells(&judgement).len()),
            None => None,
        };
        if is_new {
            file.append(&Record::Row(Row {
                id: fault.id.clone(),
                home,
                is_whole: true,
                judgement: judgement.clone(),
            }))?;
        }
        state.has_advanced |= is_new;
        if state.judged.insert(fault.id.clone()) {
            state.reuse.count(&judgement, reused);
        }
        self.results.record(fault, judgement)
    }

    fn may_need_a_build(&self, fault: &Fault) -> bool {
        let (home, state) = (self.outline.home_of(fault), self.state());
        let stands = |file: &JournalFile| {
            let row = file.row(entry_of(file, fault, &home)?).ok()?;
            let edits = state.edits.as_ref();
            Some(row.is_whole && edits.is_none_or(|it| it.spare_all_of(&row, &file.basis)))
        };
        state.file.as_ref().and_then(stands) != Some(true)
    }

    fn has_advanced(&self) -> bool {
        self.state().has_advanced
    }

    fn notes(&self) -> Option<Notes> {
        Some(notes_of(&self.path))
    }

    /// A run that was cut short has cells left for most tests.
    fn untouched(&self) -> Untouched {
        let state = self.state();
        let finished = state.file.as_ref().filter(|file| file.notices.is_some());
        let known = finished.zip(state.edits.as_ref());
        known.map_or_else(Untouched::default, |(file, edits)| {
            untouched::untouched(file, edits, &self.outline)
        })
    }
}

impl State {
    fn todays_file(&mut self) -> Result<&mut JournalFile> {
        let file = self.file.as_mut().filter(|_| self.edits.is_none());
        file.ok_or_else(|| Stop::Bug("a result came before the suite".into()).into())
    }
}

impl Reuse {
    /// `reused` is `None` if nothing was known of the fault.
    fn count(&mut self, judgement: &Judgement, reused: Option<usize>) {
        let all = cells(judgement).len();
        self.faults += 1;
        self.reused_faults += usize::from(reused == Some(all));
        self.cells += all;
        self.reused_cells += reused.unwrap_or_default();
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

fn remove_oldest(folder: &Utf8Path) -> Result<()> {
    let mut journals = Vec::new();
    for entry in folder.read_dir_utf8()? {
        let entry = entry?;
        if entry.path().extension() == Some(ENDING) {
            journals.push((entry.metadata()?.modified()?, entry.into_path()));
        }
    }
    journals.sort();
    let mut surplus = journals.iter().rev().skip(MAX_JOURNALS);
    surplus.try_for_each(|(_, path)| {
        remove_notes(path)?;
        Ok(fs_err::remove_file(path)?)
    })
}

fn notes_of(journal: &Utf8Path) -> Notes {
    Notes {
        withdrawals: journal.with_extension("notes"),
        baseline: journal.with_extension("baseline"),
    }
}

fn remove_notes(journal: &Utf8Path) -> Result<()> {
    let Notes {
        withdrawals,
        baseline,
    } = notes_of(journal);
    remove(&withdrawals).and(remove(&baseline))
}

fn remove(path: &Utf8Path) -> Result<()> {
    match fs_err::remove_file(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        removed => Ok(removed?),
    }
}
