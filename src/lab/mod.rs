//! Runs tests against faults, through the switch engine or the rebuild engine.

mod annex;
mod baseline;
mod bench;
pub mod build;
mod cells;
mod earlier;
mod folder;
#[cfg(test)]
mod fuzz;
mod interrupts;
mod job;
mod linked;
mod listing;
mod platform;
mod process;
mod rebuild;
mod replay;
mod runtime;
mod shared;
mod shim;
mod slow_tests;
mod switch;
mod test_arguments;
mod tree;
mod trial;
mod workshop;

pub use cells::SEEDS;
pub use folder::refuse_symlinks;
pub use interrupts::{exit_on_interrupt, with_interrupts_held};
pub use job::{Event, Job, Ledger, Notes, Options, Phase};
pub use replay::{Replayed, Rerun};
pub use shared::Baseline;
pub use shim::run_if_shim;

use crate::model::{Engine, Judgement, Known, Outcome, Suite, Untouched};
use crate::project::Project;
use annex::Annex;
use anyhow::{Result, ensure};
use camino::Utf8PathBuf;
use earlier::Earlier;
use folder::Folder;
use linked::Linked;
use rebuild::Rebuilds;
use std::collections::{BTreeMap, HashSet};
use switch::{Placement, Plan, Prepared, Survey};
use tree::Tree;
use trial::Explained;
use workshop::Workshop;

/// A place to work in. The caller sees to it that only one run uses its folder at a time.
pub struct Lab {
    folder: Folder,
    tree: Tree,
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

    /// Gives the job's ledger the suite, then a judgement for each fault that there is time for.
    pub fn judge(&mut self, job: &Job) -> Result<()> {
        self.work(job, |lab, survey| {
            // A rebuild takes the place of the switched build, so the others need one of their own.
            let held_back = lab.judge_round(job, survey, job.options.deadline.is_some())?;
            if held_back && !job.is_out_of_time() {
                lab.judge_round(job, survey, false)?;
            }
            Ok(())
        })
    }

    /// Runs the tests with no fault, and judges nothing.
    pub fn record_baseline(&mut self, job: &Job) -> Result<Baseline> {
        self.work(job, |lab, survey| {
            let mut plan = lab.plan(job, survey)?;
            let prepared = prepare(
                &mut Workshop::new(job, &lab.folder, &lab.tree),
                &mut plan,
                None,
            )?;
            Ok(Baseline::new(&plan, &prepared.profiles))
        })
    }

    fn work<T>(
        &mut self,
        job: &Job,
        work: impl FnOnce(&mut Lab, &Survey) -> Result<T>,
    ) -> Result<T> {
        with_interrupts_held(|| {
            job.enter(Phase::Instrument);
            platform::forbid_core_files();
            folder::make_empty(&self.folder.temp())?;
            shim::install(&self.folder)?;
            let _janitor = process::Janitor::start(&self.folder)?;

            work(self, &Survey::new(&job.project.files))
        })
    }

    fn plan<'a>(&self, job: &'a Job, survey: &'a Survey) -> Result<Plan<'a>> {
        let build_runtime = || {
            (!job.options.rebuild_only && !job.project.cargo_config.is_cross)
                .then(|| runtime::build(&self.folder, &job.project.root, &job.project.toolchain))
        };
        let (runtime, mut plan) = rayon::join(build_runtime, || Plan::new(job, survey));
        if let Some(Err(error)) = &runtime {
            job.notice(format!("this rustc cannot compile the switch engine's runtime ({error}), so every fault is rebuilt; Rust 1.83 or later is needed for the fast path"));
        }
        if !matches!(runtime, Some(Ok(()))) {
            plan.leave_alone(&plan.probes.units());
        } else {
            plan.foresee();
            if let Some(notes) = job.ledger.notes() {
                plan.recall_withdrawals(&notes.withdrawals);
            }
        }
        if let Some(baseline) = &job.options.baseline {
            baseline.constrain(&mut plan)?;
        }
        Ok(plan)
    }

