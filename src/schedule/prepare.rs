//! Gets to a build that compiles and whose tests pass with no fault on, giving up as little as possible.

use super::baseline::{StaleBaseline, Thoroughness, measure_all};
use super::binaries::Binaries;
use super::build::{BuildConfig, BuildRequest, Rejection, Targets};
use super::cached_baseline::{CachedBaseline, StillValid};
use super::cell::{Dir, Launch};
use super::event::{Event, Phase};
use super::listing::Listing;
use super::runner::Runner;
use super::scheduler::Port;
use super::shared_baseline::SharedBaseline;
use super::suite_test::SuiteTest;
use crate::instrument::{Instrumentation, Probed, blame};
use crate::model::{RunOptions, Stop, Test};
use anyhow::Result;
use itertools::Itertools;
use std::sync::Arc;
use std::time::Duration;
use tracing::info;

/// After this many searches, all that is still suspect is left alone at once.
const MAX_SEARCHES: usize = 6;

pub struct Prepared {
    pub binaries: Binaries,
    pub listing: Listing,
    /// Of the longest build on the way. The others were cut short or had less to do.
    pub longest_build: Duration,
}

pub struct Preparation<'a> {
    port: &'a Port,
    options: &'a RunOptions,
    shared: Option<&'a SharedBaseline>,
    /// Why an earlier start of this run was given up.
    stale: Option<&'a StaleBaseline>,
    config: BuildConfig,
    longest_build: Duration,
}

