//! A test that reads a source must find there what the fault's patch leaves, and no guards.

use crate::instrument::Sources;
use crate::model::{Edit, Span, apply_edits};
use camino::Utf8Path;
use std::path::Path;
use std::sync::Arc;

/// The sources as one cell is shown them.
pub struct Unguarded {
    pub guarded: Arc<Sources>,
    pub patch: Arc<[Edit]>,
}

impl Unguarded {
    /// `None` unless `opened` holds `file` with its guards, since a build script or a test may have written it anew.
    pub(super) fn text(&self, file: &Utf8Path, original: &str, opened: &Path) -> Option<String> {
        let guarded = self.guarded.get(file)?.text.as_str();
        let edits = self.patch.iter().filter(|edit| edit.file == file);
        (std::fs::read(opened).ok()? == guarded.as_bytes())
            .then(|| apply_edits(original, Span::new(0, original.len()), edits))
    }
}
