//! What both engines need to judge a fault, once the suite is known.

use super::binaries::Binaries;
use super::event::Event;
use super::fault_run::{ChecksSeenFailing, FaultRun};
use super::runner::Runner;
use super::scheduler::Port;
use super::suite_test::SuiteTest;
use crate::instrument::Instrumentation;
use crate::model::{Cell, Engine, Judgement, Outcome, RunOptions};
use crate::runtime::layout::NONE;
use std::time::Duration;

pub struct Judging<'a> {
    pub port: &'a Port,
    pub options: &'a RunOptions,
    pub plan: &'a Instrumentation<'a>,
    pub tests: &'a [SuiteTest],
    /// By fault, the cells of earlier runs that still hold.
    pub known: Vec<Vec<Cell>>,
    pub seen_failing: ChecksSeenFailing,
    /// What one fault's own build is likely to take.
    pub rebuild: Duration,
}

impl Judging<'_> {
    pub fn runner<'a>(&'a self, binaries: &'a Binaries) -> Runner<'a> {
        Runner::new(self.port, self.options, binaries)
    }

    /// As for a fault that is built in.
    pub fn fault_run(&self, fault: usize) -> FaultRun<'_> {
        FaultRun {
            id: fault,
            fault: self.plan.faults[fault],
            options: self.options,
            tests: self.tests,
            checks: self.plan.checks,
            seen_failing: &self.seen_failing,
            known: &self.known[fault],
            active: NONE,
            unseen: &[],
        }
    }

    pub fn record(&self, fault: usize, engine: Engine, mut outcome: Outcome) {
        // A test's marks do not show what the compiler ran for it.
        if let Outcome::Ran(trial) = &mut outcome
            && self.plan.is_in_macro(fault)
        {
            (trial.reached_by, trial.differs_in, trial.sighting) = (None, None, None);
        }
        self.port.advance();
        self.port
            .emit(Event::Judged(fault, Judgement { engine, outcome }));
    }
}