    /// Tells whether it held generated faults back, so as to get to named ones that need a rebuild.
    fn judge_round(&mut self, job: &Job, survey: &Survey, named_first: bool) -> Result<bool> {
        let mut plan = self.plan(job, survey)?;
        let mut engines = vec![Engine::Switch; job.faults.len()];
        for (index, fault) in job.faults.iter().enumerate() {
            if let Known::Whole(Judgement {
                engine,
                outcome: outcome @ Outcome::Unviable(_),
            }) = job.ledger.known(fault)
            {
                (engines[index], plan.placements[index]) = (engine, Placement::Settled(outcome));
            }
        }

        let mut workshop = Workshop::new(job, &self.folder, &self.tree);
        let mut annexes = Annex::beside(&workshop, &plan);
        let first_plan = annexes.iter().any(Annex::is_ready).then(|| plan.clone());
        let mut prepared = std::thread::scope(|scope| {
            if let Some(plan) = &first_plan {
                for annex in &mut annexes {
                    scope.spawn(|| annex.build_ahead(plan));
                }
            }
            let earlier = Earlier::recall(&plan);
            prepare(&mut workshop, &mut plan, earlier.as_ref())
        })?;
        job.ledger.record_suite(suite(&mut plan, &mut prepared))?;
        if let Some(notes) = job.ledger.notes() {
            plan.store_withdrawals(&notes.withdrawals)?;
        }
        if earlier::is_needed(&plan, &prepared.profiles) {
            // Recording the suite has done away with the earlier baseline.
            return self.judge_round(job, survey, named_first);
        }
        Earlier::store(&plan, &prepared.profiles, &prepared.doctests)?;

        let count = |is_wanted: fn(&Placement) -> bool| {
            plan.placements
                .iter()
                .filter(|placement| is_wanted(placement))
                .count()
        };
        let rebuilt = count(|placement| matches!(placement, Placement::Rebuild));
        (job.on_event)(Event::Planned {
            switched: job.faults.len() - rebuilt,
            rebuilt,
            tests: prepared.profiles.len(),
        });
        job.enter(Phase::Switch);
        for (fault, placement) in plan.placements.iter().enumerate() {
            if let Placement::Settled(outcome) = placement {
                job.record(fault, engines[fault], outcome.clone())?;
            }
        }
        let held_back = named_first && hold_back_generated(&mut plan);
        let explained = Explained::new(job.checks.len());
        let has_witnesses = (0..job.faults.len()).any(|fault| plan.witness(fault).is_some());
        let compiled = if has_witnesses {
            workshop.cargo.compiled_probes()?
        } else {
            HashSet::new()
        };
        switch::judge(&mut workshop, &plan, &prepared, &explained, &compiled)?;
        if rebuilt > 0 {
            job.enter(Phase::Rebuild);
        }
        let rebuilds = Rebuilds {
            plan: &plan,
            prepared: &prepared,
            explained: &explained,
        };
        rebuilds.judge(&mut workshop, annexes)?;
        Ok(held_back)
    }
}

fn prepare(
    workshop: &mut Workshop,
    plan: &mut Plan,
    earlier: Option<&Earlier>,
) -> Result<Prepared> {
    let job = workshop.job;
    let prepared = switch::prepare(workshop, plan, earlier)?;
    ensure!(
        !prepared.profiles.is_empty(),
        "there are no tests to run, so nothing can be judged"
    );
    baseline::notices(&prepared.profiles)
        .into_iter()
        .for_each(|notice| job.notice(notice));
    let profiles = prepared.profiles.iter();
    if let Some(advice) = slow_tests::advice(profiles.map(|it| (&*it.test.name, it.usual.time))) {
        (job.on_event)(Event::Advice(advice));
    }
    Ok(prepared)
}

/// If a named fault waits for its rebuild, takes from both engines all generated faults that are not known.
fn hold_back_generated(plan: &mut Plan) -> bool {
    let job = plan.job;
    let is_open = |&fault: &usize| matches!(job.ledger.known(job.faults[fault]), Known::Cells(_));
    let (named, mut generated): (Vec<usize>, Vec<usize>) =
        (0..job.faults.len()).partition(|&fault| job.faults[fault].claims.is_some());
    let is_rebuilt = |&fault: &usize| matches!(plan.placements[fault], Placement::Rebuild);
    if !named
        .iter()
        .any(|fault| is_rebuilt(fault) && is_open(fault))
    {
        return false;
    }
    generated.retain(is_open);
    for &fault in &generated {
        // Settled faults have been recorded by now, so this outcome goes nowhere.
        plan.placements[fault] = Placement::Settled(Outcome::NotCompiled);
    }
    !generated.is_empty()
}

/// Fills in what each test ran, now that the probes are final.
fn suite(plan: &mut Plan, prepared: &mut Prepared) -> Suite {
    let functions = plan.probes.list_functions(plan.survey);
    let probes = &plan.probes;
    for profile in prepared
        .profiles
        .iter_mut()
        .filter(|_| prepared.flavour == build::Flavour::Guarded)
    {
        profile.test.functions = Some(probes.functions_in(&profile.marks).collect());
        let checks = profile
            .marks
            .iter()
            .filter_map(|&(slot, _)| probes.check_in(slot));
        profile.test.checks =
            (!plan.job.options.tests.no_assertion_coverage).then(|| checks.collect());
    }
    Suite {
        tests: prepared
            .profiles
            .iter()
            .map(|profile| profile.test.clone())
            .collect(),
        functions,
        watched_checks: (0..)
            .zip(&probes.checks)
            .filter_map(|(check, &is_on)| is_on.then_some(check))
            .collect(),
        left_out: prepared.left_out.clone(),
    }
}
