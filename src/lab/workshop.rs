//! A copy of the project, with the tools that build and run it.

use super::bench::Bench;
use super::build::{
    Build, Cargo, Flavour, Optimisation, Rejection, dependencies, pruned_manifests,
};
use super::cells::{Pool, Reader, unpoisoned};
use super::folder::Folder;
use super::switch::{Plan, Sources};
use super::tree::Tree;
use super::{Job, Phase};
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeMap;
use std::sync::{Arc, RwLock};

type Texts = BTreeMap<Utf8PathBuf, String>;

pub struct Workshop<'a> {
    pub job: &'a Job<'a>,
    pub cargo: Cargo<'a>,
    /// Workshops that work at one time hold this for reading while they build, and for writing while
    /// tests run, so that no compiler takes the processor from a test.
    pub turns: Arc<RwLock<()>>,
    tree: Tree,
    /// Those that differ from the user's.
    manifests: Texts,
    is_synced: bool,
    /// The last build, if it was made before anyone asked for it.
    ahead: Option<(Texts, Build)>,
}

impl<'a> Workshop<'a> {
    pub fn new(job: &'a Job<'a>, folder: &Folder, tree: &Tree) -> Workshop<'a> {
        let mut workshop = Workshop {
            job,
            cargo: Cargo::new(job, folder.clone()),
            turns: Arc::default(),
            tree: tree.in_folder(folder),
            manifests: Texts::new(),
            is_synced: false,
            ahead: None,
        };
        workshop.take_shortcuts();
        workshop
    }

    /// Another that builds as this one does, but is never the first to build.
    pub fn in_folder(&self, folder: Folder) -> Workshop<'a> {
        Workshop {
            job: self.job,
            tree: self.tree.in_folder(&folder),
            cargo: self.cargo.in_folder(folder),
            turns: self.turns.clone(),
            manifests: self.manifests.clone(),
            is_synced: false,
            ahead: None,
        }
    }

    /// Takes over what another's builds have shown.
    pub fn follow(&mut self, other: &Workshop<'a>) {
        self.is_synced &= self.manifests == other.manifests;
        self.manifests = other.manifests.clone();
        self.cargo = other.cargo.in_folder(self.folder().clone());
    }

    pub fn folder(&self) -> &Folder {
        &self.cargo.folder
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn dependencies_key(&self) -> String {
        dependencies::key(self.job.project, &self.manifests)
    }

    /// The oracle takes none.
    pub fn take_shortcuts(&mut self) {
        if !self.job.options.rebuild_only {
            self.cargo.merges_doctests = true;
            self.manifests = pruned_manifests(self.job);
            self.is_synced &= self.manifests.is_empty();
            if !self.manifests.is_empty() {
                let known = std::fs::read_to_string(self.folder().pruning());
                self.cargo.is_pruned = known.is_ok_and(|key| key == self.dependencies_key());
            }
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
        let texts = self.with_manifests(sources);
        if let Some((built, build)) = self.ahead.take()
            && (built == texts && build.flavour == flavour && self.is_synced)
        {
            return Ok(Ok(build));
        }
        let turns = self.turns.clone();
        let _turn = unpoisoned(turns.read());
        if std::mem::take(&mut self.is_synced) {
            self.tree.set_sources(texts)?;
        } else if self.manifests.is_empty() || self.cargo.is_pruned {
            self.tree.sync(texts)?;
        } else {
            self.prune(sources)?;
        }
        self.is_synced = true;
        self.cargo.build(&self.tree, flavour)
    }

    /// If this build passes, it is the answer to the next call for the same one.
    pub fn build_ahead(&mut self, sources: &Sources, flavour: Flavour) {
        let built = self.build(sources, flavour).ok().and_then(Result::ok);
        self.ahead = built.map(|build| (self.with_manifests(sources), build));
    }

    /// Whether a file had to be written for the last build.
    pub fn has_rewritten(&self, path: &Utf8Path) -> bool {
        self.tree.has_rewritten(path)
    }

    /// The last build's sources once more, beside that build. `None` if they do not build that way.
    pub fn build_optimised(
        &mut self,
        flavour: Flavour,
        optimisation: Optimisation,
    ) -> Result<Option<Build>> {
        self.job.enter(Phase::Build);
        self.cargo.optimisation = Some(optimisation);
        let built = self.cargo.build(&self.tree, flavour);
        self.cargo.optimisation = None;
        self.job.enter(Phase::Switch);
        Ok(built?.ok())
    }

    /// A dependency that no test names may still turn on features of those that remain, and then it stays.
    fn prune(&mut self, sources: &Sources) -> Result<()> {
        self.tree.sync(sources.texts())?;
        let before = self.cargo.packages_and_features(&self.tree)?;
        self.tree.set_sources(self.with_manifests(sources))?;
        self.cargo.is_pruned = true;
        let after = self.cargo.packages_and_features(&self.tree)?;
        if after
            .zip(before)
            .is_some_and(|(after, before)| after.is_subset(&before))
        {
            return Ok(fs_err::write(
                self.folder().pruning(),
                self.dependencies_key(),
            )?);
        }
        (self.manifests, self.cargo.is_pruned) = (Texts::new(), false);
        self.tree.sync(sources.texts())
    }

    fn with_manifests(&self, sources: &Sources) -> Texts {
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
            pool: Pool::new(
                self.job,
                self.folder(),
                &self.tree,
                plan.slot_count(),
                flavour,
            )?,
            reader: Reader {
                job: self.job,
                tree: &self.tree,
                sources,
                probes: &plan.probes,
            },
        })
    }
}
