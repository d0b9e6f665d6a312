//! Runs some tests against one plain patch, with nothing instrumented, and keeps what they print.

use super::baseline::{Thoroughness, measure_all};
use super::binaries::Binaries;
use super::build::{BuildConfig, BuildRequest};
use super::cell::{Dir, Listed, Setup};
use super::event::Phase;
use super::limits::{Limits, Patience};
use super::runner::Runner;
use super::scheduler::{Port, all};
use super::suite_test::SuiteTest;
use crate::instrument::Instrumentation;
use crate::model::{Cause, Edit, RunOptions, Stop};
use crate::runtime::layout::NONE;
use anyhow::{Context, Result};
use std::sync::Arc;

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

/// `keys` name the tests. Each must first pass without the patch, so that a failure is the patch's.
pub async fn replay(
    port: Port,
    plan: &Instrumentation<'_>,
    options: &RunOptions,
    edits: &[Edit],
    keys: &[&str],
) -> Result<Replayed> {
    port.enter(Phase::Baseline);
    let request = BuildRequest {
        dir: Dir::MAIN,
        sources: Arc::default(),
        probes: Arc::new(plan.probes.clone()),
        config: BuildConfig::default(),
    };
    let unpatched = Binaries::build(&port, request)
        .await?
        .map_err(|it| Stop::Baseline(format!("the project does not build:\n{}", it.report())))?;
    let tests = passing(&Runner::new(&port, options, &unpatched), keys).await?;

    port.enter(Phase::Rebuild);
    let request = BuildRequest {
        sources: Arc::new(plan.patched(0, false, edits)),
        ..unpatched.request
    };
    let patched = match Binaries::build_patch(&port, request).await? {
        Ok(patched) => patched,
        Err(rejection) => return Ok(Replayed::Unviable(rejection.report())),
    };
    let on = &Runner::new(&port, options, &patched);
    let listed = &list(on).await?;
    let rerun = |test: SuiteTest| async move {
        let mut rerun = Rerun {
            fails: None,
            output: "The patch removes this test.".to_owned(),
            command: test.reproduction(plan.project.command_for(&test.test.package)),
        };
        if find(listed, &test.test.key()).is_some() {
            let limits = Limits::of_cell(Patience::Longest, test.baseline.usual, options.timeout);
            let seen = on.run(&test, Setup::new(NONE, limits)).await?;
            (rerun.fails, rerun.output) = (seen.failure.map(|it| it.cause), seen.output);
        }
        Ok(rerun)
    };
    let reruns = Vec::from_iter(tests.into_iter().map(rerun));
    Ok(Replayed::Ran(all(reruns).await?))
}

async fn passing(on: &Runner<'_>, keys: &[&str]) -> Result<Vec<SuiteTest>> {
    let (listed, mut tests) = (list(on).await?, Vec::new());
    for key in keys {
        let missing = || format!("the test `{key}` is not among those that run here");
        let found = find(&listed, key).with_context(missing)?.clone();
        tests.push(SuiteTest::new(tests.len(), found, &on.options.tests));
    }
    let tests = measure_all(on, tests, &Thoroughness::default()).await?;
    for it in &tests {
        let flaky = (it.test.flaky).then(|| "it passes only some of the time".into());
        if let Some(output) = it.complaint().or(flaky) {
            let name = &it.test.name;
            return Err(Stop::Baseline(format!("`{name}` fails with no fault:\n{output}")).into());
        }
    }
    Ok(tests)
}

async fn list(Runner { port, binaries, .. }: &Runner<'_>) -> Result<Vec<Listed>> {
    let doctests = binaries.doctests(port).await?.to_vec();
    Ok([binaries.list(port).await?, doctests].concat())
}

fn find<'a>(listed: &'a [Listed], key: &str) -> Option<&'a Listed> {
    listed
        .iter()
        .find(|it| !it.is_ignored && it.test.key() == key)
}
