//! Runs some tests against one plain patch, with nothing instrumented, and keeps what they print.

use super::baseline::{self, Profile};
use super::bench::{Bench, Setup};
use super::build::{Build, Flavour, Launch, Selector};
use super::cells::{Limits, Patience};
use super::listing::{self, Listing};
use super::switch::{Insert, Owner, Plan, Sources, Splices, Survey};
use super::workshop::Workshop;
use super::{Job, Lab, Phase, folder, platform, process, shim};
use crate::model::{Cause, Edit, Stop, Test};
use crate::runtime::layout::NONE;
use anyhow::{Context, Result};
use camino::Utf8Path;

pub enum Replayed {
    /// What the compiler said of the patch.
    Unviable(String),
    /// One for each test that was asked for.
    Ran(Vec<Rerun>),
}

pub struct Rerun {
    pub fails: Option<Cause>,
    pub output: String,
    /// The cargo command that runs this test.
    pub command: String,
}

impl Lab {
    /// `keys` name the tests. Each must first pass without the patch, so that a failure is the patch's.
    pub fn replay(&mut self, job: &Job, edits: &[Edit], keys: &[&str]) -> Result<Replayed> {
        process::catch_interrupts()?;
        platform::forbid_core_files();
        self.discard_copy()?;
        folder::make_empty(&self.folder.temp())?;
        shim::install(&self.folder)?;
        let _janitor = process::Janitor::start(&self.folder)?;
        let survey = Survey::new(&job.project.files);
        let mut plan = Plan::new(job, &survey);
        plan.leave_alone(&plan.probes.units());
        let mut workshop = Workshop::new(job, &self.folder, &self.tree);

        job.enter(Phase::Baseline);
        let unpatched = Sources::default();
        let build = workshop.build(&unpatched, Flavour::Plain)?.map_err(|it| {
            Stop::Baseline(format!("the project does not build:\n{}", it.report()))
        })?;
        let profiles = {
            let bench = workshop.bench(&plan, &unpatched, Flavour::Plain)?;
            control(&bench, &list(&workshop, &bench, &build)?, keys)?
        };

        job.enter(Phase::Rebuild);
        let patched = patched(job, edits)?;
        let build = match workshop.build(&patched, Flavour::Plain)? {
            Ok(build) => build,
            Err(rejection) => return Ok(Replayed::Unviable(rejection.report())),
        };
        let bench = workshop.bench(&plan, &patched, Flavour::Plain)?;
        let listing = list(&workshop, &bench, &build)?;
        let reruns = bench.pool.each(&profiles, |worker, profile| {
            let command = profile.reproduction(&job.project.cargo_arguments);
            let Some(launch) = relaunch(profile, &listing) else {
                return Ok(Rerun {
                    fails: None,
                    output: "The patch removes this test.".to_owned(),
                    command,
                });
            };
            let limits = Limits::of_cell(Patience::Longest, profile.usual, job.options.timeout);
            let run = bench.run(worker, profile, &launch, Setup::new(NONE, limits))?;
            let output = match (run.ran, launch) {
                (Some(ran), _) => ran.output,
                (None, Launch::Settled(complaint)) => complaint.unwrap_or_default(),
                (None, _) => String::new(),
            };
            Ok(Rerun {
                fails: run.failure.map(|failure| failure.cause),
                output,
                command,
            })
        })?;
        Ok(Replayed::Ran(reruns))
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

fn list(workshop: &Workshop, bench: &Bench, build: &Build) -> Result<Listing> {
    let doctests = workshop.cargo.doctests(build)?.into_iter();
    listing::list(
        bench,
        &build.programs,
        doctests.map(listing::of_doctest).collect(),
    )
}

fn find<'a>(listing: &'a Listing, key: &str) -> Option<&'a (Test, Launch)> {
    listing.tests.iter().find(|(test, _)| test.key() == key)
}

fn control(bench: &Bench, listing: &Listing, keys: &[&str]) -> Result<Vec<Profile>> {
    let test = |key: &&str| {
        let missing = || format!("the test `{key}` is not among those that run here");
        find(listing, key).cloned().with_context(missing)
    };
    let tests = keys.iter().map(test).collect::<Result<Vec<_>>>()?;
    let profiles = baseline::measure(bench, &tests, &Default::default())?;
    for Profile { test, broken, .. } in &profiles {
        let flaky = test.flaky.then_some("it passes only some of the time");
        if let Some(output) = broken.as_deref().or(flaky) {
            let name = &test.name;
            return Err(Stop::Baseline(format!("`{name}` fails with no fault:\n{output}")).into());
        }
    }
    Ok(profiles)
}

fn patched(job: &Job, edits: &[Edit]) -> Result<Sources> {
    let mut sources = Sources::default();
    for edits in edits.chunk_by(|one, other| one.file == other.file) {
        let path = &edits[0].file;
        let file = job.project.file(path).context("a patched file is gone")?;
        let mut splices = Splices::default();
        for edit in edits {
            splices.replace(edit.span, Insert::of(Owner::Fault(0), &edit.replacement));
        }
        (sources.0).insert(path.clone(), splices.apply(file.text.as_str()));
    }
    Ok(sources)
}

/// A test that passes only among the others of its program is run that way again.
fn relaunch(profile: &Profile, listing: &Listing) -> Option<Launch> {
    let mut launch = find(listing, &profile.test.key())?.1.clone();
    if let (Launch::Run { selector, .. }, Launch::Run { selector: was, .. }) =
        (&mut launch, &profile.launch)
        && matches!(was, Selector::Among(_))
    {
        *selector = was.clone();
    }
    Some(launch)
}
