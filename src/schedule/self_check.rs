//! One built-in fault must be killed and one must survive, or no verdict of a build can be trusted.

use super::baseline::recheck;
use super::cell::{Launch, Setup};
use super::limits::Limits;
use super::runner::Runner;
use super::suite_test::SuiteTest;
use crate::instrument::Instrumentation;
use crate::model::Stop;
use crate::runtime::layout::{DIFFERS, OBSERVE, REACHED};
use anyhow::Result;

/// Gives a notice if no test can serve.
pub async fn self_check(
    on: &Runner<'_>,
    plan: &Instrumentation<'_>,
    tests: &[SuiteTest],
) -> Result<Option<String>> {
    let is_optimised = on.binaries.request.config.optimisation.is_some();
    let can_serve = |test: &&SuiteTest| {
        let mut marks = test.baseline.marks.iter();
        marks.any(|&(slot, _)| {
            (plan.probes.function_in(slot)).is_some_and(|it| plan.hosts_built_in_faults(it))
        }) && !(test.baseline.varies || test.shares_state())
            && (!is_optimised || on.binaries.program_of(test).is_some())
    };
    let mut candidates = Vec::from_iter(tests.iter().filter(can_serve));
    // A doctest may yet have to be compiled, and a cached baseline to be taken anew.
    candidates.sort_by_key(|it| {
        (
            it.launch.is_none(),
            it.recheck.as_ref().is_some_and(|it| it.first_run.is_none()),
            it.baseline.usual.time,
        )
    });
    let [fatal, harmless] = plan.slots.built_in();
    let limits = Limits::of_baseline(on.options.timeout);
    let mut misjudged_by = None;
    // A test may run the code only in a child process whose end it does not look at.
    for test in candidates {
        let launch = on.binaries.launch(&on.port, test).await?;
        if !matches!(launch, Some(Launch::Run(start)) if !start.must_fail) {
            continue;
        }
        recheck(on, test).await?;
        if test.settled().varies {
            continue;
        }
        let killed = on.run(test, Setup::new(fatal, limits)).await?;
        let setup = Setup {
            mode: OBSERVE,
            ..Setup::new(harmless, limits)
        };
        let survived = on.run(test, setup).await?;
        // Cells are skipped on the strength of these marks.
        let are_told_apart = [(fatal, REACHED | DIFFERS), (harmless, REACHED)]
            .iter()
            .all(|mark| survived.marks.contains(mark));
        if killed.failure.is_some() && survived.failure.is_none() && are_told_apart {
            tracing::info!("the self-check passes, through `{}`", test.test.name);
            return Ok(None);
        }
        // A test that fails optimised says nothing about the guards, and keeps the user's build.
        if !is_optimised || survived.failure.is_none() {
            misjudged_by.get_or_insert(&test.test.name);
        }
    }
    if let Some(name) = misjudged_by {
        let failed = format!("the self-check failed: `{name}` misjudged the built-in faults");
        return Err(Stop::Bug(failed).into());
    }
    Ok(Some("the self-check could not run, since it needs a test that does the same each time and shares no state; `cargo touchstone verify` checks the verdicts another way".into()))
}
