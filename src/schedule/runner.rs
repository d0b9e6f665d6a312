//! Gets one observation of a test in which no other cell can have had a part.

use super::binaries::Binaries;
use super::cell::{CellRequest, End, Launch, Observation, Setup};
use super::isolation::Doubt;
use super::queue::{Claim, Company};
use super::scheduler::Port;
use super::suite_test::SuiteTest;
use super::task::Task;
use crate::model::{Cause, Edit, Failure, RunOptions};
use anyhow::Result;
use std::sync::Arc;
use tracing::debug;

#[derive(Clone)]
pub struct Runner<'a> {
    pub port: Port,
    pub options: &'a RunOptions,
    pub binaries: &'a Binaries,
    /// That of the fault being judged, with the slot under which a cell has the fault.
    patch: Option<(u32, Arc<[Edit]>)>,
    pub input: Option<Arc<str>>,
}

impl<'a> Runner<'a> {
    pub fn new(port: &Port, options: &'a RunOptions, binaries: &'a Binaries) -> Runner<'a> {
        Runner {
            port: port.clone(),
            options,
            binaries,
            patch: None,
            input: None,
        }
    }

    pub fn with_patch(&self, active: u32, edits: &[Edit]) -> Runner<'a> {
        Runner {
            patch: Some((active, edits.into())),
            ..self.clone()
        }
    }

    pub async fn run(&self, test: &SuiteTest, setup: Setup) -> Result<Observation> {
        let start = match self.binaries.launch(&self.port, test).await? {
            Some(Launch::Run(start)) => start,
            Some(Launch::Compiled(Some(complaint))) => {
                return Ok(Observation {
                    failure: Some(Failure::new(Cause::Build, complaint.lines().next())),
                    output: complaint,
                    ..Observation::default()
                });
            }
            Some(Launch::Compiled(None)) | None => return Ok(Observation::default()),
        };
        let before = test.isolation().clone();
        let patch = self.patch.as_ref().filter(|it| it.0 == setup.active);
        let mut request = CellRequest {
            patch: patch.map(|it| it.1.clone()).unwrap_or_default(),
            input: self.input.clone(),
            dir: self.binaries.request.dir,
            test: test.test.clone(),
            setup,
            needs: test.baseline.needs,
            resets: before.resets,
            start,
        };
        let mut doubt = None;
        let may_have_company = !(setup.alone || before.alone || request.start.program.is_serial);
        // After a crowd, less company is enough. Any other doubt is settled alone.
        while may_have_company && doubt.is_none_or(|it| it == Doubt::Crowd) {
            let task = |reply| Task::Cell(request.clone(), reply);
            let (mut seen, company) = self.port.ask(before.claim(test.id, doubt), task).await?;
            seen.had_company = company != Company::None;
            let mut isolation = test.isolation();
            // A test that failed only in a crowd stays out of crowds.
            isolation.is_contained &= doubt.is_none() || seen.end == End::Error;
            doubt = isolation.doubt(&setup, &seen, company);
            let Some(reason) = doubt else {
                return Ok(seen);
            };
            debug!(
                test = test.test.name,
                ?reason,
                "runs again with less company"
            );
        }
        request.setup.alone = true;
        // What it collided with may be a server that its own network lacks.
        request.needs.own_network &= doubt != Some(Doubt::Collision);
        let task = |reply| Task::Cell(request, reply);
        let (seen, _) = self.port.ask(Claim::Everything, task).await?;
        test.isolation().learn(&seen, doubt);
        Ok(seen)
    }
}
