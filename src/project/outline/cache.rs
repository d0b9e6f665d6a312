//! Outlines by their files' text, so that a run parses only what has changed since the last.

use super::Outline;
use crate::model::Text;
use crate::project::sealed;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

/// Stands in for a version, since an outline may change with any line of this program.
static PROGRAM: LazyLock<String> = LazyLock::new(|| {
    let file = std::env::current_exe().and_then(std::fs::metadata).ok();
    let stamp = file.map(|file| (file.len(), file.modified().ok()));
    format!("{} {stamp:?}", env!("CARGO_PKG_VERSION"))
});

#[derive(Debug, Default)]
pub struct OutlineCache {
    path: Utf8PathBuf,
    earlier: HashMap<String, Arc<Outline>>,
    used: Mutex<HashMap<String, Arc<Outline>>>,
}

impl OutlineCache {
    pub(in crate::project) fn open(target_dir: &Utf8Path) -> OutlineCache {
        let path = target_dir.join("touchstone/outlines");
        OutlineCache {
            earlier: sealed::read(&path, &PROGRAM).unwrap_or_default(),
            used: Mutex::default(),
            path,
        }
    }

    pub(in crate::project) fn outline(
        &self,
        text: &Text,
        edition: u16,
    ) -> Result<Arc<Outline>, String> {
        let key = format!("{edition} {}", blake3::hash(text.as_str().as_bytes()));
        let outline = match self.earlier.get(&key) {
            Some(outline) => outline.clone(),
            None => Arc::new(Outline::of(text, edition)?),
        };
        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        used.insert(key, outline.clone());
        Ok(outline)
    }

    /// For a run that holds the lock on the target folder.
    pub fn store(&self) -> Result<()> {
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        if used.keys().all(|key| self.earlier.contains_key(key)) {
            return Ok(());
        }
        sealed::write(&self.path, &PROGRAM, &*used)
    }
}
