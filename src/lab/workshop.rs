//! The copy of the project, with the tools that build and run it.

use super::bench::Bench;
use super::build::{Build, Cargo, Flavour, Optimisation, Rejection, pruned_manifests};
use super::cells::{Pool, Reader};
use super::folder::Folder;
use super::switch::{Plan, Sources};
use super::tree::Tree;
use super::{Job, Phase};
use anyhow::Result;
use camino::Utf8PathBuf;
use std::collections::BTreeMap;

pub struct Workshop<'a> {
    pub job: &'a Job<'a>,
    pub cargo: Cargo<'a>,
    folder: &'a Folder,
    tree: &'a mut Tree,
    /// Those that differ from the user's.
    manifests: BTreeMap<Utf8PathBuf, String>,
    is_synced: bool,
    /// Whether the last build's sources differed from those before.
    pub sources_changed: bool,
}

impl<'a> Workshop<'a> {
    pub fn new(job: &'a Job<'a>, folder: &'a Folder, tree: &'a mut Tree) -> Workshop<'a> {
        let mut workshop = Workshop {
            job,
            cargo: Cargo::new(job, folder),
            folder,
            tree,
            manifests: BTreeMap::new(),
            is_synced: false,
            sources_changed: false,
        };
        workshop.take_shortcuts();
        workshop
    }

    /// The oracle takes none.
    pub fn take_shortcuts(&mut self) {
        if !self.job.options.rebuild_only {
            self.cargo.merges_doctests = true;
            self.manifests = pruned_manifests(self.job);
            self.is_synced &= self.manifests.is_empty();
        }
    }

    /// From here on, builds as plain cargo would. Tells whether that is a change.
    pub fn give_up_shortcuts(&mut self) -> bool {
        self.manifests.clear();
        self.is_synced &= !self.cargo.is_pruned;
        std::mem::take(&mut self.cargo.is_pruned) | std::mem::take(&mut self.cargo.merges_doctests)
    }

    pub fn build(
        &mut self,
        sources: &Sources,
        flavour: Flavour,
    ) -> Result<Result<Build, Rejection>> {
        if std::mem::replace(&mut self.is_synced, true) {
            self.sources_changed = self.tree.set_sources(self.with_manifests(sources))?;
        } else {
            self.tree.sync(sources.texts())?;
            self.prune(sources)?;
        }
        self.cargo.build(self.tree, flavour)
    }

    /// The last build's sources once more, beside that build. `None` if they do not build that way.
    pub fn build_optimised(
        &mut self,
        flavour: Flavour,
        optimisation: Optimisation,
    ) -> Result<Option<Build>> {
        self.job.enter(Phase::Build);
        self.cargo.optimisation = Some(optimisation);
        let built = self.cargo.build(self.tree, flavour);
        self.cargo.optimisation = None;
        self.job.enter(Phase::Switch);
        Ok(built?.ok())
    }

    /// A dependency that no test names may still turn on features of those that remain, and then it stays.
    fn prune(&mut self, sources: &Sources) -> Result<()> {
        if self.manifests.is_empty() {
            return Ok(());
        }
        let before = self.cargo.packages_and_features(self.tree)?;
        self.tree.set_sources(self.with_manifests(sources))?;
        self.cargo.is_pruned = true;
        let after = self.cargo.packages_and_features(self.tree)?;
        if !after
            .zip(before)
            .is_some_and(|(after, before)| after.is_subset(&before))
        {
            (self.manifests, self.cargo.is_pruned) = (BTreeMap::new(), false);
            self.tree.sync(sources.texts())?;
        }
        Ok(())
    }

    fn with_manifests(&self, sources: &Sources) -> BTreeMap<Utf8PathBuf, String> {
        self.manifests
            .clone()
            .into_iter()
            .chain(sources.texts())
            .collect()
    }

    /// For the last build.
    pub fn bench<'b>(
        &'b self,
        plan: &'b Plan,
        sources: &'b Sources,
        flavour: Flavour,
    ) -> Result<Bench<'b>> {
        Ok(Bench {
            job: self.job,
            pool: Pool::new(self.job, self.folder, self.tree, plan.slot_count(), flavour)?,
            reader: Reader {
                job: self.job,
                tree: self.tree,
                sources,
                probes: &plan.probes,
            },
        })
    }
}
