//! One build, ready to run tests against.

use super::Job;
use super::baseline::Profile;
use super::build::Launch;
use super::cells::{Limits, Pool, Ran, Reader, Request, Worker};
use crate::model::{Cause, Failure, Stop};
use crate::runtime::layout::NONE;
use anyhow::Result;

pub struct Bench<'a> {
    pub job: &'a Job<'a>,
    pub pool: Pool<'a>,
    pub reader: Reader<'a>,
}

/// How one test is to be run.
#[derive(Clone, Copy)]
pub struct Setup {
    /// The slot of the fault that is on.
    pub active: u32,
    pub mode: u32,
    pub limits: Limits,
    pub alone: bool,
}

pub struct Run {
    pub failure: Option<Failure>,
    /// `None` if compiling was the whole test.
    pub ran: Option<Ran>,
}

impl Setup {
    pub fn new(active: u32, limits: Limits) -> Setup {
        Setup {
            active,
            mode: 0,
            limits,
            alone: false,
        }
    }

    pub fn without_fault(self) -> Setup {
        Setup {
            active: NONE,
            ..self
        }
    }
}

impl Bench<'_> {
    pub fn run(
        &self,
        worker: &mut Worker,
        profile: &Profile,
        launch: &Launch,
        setup: Setup,
    ) -> Result<Run> {
        let (program, selector, must_fail) = match launch {
            Launch::Run {
                program,
                selector,
                must_fail,
            } => (program, selector, *must_fail),
            Launch::Unbuilt => {
                let name = &profile.test.name;
                return Err(Stop::Bug(format!("`{name}` is to run, but was not compiled")).into());
            }
            Launch::Settled(complaint) => {
                let first_line = complaint.as_ref().map(|complaint| complaint.lines().next());
                return Ok(Run {
                    failure: first_line.map(|line| Failure::new(Cause::Build, line)),
                    ran: None,
                });
            }
        };
        let Setup {
            active,
            mode,
            limits,
            alone,
        } = setup;
        let request = Request {
            program,
            selector,
            active,
            mode,
            limits,
            memory: profile.memory,
            system_temp: profile.system_temp,
        };
        let ran = if alone {
            self.pool.run_alone(worker, &request, &profile.habits)?
        } else {
            self.pool.run(worker, &request, &profile.habits)?
        };
        Ok(Run {
            failure: self
                .reader
                .failure(&profile.test, program, selector, must_fail, &ran),
            ran: Some(ran),
        })
    }
}

impl Run {
    pub fn marks(&self) -> &[(u32, u8)] {
        self.ran.as_ref().map_or(&[], |ran| &ran.marks)
    }
}
