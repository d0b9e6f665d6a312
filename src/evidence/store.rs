//! The results of one run, with what earlier runs left for it and what it leaves for later ones.

use super::journal::carry::Carrier;
use super::journal::file::{self, JournalWriter};
use super::journal::folder::{self, Cache};
use super::journal::inputs::InputState;
use super::journal::record::{Journal, Record, Row, SeenInput};
use super::journal::reuse;
use super::journal::snapshot::Snapshot;
use crate::change::ChangeSet;
use crate::model::{
    Branch, Cause, Cell, Fault, Input, Judgement, Known, Outcome, Reader, Stop, Suite, Untouched,
};
use crate::project::sealed;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::btree_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};
use tracing::{debug, info};

#[derive(Default)]
pub struct Store<'a> {
    /// That of the journal. A store in memory has none.
    pub(super) path: Option<Utf8PathBuf>,
    today: Snapshot<'a>,
    inputs: InputState<'a>,
    journal: Journal,
    /// Present while the journal is that of an earlier run.
    changes: Option<ChangeSet>,
    /// Present once the journal has been carried over to today's sources.
    writer: Option<JournalWriter>,
    /// The ids of the rows that are this run's results.
    judged: HashSet<String>,
    reuse: Reuse,
    skips_muted_runs: bool,
}

/// How much of a run earlier ones had done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reuse {
    pub faults: usize,
    /// Those for which no test ran.
    pub reused_faults: usize,
    pub cells: usize,
    pub reused_cells: usize,
    /// The file or variable whose change discarded all earlier results, and why it counts.
    pub discarded_by: Option<String>,
}

impl<'a> Store<'a> {
    /// Opens the journal of these settings, and tells of any damage. A `fresh` store knows nothing.
    pub fn open(
        folder: &Utf8Path,
        settings: &str,
        today: Snapshot<'a>,
        inputs: InputState<'a>,
        fresh: bool,
    ) -> Result<(Store<'a>, Option<String>)> {
        let path = folder::journal_path(folder, settings);
        let mut store = Store {
            today,
            inputs,
            ..Store::default()
        };
        let (earlier, damage) = match fresh {
            true => (None, None),
            false => file::read(&path)?,
        };
        match earlier {
            Some(journal) => {
                store.journal = journal;
                let inputs = store.journal.inputs.par_iter();
                match inputs.find_map_first(|(_, seen)| store.inputs.change_to(seen)) {
                    Some(cause) => store.discard(cause),
                    // Only a build shows whether a changed body can run unseen.
                    None => store.changes = store.compare(|_| true),
                }
            }
            None if fresh => info!("Reusing nothing, because of --fresh"),
            None => {
                info!("Reusing nothing: no sound journal has these settings and this toolchain")
            }
        }
        if store.changes.is_none() {
            store.journal.inputs.clear();
            folder::remove_caches(&path)?;
        }
        store.path = Some(path);
        Ok((store, damage))
    }

    /// Tells whether this run makes them. If so, it must take up again the faults that lack them.
    pub fn set_muted_runs(&mut self, are_made: bool) {
        self.skips_muted_runs = !are_made;
        for row in self.journal.rows.values_mut().filter(|_| are_made) {
            row.is_whole &= !row.lacks_muted_runs;
        }
    }

    /// Which failures are checks depends on them, so with others some cells must run again.
    pub fn set_test_crates(&mut self, crates: &BTreeSet<String>) {
        let is_in_doubt = |cell: &Cell| {
            (cell.failure.as_ref()).is_some_and(|it| {
                matches!(it.cause, Cause::Assertion | Cause::Panic) && it.check.is_none()
            })
        };
        let have_changed = self.journal.basis.suite.test_crates != *crates;
        for row in self.journal.rows.values_mut().filter(|_| have_changed) {
            if let Outcome::Ran(trial) = &mut row.judgement.outcome
                && trial.cells.iter().any(is_in_doubt)
            {
                trial.cells.retain(|it| !is_in_doubt(it));
                (trial.complete, row.is_whole) = (false, false);
            }
        }
    }

