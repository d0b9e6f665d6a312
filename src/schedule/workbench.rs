//! Builds the project with more test code in it, and runs single tests there, with or without a fault.

use super::binaries::Binaries;
use super::build::{BuildConfig, BuildRequest, Targets};
use super::cell::{Dir, Observation, Program, Setup};
use super::event::Phase;
use super::runner::Runner;
use super::scheduler::Port;
use super::suite_test::SuiteTest;
use crate::instrument::{Instrumentation, Sources, blame};
use crate::model::{CompileError, Edit, RunOptions, Span, Stop};
use anyhow::Result;
use std::collections::HashMap;
use std::sync::Arc;

pub struct Workbench<'a> {
    pub port: Port,
    pub plan: Instrumentation<'a>,
    pub options: &'a RunOptions,
}

/// What rustc says of added code.
#[derive(Debug)]
pub struct Complaint {
    pub addition: usize,
    /// In the addition's text.
    pub span: Span,
    pub error: CompileError,
}

pub struct Built<'a> {
    binaries: Binaries,
    options: &'a RunOptions,
    /// By package, target and name.
    tests: HashMap<[String; 3], SuiteTest>,
    /// Only a plain build has any.
    pub warnings: Vec<Complaint>,
}

impl<'a> Workbench<'a> {
    /// Builds these programs alone. A build that is not guarded has nothing in it but the additions.
    pub async fn build(
        &mut self,
        additions: Vec<Edit>,
        programs: Vec<Arc<Program>>,
        is_guarded: bool,
    ) -> Result<Result<Built<'a>, Vec<Complaint>>> {
        self.port.enter(Phase::Build);
        self.plan.additions = additions;
        let mut config = BuildConfig {
            is_guarded,
            takes_shortcuts: true,
            has_own_caches: !is_guarded,
            hears_lints: !is_guarded,
            targets: Targets::Only(programs),
            ..BuildConfig::default()
        };
        loop {
            let sources = Arc::new(match is_guarded {
                true => self.plan.guarded(),
                false => self.plan.patched(0, false, &[]),
            });
            let request = BuildRequest {
                dir: Dir::MAIN,
                sources: sources.clone(),
                probes: Arc::new(self.plan.probes.clone()),
                config: config.clone(),
            };
            let rejection = match Binaries::build(&self.port, request).await? {
                Ok(binaries) => return Ok(Ok(self.list(binaries).await?)),
                Err(rejection) => rejection,
            };
            let (complaints, others) = part(&sources, &rejection.errors);
            let has_withdrawn =
                is_guarded && rayon::scope(|_| blame::withdraw(&mut self.plan, &sources, &others));
            if !complaints.is_empty() {
                return Ok(Err(complaints));
            } else if !has_withdrawn && !std::mem::take(&mut config.takes_shortcuts) {
                let report = rejection.report();
                return Err(
                    Stop::Baseline(format!("the project does not build:\n{report}")).into(),
                );
            }
        }
    }

    async fn list(&self, binaries: Binaries) -> Result<Built<'a>> {
        let entry = |(id, listed)| {
            let mut test = SuiteTest::new(id, listed, &self.options.tests);
            // Its inputs are made up, and so may be addresses.
            test.baseline.needs.own_network = true;
            let key = [&test.test.package, &test.test.binary, &test.test.name];
            (key.map(String::clone), test)
        };
        let listed = binaries.list(&self.port).await?;
        Ok(Built {
            tests: listed.into_iter().enumerate().map(entry).collect(),
            warnings: part(&binaries.request.sources, &binaries.build.warnings).0,
            options: self.options,
            binaries,
        })
    }
}

impl Built<'_> {
    /// `None` if this build has no such test. `patch` is that of the fault that `setup` turns on.
    pub async fn run(
        &self,
        port: &Port,
        test: &[String; 3],
        setup: Setup,
        patch: &[Edit],
        input: Option<String>,
    ) -> Result<Option<Observation>> {
        let Some(test) = self.tests.get(test) else {
            return Ok(None);
        };
        let mut runner =
            Runner::new(port, self.options, &self.binaries).with_patch(setup.active, patch);
        runner.input = input.map(Into::into);
        runner.run(test, setup).await.map(Some)
    }
}

/// Those that point into an addition, and the others.
fn part(sources: &Sources, errors: &[CompileError]) -> (Vec<Complaint>, Vec<CompileError>) {
    let (mut complaints, mut others) = (Vec::new(), Vec::new());
    for error in errors.iter().cloned() {
        let mut places = error.primary.iter().chain(&error.places);
        match places.find_map(|(file, span)| sources.get(file)?.addition_at(*span)) {
            Some((addition, span)) => complaints.push(Complaint {
                addition,
                span,
                error,
            }),
            None => others.push(error),
        }
    }
    (complaints, others)
}
