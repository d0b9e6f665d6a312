//! The results of one run, with what earlier runs left for it and what it leaves for later ones.

use super::journal::{Cache, Journal, Outline, cells};
use crate::model::{Fault, Judgement, Known, Suite, Untouched};
use crate::project::sealed;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;

pub struct Store<'a> {
    pub(super) journal: Option<Journal<'a>>,
    suite: Suite,
    /// By fault id.
    judgements: HashMap<String, Judgement>,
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

impl<'a> Store<'a> {
    /// Opens the journal of these settings, and tells of any damage. A `fresh` store knows nothing.
    pub fn open(
        folder: &Utf8Path,
        settings: &str,
        outline: Outline<'a>,
        fresh: bool,
    ) -> Result<(Store<'a>, Option<String>)> {
        let (journal, damage) = Journal::open(folder, settings, outline, fresh)?;
        let store = Store {
            journal: Some(journal),
            ..Store::in_memory()
        };
        Ok((store, damage))
    }

    /// Takes nothing from earlier runs, and leaves nothing for later ones.
    pub fn in_memory() -> Store<'a> {
        Store {
            journal: None,
            suite: Suite::default(),
            judgements: HashMap::new(),
            reuse: Reuse::default(),
        }
    }

    /// If nothing has changed and every fault is known, takes them all and gives that run's notices.
    pub fn recall(&mut self, faults: &[&Fault]) -> Result<Option<Vec<String>>> {
        let Some(run) = self.journal.as_mut().and_then(|it| it.recall(faults)) else {
            return Ok(None);
        };
        let run = run?;
        self.suite = run.suite;
        for (fault, judgement) in faults.iter().zip(run.judgements) {
            self.keep(fault, Some(cells(&judgement).len()), judgement);
        }
        Ok(Some(run.notices))
    }

    /// Until `record_suite`, only an outcome with no cells can be known of a project that changed.
    pub fn known(&self, fault: &Fault) -> Known {
        let journal = self.journal.as_ref();
        journal.map_or(Known::Cells(Vec::new()), |it| it.known(fault))
    }

    /// It is of use only before `record_suite`.
    pub fn untouched(&self) -> Untouched {
        let journal = self.journal.as_ref();
        journal.map(Journal::untouched).unwrap_or_default()
    }

    /// Only now is the old journal replaced, so an edit that does not build or pass loses nothing.
    pub fn record_suite(&mut self, suite: Suite) -> Result<()> {
        if let Some(journal) = &mut self.journal {
            journal.record_suite(suite.clone())?;
        }
        self.suite = suite;
        Ok(())
    }

    /// Takes the judgement of every fault after `record_suite`, also of one that was known.
    pub fn record(&mut self, fault: &Fault, judgement: Judgement) -> Result<()> {
        let reused_cells = match &mut self.journal {
            Some(journal) => journal.record(fault, &judgement)?,
            None => None,
        };
        self.keep(fault, reused_cells, judgement);
        Ok(())
    }

    /// Marks the end of a run that judged all of its faults.
    pub fn finish(&mut self, notices: &[String]) -> Result<()> {
        let journal = self.journal.as_mut();
        journal.map_or(Ok(()), |it| it.finish(notices))
    }

    pub fn keeps_caches(&self) -> bool {
        self.journal.is_some()
    }

    /// A cache that is missing, damaged or of another version counts as none.
    pub fn load<T: DeserializeOwned>(&self, cache: Cache) -> Option<T> {
        sealed::read(&self.journal.as_ref()?.path_of(cache), cache.version())
    }

    pub fn save<T: Serialize>(&self, cache: Cache, value: &T) -> Result<()> {
        let save = |it: &Journal| sealed::write(&it.path_of(cache), cache.version(), value);
        self.journal.as_ref().map_or(Ok(()), save)
    }

    pub fn reuse(&self) -> Reuse {
        Reuse {
            discarded_by: self.journal.as_ref().and_then(|it| it.discarded_by.clone()),
            ..self.reuse
        }
    }

    /// The suite, and each judgement by its fault's id.
    pub fn into_results(self) -> (Suite, HashMap<String, Judgement>) {
        (self.suite, self.judgements)
    }

    /// `reused_cells` is `None` if nothing was known of the fault.
    fn keep(&mut self, fault: &Fault, reused_cells: Option<usize>, judgement: Judgement) {
        let all = cells(&judgement).len();
        if self
            .judgements
            .insert(fault.id.clone(), judgement)
            .is_none()
        {
            self.reuse.faults += 1;
            self.reuse.reused_faults += usize::from(reused_cells == Some(all));
            self.reuse.cells += all;
            self.reuse.reused_cells += reused_cells.unwrap_or_default();
        }
    }
}
