//! A place to build and test in, under the project's target folder.

use super::folder::{self, Folder};
use super::linked::Linked;
use super::process::Janitor;
use super::tree::Tree;
use super::{platform, runtime, shim};
use crate::project::Project;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeMap;

/// The caller sees to it that only one run uses its folder at a time.
pub struct Lab {
    pub(super) folder: Folder,
    pub(super) tree: Tree,
    linked: Linked,
}

impl Lab {
    /// `ignored` names folders of the project that no test needs, such as the output folder.
    pub fn new(project: &Project, folder: Utf8PathBuf, ignored: &[Utf8PathBuf]) -> Result<Lab> {
        let folder = Folder::new(folder);
        let tree = Tree::new(project, &folder, ignored)?;
        Ok(Lab {
            linked: Linked::find(project, &tree),
            tree,
            folder,
        })
    }

    /// A hash of every file that a build or a test could read, by its path from the workspace root.
    pub fn file_hashes(&self) -> BTreeMap<Utf8PathBuf, blake3::Hash> {
        self.linked.hashes().chain(self.tree.hashes()).collect()
    }

    /// Where the symlinks of the project lead.
    pub fn link_targets(&self) -> Vec<std::path::PathBuf> {
        self.tree.links().map(|(_, target)| target).collect()
    }

    /// Clears up after the last run. Every process of this one ends when the janitor is dropped.
    pub fn open(&self) -> Result<Janitor> {
        platform::forbid_core_files();
        folder::make_empty(&self.folder.temp())?;
        folder::make_empty(&self.folder.memories())?;
        shim::install(&self.folder)?;
        Janitor::start(&self.folder)
    }

    pub fn build_runtime(&self, project: &Project) -> Result<()> {
        runtime::build(&self.folder, project)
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