/// Which tests an attempt runs.
#[derive(Clone, Copy)]
enum Tests<'a> {
    /// But for those that a cached baseline stands for.
    All(Option<&'a CachedBaseline>),
    Only(&'a [Arc<Test>]),
}

enum Setback {
    /// rustc's errors pointed at nothing that could be withdrawn.
    Rejected(Rejection),
    Failed(Vec<SuiteTest>),
}

impl<'a> Preparation<'a> {
    pub fn new(
        port: &'a Port,
        options: &'a RunOptions,
        shared: Option<&'a SharedBaseline>,
        stale: Option<&'a StaleBaseline>,
    ) -> Self {
        Preparation {
            port,
            options,
            shared,
            stale,
            config: BuildConfig {
                takes_shortcuts: !options.rebuild_only,
                keeps_nested_builds: !options.rebuild_only
                    && shared.is_none_or(|it| !it.drops_nested_builds),
                ..BuildConfig::default()
            },
            longest_build: Duration::ZERO,
        }
    }

    pub async fn run(
        &mut self,
        plan: &mut Instrumentation<'_>,
        mut cached: Option<&CachedBaseline>,
    ) -> Result<Prepared> {
        let mut first_plan = plan.clone();
        let (mut searches, mut is_sound) = (0, false);
        loop {
            // After a setback the build may be another than the last run had.
            let setback = match self.attempt(plan, Tests::All(cached.take())).await? {
                Ok(prepared) => {
                    let Binaries { request, build, .. } = &prepared.binaries;
                    plan.read_previews(&request.sources, &build.warnings);
                    for path in &build.regenerated {
                        self.port.emit(Event::Notice(format!(
                            "a build script writes `{path}` anew, so its faults never reach the compiler, and count as not compiled"
                        )));
                    }
                    return Ok(prepared);
                }
                Err(setback) => setback,
            };
            let took_shortcuts = std::mem::take(&mut self.config.takes_shortcuts);
            if !took_shortcuts && !plan.is_guarded() {
                return Err(setback.into_error(plan));
            }
            // The likeliest cause is the project itself.
            if !std::mem::replace(&mut is_sound, true)
                && let Some(setback) = self.plainly(plan, &setback).await?
            {
                return Err(setback.into_error(plan));
            }
            if took_shortcuts {
                info!(
                    "gives up pruning and merged doctests, since {}",
                    setback.harm()
                );
                // What a shortcut broke says nothing about any fault.
                if matches!(setback, Setback::Rejected(_)) {
                    *plan = first_plan.clone();
                }
                continue;
            }
            searches += 1;
            if let Some(test) = setback.tests().first() {
                self.port.emit(Event::Advice(format!(
                    "`{}` fails only with guards in place, and finding the cause takes several builds; `--skip-test '{}'` spares them",
                    test.name, test.stable_name
                )));
            }
            let culprits = self
                .culprits(plan, &setback, searches <= MAX_SEARCHES)
                .await?;
            self.port
                .emit(Event::Notice(explain(plan, &setback, &culprits)));
            for plan in [&mut *plan, &mut first_plan] {
                plan.leave_alone(&culprits, "the tests do not build or pass with its guards");
            }
            // The setback was none of their doing.
            self.config.takes_shortcuts = true;
        }
    }

    /// What still goes wrong with the user's own sources. Only the programs that failed are built.
    async fn plainly(
        &mut self,
        plan: &Instrumentation<'_>,
        setback: &Setback,
    ) -> Result<Option<Setback>> {
        let program = |test: &SuiteTest| {
            let seen = test.broken.as_ref()?;
            let is_enough =
                seen.uses_one_program && seen.ignores_examples && !test.test.is_doctest();
            Some(test.start().filter(|_| is_enough)?.program.clone())
        };
        // The build may take long, and most likely changes nothing.
        if let Setback::Failed(broken) = setback {
            let reason = (broken[0].broken.iter().flat_map(|it| &it.failure))
                .find_map(|it| it.message.as_deref()?.lines().next());
            self.port.emit(Event::Advice(format!(
                "`{}` fails with no fault{}; it is built again with no guards, in case they are to blame",
                broken[0].test.name,
                reason.map_or(String::new(), |it| format!(" ({it})")),
            )));
        }
        let whole = self.config.clone();
        if let Setback::Failed(broken) = setback
            && let Some(programs) = broken.iter().map(program).collect()
        {
            self.config.targets = Targets::Only(programs);
        }
        let (probed, tests) = (plan.probes.on(), setback.tests());
        let mut found = self.without(plan, &probed, &tests).await?;
        let was_partial = matches!(self.config.targets, Targets::Only(_));
        self.config = whole;
        // `--lib` takes in libraries that have `test = false` too.
        if was_partial && matches!(found, Some(Setback::Rejected(_))) {
            found = self.without(plan, &probed, &tests).await?;
        }
        Ok(found)
    }

    /// Finds by bisection the shortest start of the suspects that must be left alone, and gives its last.
    async fn culprits(
        &mut self,
        plan: &Instrumentation<'_>,
        setback: &Setback,
        may_bisect: bool,
    ) -> Result<Vec<Probed>> {
        // One test at a time, since each may have its own reason.
        let (mut failing, mut suspects) = (setback.tests(), Vec::new());
        failing.truncate(1);
        if let Setback::Failed(broken) = setback {
            let marks = &broken[0].baseline.marks;
            suspects.extend(
                marks
                    .iter()
                    .filter_map(|&(slot, _)| plan.probes.probed_in(slot)),
            );
        }
        if suspects.is_empty() || self.without(plan, &suspects, &failing).await?.is_some() {
            suspects = plan.probes.on();
        }
        if !may_bisect {
            return Ok(suspects);
        }
        let (mut too_few, mut enough) = (0, suspects.len());
        while too_few + 1 < enough {
            let middle = too_few.midpoint(enough);
            match self.without(plan, &suspects[..middle], &failing).await? {
                None => enough = middle,
                Some(_) => too_few = middle,
            }
        }
        Ok(vec![suspects[enough - 1]])
    }

    /// What still goes wrong with these functions and checks left alone.
    async fn without(
        &mut self,
        plan: &Instrumentation<'_>,
        probed: &[Probed],
        tests: &[Arc<Test>],
    ) -> Result<Option<Setback>> {
        info!(
            "tries again with {} functions and checks left alone",
            probed.len()
        );
        let mut plan = plan.clone();
        plan.leave_alone(
            probed,
            "a search for what breaks the tests tries it, for one build",
        );
        Ok(self.attempt(&mut plan, Tests::Only(tests)).await?.err())
    }

    /// Builds, and runs tests with no fault on.
    async fn attempt(
        &mut self,
        plan: &mut Instrumentation<'_>,
        tests: Tests<'_>,
    ) -> Result<Result<Prepared, Setback>> {
        let port = self.port;
        let (binaries, doctests, cached) = loop {
            let binaries = match self.build(plan).await? {
                Ok(binaries) => binaries,
                Err(rejection) => return Ok(Err(Setback::Rejected(rejection))),
            };
            port.enter(Phase::Doctests);
            let mut cached = match tests {
                Tests::All(Some(cached)) if plan.is_guarded() => cached.still_valid(plan),
                _ => StillValid::default(),
            };
            let doctests = match (cached.doctests.take(), tests) {
                (Some(known), _) => known,
                (_, Tests::Only(only)) if !only.iter().any(|it| it.is_doctest()) => Vec::new(),
                _ => binaries.doctests(port).await?.to_vec(),
            };
            let complaints = Vec::from_iter(doctests.iter().filter_map(|it| match &it.launch {
                Some(Launch::Compiled(complaint)) => complaint.as_deref(),
                _ => None,
            }));
            if !blame::withdraw_from_doctests(plan, &binaries.request.sources, &complaints) {
                break (binaries, doctests, cached);
            }
        };

        port.enter(Phase::Baseline);
        let found = [binaries.list(port).await?, doctests].concat();
        let mut listing = Listing::new(found, &self.options.tests);
        if let Tests::Only(only) = tests {
            (listing.tests).retain(|it| only.iter().any(|other| other.key() == it.test.key()));
        }
        if let Some(shared) = self.shared {
            shared.apply(plan, &mut listing.tests)?;
        } else {
            let (options, near) = (self.options, plan.slots_near_faults());
            // With all faults in a run, some fault is sure to outlive the quick tests.
            let may_end_early = options.first_kill && options.is_narrowed && near.is_some();
            let defers = may_end_early && self.stale.is_none();
            let flaky = self.stale.filter(|it| it.is_flaky).map(|it| it.test.key());
            for test in &mut listing.tests {
                test.baseline.flaky = flaky == Some(test.test.key());
                test.baseline.varies = test.baseline.flaky;
                cached.apply(test, defers);
            }
            let runner = Runner::new(port, options, &binaries);
            let thoroughness = Thoroughness { near, defers };
            listing.tests = measure_all(&runner, listing.tests, &thoroughness).await?;
        }
        if listing.tests.iter().any(|it| it.failed_beside_kept_builds) {
            info!(
                "keeps no build that a test makes, since a test may count on its cargo having all to do"
            );
            self.config.keeps_nested_builds = false;
            return Box::pin(self.attempt(plan, tests)).await;
        }
        let broken = Vec::from_iter(listing.tests.extract_if(.., |it| it.broken.is_some()));
        Ok(match broken.is_empty() {
            true => Ok(Prepared {
                binaries,
                listing,
                longest_build: self.longest_build,
            }),
            false => Err(Setback::Failed(broken)),
        })
    }

    /// Builds again and again, each time without the faults that rustc rejects.
    async fn build(
        &mut self,
        plan: &mut Instrumentation<'_>,
    ) -> Result<Result<Binaries, Rejection>> {
        self.port.enter(Phase::Build);
        self.config.is_guarded = plan.is_guarded();
        let mut suspects = Vec::new();
        loop {
            let trial = plan.trial(&suspects);
            let is_a_trial = trial.is_some();
            if is_a_trial {
                info!("builds a trial of the functions in which rustc found errors");
            }
            let sources = Arc::new(trial.unwrap_or_else(|| plan.guarded()));
            let request = BuildRequest {
                dir: Dir::MAIN,
                sources: sources.clone(),
                probes: Arc::new(plan.probes.clone()),
                config: BuildConfig {
                    looks_for_shown: !is_a_trial && plan.may_be_shown(),
                    ..self.config.clone()
                },
            };
            let rejection = match Binaries::build(self.port, request).await? {
                // A trial lacks most faults, so the whole build comes next.
                Ok(_) if is_a_trial => Rejection::default(),
                Ok(binaries) if rayon::scope(|_| plan.withdraw_shown(&binaries.build.shown)) => {
                    suspects.clear();
                    continue;
                }
                Ok(mut binaries) => {
                    binaries.request.config.looks_for_shown = false;
                    self.longest_build = self.longest_build.max(binaries.build.facts.took);
                    self.config.first = binaries.request.config.first;
                    for notice in binaries.build.notices.drain(..) {
                        self.port.emit(Event::Notice(notice));
                    }
                    plan.reject(&binaries.build.overflows);
                    plan.leave_files_alone(&binaries.build.regenerated);
                    return Ok(Ok(binaries));
                }
                Err(rejection) => rejection,
            };
            self.longest_build = self.longest_build.max(rejection.took);
            let mut errors = rejection.errors.clone();
            if is_a_trial {
                plan.keep_errors_of_trial(&sources, &suspects, &mut errors);
            }
            // Withdrawing parses bodies, and only rayon's threads have a stack for any of them.
            suspects = match rayon::scope(|_| blame::withdraw(plan, &sources, &errors)) {
                true => blame::functions_with(plan, &sources, &errors),
                false if is_a_trial => Vec::new(),
                false => return Ok(Err(rejection)),
            };
        }
    }
}

fn explain(plan: &Instrumentation, setback: &Setback, culprits: &[Probed]) -> String {
    let harm = setback.harm();
    match culprits {
        [Probed::Function(function)] => {
            let (file, function) = plan.survey.function(*function);
            format!(
                "{harm} with guards in `{}` ({}), so its faults are rebuilt one by one",
                function.name, file.path
            )
        }
        [Probed::Check(check)] => format!(
            "{harm} with a probe on a check in {}, so that check is not watched",
            plan.checks[*check].file
        ),
        [Probed::Branch(branch)] => {
            let (file, function) = plan.survey.function(plan.survey.branches[*branch].0);
            format!(
                "{harm} with a probe on a branch in `{}` ({}), so that branch is not watched",
                function.name, file.path
            )
        }
        _ => format!(
            "{harm} with guards in place, so {} functions and checks are left alone, and their faults are rebuilt one by one",
            culprits.len()
        ),
    }
}

impl Setback {
    fn tests(&self) -> Vec<Arc<Test>> {
        match self {
            Setback::Failed(broken) => broken.iter().map(|it| it.test.clone()).collect(),
            Setback::Rejected(_) => Vec::new(),
        }
    }

    fn harm(&self) -> String {
        let first = self.tests().into_iter().next();
        first.map_or("the build fails".into(), |it| {
            format!("`{}` fails", it.name)
        })
    }

    fn into_error(self, plan: &Instrumentation) -> anyhow::Error {
        let project = plan.project;
        Stop::Baseline(match self {
            Setback::Failed(broken) => {
                let first = &broken[0];
                let others = Vec::from_iter(broken[1..].iter().map(|it| it.test.name.as_str()));
                let also = match others.is_empty() {
                    true => String::new(),
                    false => format!("\nnote: these fail too: {}", others.join(", ")),
                };
                format!(
                    "`{}` fails before any fault is applied\n\n{}\n{also}\nhelp: reproduce it with `{}`\nhelp: if it cannot run here, leave it out with `--skip-test '{}'`",
                    first.test.name,
                    first.complaint().unwrap_or_default().trim(),
                    first.reproduction(project.command_for(&first.test.package)),
                    first.test.stable_name,
                )
            }
            Setback::Rejected(rejection) => format!(
                "the project does not build before any fault is applied\n\n{}\n\nhelp: reproduce it with `{}`",
                rejection.report(),
                (project.commands().map(|it| format!("cargo test {} --no-run", it.join(" ")))).join(" && "),
            ),
        })
        .into()
    }
}