    /// Takes nothing from earlier runs, and leaves nothing for later ones.
    pub fn in_memory() -> Store<'a> {
        Store::default()
    }

    /// If nothing has changed and every fault is known, takes them all and gives that run's notices.
    pub fn recall(
        &mut self,
        faults: &[&Fault],
        branches: &[Branch],
    ) -> Result<Option<Vec<String>>> {
        self.follow_former_ids(faults);
        let is_whole = |fault: &&Fault| self.row_of(fault).is_some_and(|row| row.is_whole);
        let is_known = self.journal.notices.is_some()
            && self.today.is_exactly(&self.journal.basis)
            && branches
                .iter()
                .all(|it| self.journal.basis.suite.entry(it).is_some())
            && faults.iter().all(is_whole);
        if !is_known {
            return Ok(None);
        }
        for fault in faults {
            let cells = self.journal.rows[&fault.id].judgement.cells().len();
            self.count(fault, cells, Some(cells));
        }
        Ok(self.journal.notices.clone())
    }

    /// Until `record_suite`, all that can be known is that a fault is unviable.
    pub fn known(&self, fault: &Fault) -> Known {
        let holds = |row: &&Row| match &self.changes {
            Some(changes) => row.is_unviable() && reuse::builds_alike(changes, row),
            None => self.writer.is_some(),
        };
        match self.row_of(fault).filter(holds) {
            Some(row) if row.is_whole => Known::Whole(row.judgement.clone()),
            row => Known::Cells(
                row.into_iter()
                    .flat_map(Row::stable_cells)
                    .cloned()
                    .collect(),
            ),
        }
    }

    /// It is of use only before `record_suite`. A run that was cut short has cells left for most tests.
    pub fn untouched(&self) -> Untouched {
        match (&self.changes, &self.journal.notices) {
            (Some(changes), Some(_)) => reuse::untouched(changes, &self.journal, &self.today),
            _ => Untouched::default(),
        }
    }

    /// Only now is the old journal replaced, so an edit that does not build or pass loses nothing.
    ///
    /// Results that were recorded under another suite are carried over like those of earlier runs.
    pub fn record_suite(&mut self, suite: Suite) -> Result<()> {
        let Some(path) = self.path.clone() else {
            self.journal.basis.suite = suite;
            return Ok(());
        };
        Cache::Baseline.remove(&path)?;
        let basis = self.today.basis(suite);
        let has_results = self.changes.take().is_some() || self.writer.take().is_some();
        if has_results && let Some(changes) = self.compare(|it| basis.observed.contains(&it)) {
            let carrier = Carrier::new(&changes, &self.journal.basis, &basis);
            self.journal.rows.retain(|_, row| carrier.carry(row));
        }
        (self.journal.basis, self.journal.notices) = (basis, None);
        self.writer = Some(JournalWriter::create(&path, &self.journal)?);
        folder::remove_oldest(path.parent().unwrap_or(&path))
    }

    /// Takes what builds and cells have read, before any judgement that rests on it.
    pub fn record_inputs(&mut self, inputs: Vec<(Input, Reader)>) -> Result<()> {
        for (input, reader) in inputs {
            let is_new = self.path.is_some() && !self.journal.inputs.contains_key(&input);
            // One that the config ignores today may count in a later run.
            if is_new {
                let digest = self.inputs.digest(&input);
                let seen = SeenInput {
                    input,
                    reader,
                    digest,
                };
                if let Some(writer) = &mut self.writer {
                    writer.append(&Record::Input(seen.clone()))?;
                }
                self.journal.add_input(seen);
            }
        }
        Ok(())
    }

    /// Takes the judgement of every fault after `record_suite`, also of one that was known.
    pub fn record(&mut self, fault: &Fault, judgement: Judgement) -> Result<()> {
        let mut failures = judgement.cells().iter().flat_map(|it| &it.failure);
        let mut row = Row {
            id: fault.id.clone(),
            home: self.today.home_of(fault),
            is_whole: true,
            lacks_muted_runs: self.skips_muted_runs && failures.any(|it| it.check.is_some()),
            judgement,
        };
        let mut earlier = self.journal.rows.remove(&row.id);
        if earlier
            .take_if(|it| it.home.digest != row.home.digest)
            .is_some()
        {
            debug!(
                fault = row.id,
                reason = "its patch changed",
                "discarded a row"
            );
        }
        let cells = row.judgement.cells();
        if let Some(whole) = earlier.as_ref().filter(|it| it.is_whole) {
            row.lacks_muted_runs = whole.lacks_muted_runs;
            self.count(fault, cells.len(), Some(cells.len()));
        } else {
            self.append(&Record::Row(&row))?;
            self.count(
                fault,
                cells.len(),
                earlier.map(|it| shared_cells(&it, cells)),
            );
        }
        self.journal.insert(row);
        Ok(())
    }

    /// Marks the end of a run that judged all of its faults.
    pub fn finish(&mut self, notices: &[String]) -> Result<()> {
        self.append(&Record::Finished(notices.to_vec()))
    }

    /// A cache that is missing, damaged or of another version counts as none.
    pub fn load<T: DeserializeOwned>(&self, cache: Cache) -> Option<T> {
        sealed::read(&cache.beside(self.path.as_ref()?), cache.version())
    }

    pub fn save<T: Serialize>(&self, cache: Cache, value: &T) -> Result<()> {
        let save = |path| sealed::write(&cache.beside(path), cache.version(), value);
        self.path.as_deref().map_or(Ok(()), save)
    }

    pub fn reuse(&self) -> Reuse {
        self.reuse.clone()
    }

    /// The suite, and each judgement by its fault's id.
    pub fn into_results(self) -> (Suite, HashMap<String, Judgement>) {
        let rows = self.journal.rows.into_iter();
        let own = rows.filter(|(id, row)| row.is_whole && self.judged.contains(id));
        let judgements = own.map(|(id, row)| (id, row.judgement)).collect();
        (self.journal.basis.suite, judgements)
    }

    /// Compares the journal's sources with today's, and empties it if any result might differ.
    fn compare(&mut self, is_observed: impl Fn(u32) -> bool) -> Option<ChangeSet> {
        let (old, today) = (&self.journal.basis, &self.today.units);
        let changes = ChangeSet::between(&old.units, today);
        let Some(cause) = reuse::changed_context(&changes, old, today, is_observed) else {
            return Some(changes);
        };
        self.discard(format!(
            "`{cause}`, in code that can matter without being run"
        ));
        None
    }

    fn discard(&mut self, cause: String) {
        info!("Reusing nothing: any result may depend on what changed in {cause}");
        self.reuse.discarded_by = Some(cause);
        self.journal = Journal {
            inputs: std::mem::take(&mut self.journal.inputs),
            ..Journal::default()
        };
    }

    /// The first release gave other ids. A row's digest shows whether it is really of the same patch.
    fn follow_former_ids(&mut self, faults: &[&Fault]) {
        let mut moved = Vec::new();
        for fault in faults {
            if let Some(former) = fault.former_id.as_ref().filter(|it| it.id != fault.id)
                && let Entry::Occupied(row) = self.journal.rows.entry(former.id.clone())
                && row.get().home.digest == self.today.home_of(fault).digest
            {
                moved.push(Row {
                    id: fault.id.clone(),
                    ..row.remove()
                });
            }
        }
        moved.into_iter().for_each(|row| self.journal.insert(row));
    }

    fn row_of(&self, fault: &Fault) -> Option<&Row> {
        let row = self.journal.rows.get(&fault.id);
        row.filter(|row| row.home.digest == self.today.home_of(fault).digest)
    }

    fn append(&mut self, record: &Record<&Row>) -> Result<()> {
        match &mut self.writer {
            Some(writer) => writer.append(record),
            None if self.path.is_none() => Ok(()),
            None => Err(Stop::Bug("a result came before the suite".into()).into()),
        }
    }

    /// `reused` is `None` if nothing was known of the fault.
    fn count(&mut self, fault: &Fault, cells: usize, reused: Option<usize>) {
        if self.judged.insert(fault.id.clone()) {
            self.reuse.faults += 1;
            self.reuse.reused_faults += usize::from(reused == Some(cells));
            self.reuse.cells += cells;
            self.reuse.reused_cells += reused.unwrap_or_default();
        }
    }
}

fn shared_cells(earlier: &Row, cells: &[Cell]) -> usize {
    let known: HashSet<u32> = earlier.stable_cells().map(|cell| cell.test).collect();
    cells.iter().filter(|it| known.contains(&it.test)).count()
}
