//! A build that has passed, and how it starts each test. Doctests are compiled when one is first needed.

use super::build::{Build, BuildRequest, Rejection};
use super::cell::{Launch, Listed, Program, Start};
use super::queue::{Claim, Room};
use super::scheduler::{Port, all};
use super::suite_test::SuiteTest;
use super::task::Task;
use crate::model::Stop;
use anyhow::Result;
use async_lock::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

pub const ENDLESS_DOCTESTS: &str = "the build of the doctests does not end";

pub struct Binaries {
    pub request: BuildRequest,
    pub build: Build,
    /// By test, the optimised programs that take the place of this build's own.
    pub faster: HashMap<usize, Arc<Program>>,
    doctests: OnceCell<Option<Doctests>>,
}

struct Doctests {
    listed: Vec<Listed>,
    by_key: HashMap<String, Launch>,
}

impl Binaries {
    pub async fn build(
        port: &Port,
        mut request: BuildRequest,
    ) -> Result<Result<Binaries, Rejection>> {
        let task = |reply| Task::Build(request.clone(), reply);
        let (built, _) = port.ask(Claim::Compiler, task).await?;
        Ok(built.map(|build| {
            request.config.first.get_or_insert(build.facts);
            Binaries {
                request,
                build,
                faster: HashMap::new(),
                doctests: OnceCell::new(),
            }
        }))
    }

    /// For one plain patch, which is rejected wherever plain cargo would reject it.
    pub async fn build_patch(
        port: &Port,
        request: BuildRequest,
    ) -> Result<Result<Binaries, Rejection>> {
        let built = Binaries::build(port, request).await?;
        Ok(built.and_then(|it| match it.build.overflows.is_empty() {
            true => Ok(it),
            false => Err(Rejection {
                errors: it.build.overflows.into_values().collect(),
                ..Rejection::default()
            }),
        }))
    }

    /// For sources that have been built before.
    pub async fn build_again(port: &Port, request: BuildRequest) -> Result<Binaries> {
        Binaries::build(port, request).await?.map_err(|rejection| {
            let report = rejection.report();
            Stop::Baseline(format!(
                "the project no longer builds with no fault:\n{report}"
            ))
            .into()
        })
    }

    /// All tests but the doctests.
    pub async fn list(&self, port: &Port) -> Result<Vec<Listed>> {
        let mut lists = Vec::new();
        for (index, program) in self.build.programs.iter().enumerate() {
            let task = |reply| Task::List(self.request.dir, program.clone(), reply);
            lists.push(port.ask(Claim::Cell(index, Room::Usual, Vec::new()), task));
        }
        let lists = all(lists).await?;
        Ok(lists.into_iter().flat_map(|(tests, _)| tests).collect())
    }

    pub async fn doctests(&self, port: &Port) -> Result<&[Listed]> {
        Ok(&self.compiled(port).await?.listed)
    }

    /// Tells whether the compiler finished in time.
    pub async fn compile_doctests(&self, port: &Port) -> Result<bool> {
        let compile = || async {
            let task = |reply| Task::Doctests(self.request.clone(), reply);
            let (listed, _) = port.ask(Claim::Compiler, task).await?;
            anyhow::Ok(listed.map(|listed| {
                let entry = |it: &Listed| Some((it.test.key(), it.launch.clone()?));
                let by_key = listed.iter().filter_map(entry).collect();
                Doctests { listed, by_key }
            }))
        };
        Ok(self.doctests.get_or_try_init(compile).await?.is_some())
    }

    /// `None` for a test that this build does not have.
    pub async fn launch(&self, port: &Port, test: &SuiteTest) -> Result<Option<Launch>> {
        if test.test.is_doctest() {
            let doctests = self.compiled(port).await?;
            return Ok(doctests.by_key.get(&test.test.key()).cloned());
        }
        let program = self.faster.get(&test.id).or(self.program_of(test));
        Ok(test.start().zip(program).map(|(start, program)| {
            Launch::Run(Start {
                program: program.clone(),
                ..start.clone()
            })
        }))
    }

    pub fn program_of(&self, SuiteTest { test, .. }: &SuiteTest) -> Option<&Arc<Program>> {
        self.build.programs.iter().find(|it| {
            (&it.target, &it.package, &it.target_kind)
                == (&test.binary, &test.package, &test.target_kind)
        })
    }

    async fn compiled(&self, port: &Port) -> Result<&Doctests> {
        self.compile_doctests(port).await?;
        let compiled = self.doctests.get().and_then(Option::as_ref);
        compiled.ok_or_else(|| Stop::Baseline(ENDLESS_DOCTESTS.into()).into())
    }
}
