//! What the lab is asked to do, and where its results go.

use super::process::check_interrupt;
use super::shared::Baseline;
use super::trial::Explained;
use crate::model::config::TestsConfig;
use crate::model::{Cell, Check, Engine, Fault, Judgement, Known, Outcome, Suite, Untouched};
use crate::project::{CargoOptions, Project};
use anyhow::Result;
use camino::Utf8PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub struct Job<'a> {
    pub project: &'a Project,
    /// They are taken up in this order.
    pub faults: &'a [&'a Fault],
    pub checks: &'a [Check],
    pub options: &'a Options,
    pub ledger: &'a dyn Ledger,
    pub on_event: &'a (dyn Fn(Event) + Sync),
}

#[derive(Clone, Debug)]
#[cfg_attr(test, derive(Default))]
pub struct Options {
    pub cargo: CargoOptions,
    pub tests: TestsConfig,
    pub jobs: usize,
    /// Nothing is instrumented, and every fault is rebuilt.
    pub rebuild_only: bool,
    pub first_kill: bool,
    pub doctests: bool,
    /// How often each test runs with no fault, and each kill is seen.
    pub repeat: u32,
    /// Confirm every stop at a budget, as is always done for named faults.
    pub confirm_every_stop: bool,
    pub timeout: Option<Duration>,
    pub build_timeout: Option<Duration>,
    /// The variables that seed random tests.
    pub seeds: std::collections::BTreeMap<String, String>,
    /// No fault is begun after this, and named faults are judged before all others.
    pub deadline: Option<Instant>,
    /// It stands in for the runs with no fault.
    pub baseline: Option<Arc<Baseline>>,
}

/// Holds the results: those that earlier runs left, and the new ones.
pub trait Ledger: Sync {
    /// Until `record_suite`, only an outcome with no cells can be known.
    fn known(&self, fault: &Fault) -> Known;
    fn record_suite(&self, suite: Suite) -> Result<()>;
    /// Called for every fault that gets a judgement, also for one that was known.
    fn record(&self, fault: &Fault, judgement: Judgement) -> Result<()>;
    /// A guess, for before `record_suite`, at whether a fault that is rebuilt will be judged again.
    fn may_need_a_build(&self, _: &Fault) -> bool {
        true
    }
    /// Whether anything new was recorded. A deadline waits for that, so that every run gets further.
    fn has_advanced(&self) -> bool {
        true
    }
    fn notes(&self) -> Option<Notes> {
        None
    }
    /// For before `record_suite`.
    fn untouched(&self) -> Untouched {
        Untouched::default()
    }
}

/// Files that the ledger keeps for the lab.
pub struct Notes {
    /// It is gone once anything outside the bodies of functions has changed.
    pub withdrawals: Utf8PathBuf,
    /// It is gone then too, and whenever a suite is recorded.
    pub baseline: Utf8PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Instrument,
    Build,
    Doctests,
    /// Waiting for rebuilds that began beside the first build.
    EarlyRebuilds,
    Baseline,
    Switch,
    Rebuild,
}

pub enum Event<'a> {
    Entered(Phase),
    /// How many faults each engine will take, and how many tests there are.
    Planned {
        switched: usize,
        rebuilt: usize,
        tests: usize,
    },
    Judged(&'a Judgement),
    Notice(String),
    /// It is of use only at once, and is no part of the result.
    Advice(String),
}

impl Job<'_> {
    pub(super) fn enter(&self, phase: Phase) {
        (self.on_event)(Event::Entered(phase));
    }

    pub(super) fn notice(&self, notice: String) {
        (self.on_event)(Event::Notice(notice));
    }

    pub(super) fn record(&self, fault: usize, engine: Engine, outcome: Outcome) -> Result<()> {
        let judgement = Judgement { engine, outcome };
        (self.on_event)(Event::Judged(&judgement));
        self.ledger.record(self.faults[fault], judgement)
    }

    pub(super) fn stops_at_first_kill(&self, fault: &Fault) -> bool {
        let options = self.options;
        options.first_kill || (options.tests.first_kill_for_generated && fault.claims.is_none())
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        let deadline = self.options.deadline;
        deadline.is_some_and(|deadline| Instant::now() > deadline) && self.ledger.has_advanced()
    }

    /// The cells that are known of a fault, unless all of it is known or time is up.
    pub(super) fn still_to_judge(
        &self,
        fault: usize,
        explained: &Explained,
    ) -> Result<Option<Vec<Cell>>> {
        check_interrupt()?;
        match self.ledger.known(self.faults[fault]) {
            Known::Whole(Judgement { engine, outcome }) => {
                if let Outcome::Ran(trial) = &outcome {
                    trial.kills().for_each(|(_, kill)| explained.note(kill));
                }
                self.record(fault, engine, outcome).map(|()| None)
            }
            Known::Cells(_) if self.is_out_of_time() => Ok(None),
            Known::Cells(cells) => Ok(Some(cells)),
        }
    }
}
