//! A diff, with all that is needed to say what it affects.

use crate::change::diff::FileChange;
use crate::evidence::{Accepted, Evidence};
use crate::model::Rulebook;
use crate::model::config::ConfigFile;
use crate::project::Project;
use camino::Utf8Path;

/// A diff, and the project as it leaves it.
pub struct Diff<'a> {
    pub changes: &'a [FileChange],
    pub project: &'a Project,
    pub config: &'a ConfigFile,
    /// Relative to the workspace root, as is `accepted_path`.
    pub config_path: &'a Utf8Path,
    pub accepted: &'a Accepted,
    pub accepted_path: &'a Utf8Path,
    pub rulebook: &'a Rulebook,
    /// Evidence from before the diff. There may be none.
    pub earlier: &'a [&'a Evidence],
}

impl<'a> Diff<'a> {
    pub(super) fn change_of(&self, path: &Utf8Path) -> Option<&FileChange> {
        self.changes.iter().find(|change| change.path == path)
    }

    pub(super) fn path_today(&self, path: &'a str) -> &'a Utf8Path {
        let mut changes = self.changes.iter();
        let rename = changes.find(|change| change.renamed_from.as_deref() == Some(path.into()));
        rename.map_or(path.into(), |change| &change.path)
    }
}
