//! The folder of journals: which files lie in it, and when they are removed.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use tracing::debug;

/// There is a journal for each set of features, flags and options. Older ones are removed.
const MAX_JOURNALS: usize = 16;
const EXTENSION: &str = "journal";

/// A file beside a journal, which only saves time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cache {
    /// It is gone once anything outside the bodies of functions has changed.
    Withdrawals,
    /// It is gone then too, and whenever a suite is recorded.
    Baseline,
}

impl Cache {
    pub fn version(self) -> &'static str {
        match self {
            Cache::Withdrawals => "2",
            Cache::Baseline => "5",
        }
    }

    pub fn beside(self, journal: &Utf8Path) -> Utf8PathBuf {
        journal.with_extension(match self {
            Cache::Withdrawals => "notes",
            Cache::Baseline => "baseline",
        })
    }

    pub fn remove(self, journal: &Utf8Path) -> Result<()> {
        match fs_err::remove_file(self.beside(journal)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
            removed => Ok(removed?),
        }
    }
}

pub fn journal_path(folder: &Utf8Path, settings: &str) -> Utf8PathBuf {
    folder.join(format!("{settings}.{EXTENSION}"))
}

pub fn remove_caches(journal: &Utf8Path) -> Result<()> {
    Cache::Withdrawals.remove(journal)?;
    Cache::Baseline.remove(journal)
}

pub fn remove_oldest(folder: &Utf8Path) -> Result<()> {
    let mut journals = Vec::new();
    for entry in folder.read_dir_utf8()? {
        let entry = entry?;
        if entry.path().extension() == Some(EXTENSION) {
            journals.push((entry.metadata()?.modified()?, entry.into_path()));
        }
    }
    journals.sort();
    for (_, path) in journals.iter().rev().skip(MAX_JOURNALS) {
        debug!(%path, "removed a journal, since {MAX_JOURNALS} others are newer");
        remove_caches(path)?;
        fs_err::remove_file(path)?;
    }
    Ok(())
}
