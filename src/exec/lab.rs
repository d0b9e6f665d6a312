//! A place to build and test in, under the project's target folder.

use super::folder::{self, Folder};
use super::linked::Linked;
use super::process::Janitor;
use super::supervisor::Supervisor;
use super::tree::Tree;
use super::{expansions, inputs, platform, runtime, shim};
use crate::model::config::ConfigFile;
use crate::model::{Input, Reader};
use crate::project::Project;
use crate::runtime::layout::Candidate;
use crate::schedule::Compilation;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeMap;
use std::sync::{Arc, Once};

/// The caller sees to it that only one run uses its folder at a time.
pub struct Lab {
    pub(super) folder: Folder,
    pub(super) tree: Tree,
    pub(super) supervisor: Arc<Supervisor>,
    /// The user's own.
    target_dir: Utf8PathBuf,
    linked: Linked,
    counts_everything: Once,
}

impl Lab {
    /// `ignored` names folders of the project that no test needs, such as the output folder.
    pub fn new(
        project: &Project,
        config: &ConfigFile,
        folder: Utf8PathBuf,
        ignored: &[Utf8PathBuf],
    ) -> Result<Lab> {
        let mut folder = Folder::new(folder);
        let tree = Tree::new(project, &folder, ignored)?;
        let supervisor = Supervisor::new(project, config, tree.original_top(), folder.leftovers());
        let supervisor = folder.supervisor.insert(Arc::new(supervisor)).clone();
        Ok(Lab {
            supervisor,
            counts_everything: Once::new(),
            target_dir: project.target_dir.clone(),
            linked: Linked::find(project, &tree),
            tree,
            folder,
        })
    }

    /// A hash of every file that a build or a test could read, by its path from the workspace root.
    pub fn file_hashes(&self) -> BTreeMap<Utf8PathBuf, blake3::Hash> {
        self.linked.hashes().chain(self.tree.hashes()).collect()
    }

    pub fn is_supervised(&self) -> bool {
        self.supervisor.is_on()
    }

    /// What builds and cells have read since the last call.
    pub fn take_inputs(&self) -> Vec<(Input, Reader)> {
        if !self.supervisor.has_seen_all() {
            self.counts_everything.call_once(|| {
                tracing::info!("every file counts as read, since not all reads can be seen");
                let linked = self.linked.hashes().map(|(path, _)| path);
                inputs::note_all_paths(&self.supervisor, self.tree.paths().chain(linked));
            });
        }
        self.supervisor.take_inputs()
    }

    /// For once the project has been built.
    pub fn note_declared_inputs(&self) {
        inputs::note_declared(&self.supervisor, &self.folder, self.tree.root());
    }

    /// Clears up after the last run. Every process of this one ends when the janitor is dropped.
    pub fn open(&self) -> Result<Janitor> {
        platform::forbid_core_files();
        folder::make_empty(&self.folder.temp())?;
        folder::make_empty(&self.folder.memories())?;
        folder::remove(self.folder.expansions())?;
        // The user may have changed those paths since, and may yet want what was saved.
        if self.folder.leftovers().exists() {
            let aside = self
                .folder
                .leftovers()
                .with_extension(jiff::Timestamp::now().as_second().to_string());
            fs_err::rename(self.folder.leftovers(), &aside)?;
            tracing::info!(
                "an earlier run did not undo what its tests wrote; `{aside}` has what was there"
            );
        }
        let record = self.folder.build_inputs();
        if self.is_supervised() {
            // Nobody knows what such a build has read.
            if !record.exists() {
                folder::remove(self.folder.build())?;
            }
            self.supervisor.recall(&record)?;
        } else {
            folder::remove(record)?;
        }
        shim::install(&self.folder)?;
        Janitor::start(&self.folder)
    }

    pub fn build_runtime(&self, project: &Project) -> Result<()> {
        runtime::build(&self.folder, project)
    }

    /// Gives the folder that the macros' sources must name. `None` if macros cannot be watched here.
    pub fn watch_macros(&self, slots: u32, faults: &[Candidate]) -> Result<Option<Utf8PathBuf>> {
        expansions::order(&self.folder, slots, faults)
    }

    /// What the macros have reported since the last call. After the last, they report no more.
    pub fn take_compilations(&self, is_last: bool) -> Result<Vec<Compilation>> {
        expansions::take(&self.folder, &self.target_dir, is_last)
    }

    /// The workspace root of the copy.
    pub fn copy(&self) -> &Utf8Path {
        self.tree.root()
    }

    /// What was built of the dependencies stays.
    pub fn discard_copy(&self) -> Result<()> {
        folder::remove(self.folder.tree())
    }
}
