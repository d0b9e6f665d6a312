//! Further copies of the project, each with a build of its own, in which faults are rebuilt side by side.
//!
//! The guarded build is then never undone, and a copy that keeps its fault has only the next edit to compile.

use super::baseline::Profile;
use super::build::{Flavour, dependencies};
use super::folder::{self, Folder};
use super::switch::{Placement, Plan};
use super::tree::Tree;
use super::workshop::Workshop;
use super::{platform, runtime, shim};
use crate::model::{Compiled, Fault};
use anyhow::Result;

/// Each annex compiles the project's own code from nothing once, and holds all its files.
const MAX_CODE_BYTES: usize = 1 << 20;
const MAX_TREE_BYTES: u64 = 256 << 20;
const MAX_ANNEXES: usize = 4;

pub struct Annex<'a> {
    pub workshop: Workshop<'a>,
    /// What its dependencies were built for. Without it, nothing in the folder counts.
    stamp: String,
}

impl<'a> Annex<'a> {
    /// As many as this job may use, whether they exist yet or not.
    pub fn beside(main: &Workshop<'a>, plan: &Plan) -> Vec<Annex<'a>> {
        let stamp = format!(
            "{} {}",
            runtime::stamp(main.folder()),
            main.dependencies_key()
        );
        let annex = |number| Annex {
            workshop: main.in_folder(main.folder().annex(number)),
            stamp: stamp.clone(),
        };
        (0..count(plan, main.tree())).map(annex).collect()
    }

    pub fn is_ready(&self) -> bool {
        std::fs::read_to_string(self.folder().stamp()).is_ok_and(|found| found == self.stamp)
    }

    /// Whether its last build was of this fault.
    pub fn holds(&self, fault: &Fault) -> bool {
        self.held_id() == fault.id
    }

    fn held_id(&self) -> String {
        std::fs::read_to_string(self.folder().held_fault()).unwrap_or_default()
    }

    pub fn note_held(&self, fault: &Fault) -> Result<()> {
        Ok(fs_err::write(self.folder().held_fault(), &fault.id)?)
    }

    /// Builds the fault that it holds, if that will be wanted. Whatever goes wrong is met again then.
    /// For a thread of its own.
    pub fn build_ahead(&mut self, plan: &Plan) {
        // The first build has its doctests to follow.
        platform::lower_own_thread();
        let job = plan.job;
        let held = self.held_id();
        let is_wanted = |&fault: &usize| {
            job.faults[fault].id == held
                && matches!(plan.placements[fault], Placement::Rebuild)
                && job.ledger.may_need_a_build(job.faults[fault])
        };
        if let Some(fault) = (0..job.faults.len()).find(is_wanted)
            && self.is_ready()
            && self.clear_up().is_ok()
        {
            self.workshop
                .build_ahead(&plan.patched(fault, true), Flavour::Guarded);
        }
    }

    /// For once the main build has passed. A new annex starts from that build's dependencies.
    pub fn open(&mut self, main: &Workshop<'a>) -> Result<()> {
        if !self.is_ready() {
            self.discard()?;
            fs_err::create_dir_all(self.folder().runtime())?;
            fs_err::copy(
                runtime::library(main.folder()),
                runtime::library(self.folder()),
            )?;
            dependencies::share(main.job.project, main.folder(), self.folder())?;
            fs_err::write(self.folder().stamp(), &self.stamp)?;
        }
        self.workshop.follow(main);
        self.clear_up()
    }

    pub fn discard(&self) -> Result<()> {
        folder::remove(self.folder().stamp())?;
        folder::remove(self.folder().path())
    }

    fn folder(&self) -> &Folder {
        self.workshop.folder()
    }

    fn clear_up(&self) -> Result<()> {
        folder::make_empty(&self.folder().temp())?;
        shim::install(self.folder())
    }
}

/// A test that leaves things behind may pass, or be quick, only where its runs with no fault were.
pub fn suit(profiles: &[Profile], main: &Tree) -> bool {
    !profiles.iter().any(Profile::leaves_traces) && !main.holds_a_cache()
}

/// The oracle, which has no probes, takes no shortcut. Build scripts and proc macros may write
/// anywhere, so those of two copies never run at one time.
fn count(plan: &Plan, tree: &Tree) -> usize {
    let job = plan.job;
    let compiled = job
        .project
        .files
        .iter()
        .filter(|it| it.compiled != Compiled::No);
    let code: usize = compiled.clone().map(|file| file.text.as_str().len()).sum();
    match job.options.jobs {
        _ if plan.probes.units().is_empty() || compiled.clone().any(|it| it.runs_in_compiler) => 0,
        jobs @ 2.. if code <= MAX_CODE_BYTES && tree.bytes() <= MAX_TREE_BYTES => {
            (jobs / 2).clamp(2, MAX_ANNEXES)
        }
        _ => 0,
    }
}
