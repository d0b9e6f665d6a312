//! The copy of the project, with the tools that build and run it.

use super::Job;
use super::bench::Bench;
use super::build::{Build, Cargo, Flavour, Rejection};
use super::cells::{Pool, Reader};
use super::folder::Folder;
use super::switch::{Plan, Sources};
use super::tree::Tree;
use anyhow::Result;

pub struct Workshop<'a> {
    pub job: &'a Job<'a>,
    pub cargo: Cargo<'a>,
    folder: &'a Folder,
    tree: &'a mut Tree,
    is_synced: bool,
    /// Whether the last build's sources differed from those before.
    pub sources_changed: bool,
}

impl<'a> Workshop<'a> {
    pub fn new(job: &'a Job<'a>, folder: &'a Folder, tree: &'a mut Tree) -> Workshop<'a> {
        Workshop {
            job,
            cargo: Cargo::new(job, folder),
            folder,
            tree,
            is_synced: false,
            sources_changed: false,
        }
    }

    pub fn build(
        &mut self,
        sources: &Sources,
        flavour: Flavour,
    ) -> Result<Result<Build, Rejection>> {
        if std::mem::replace(&mut self.is_synced, true) {
            self.sources_changed = self.tree.set_sources(sources.texts())?;
        } else {
            self.tree.sync(sources.texts())?;
        }
        self.cargo.build(self.tree, flavour)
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
