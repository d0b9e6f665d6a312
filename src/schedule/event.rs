//! What a run tells the world as it goes.

use crate::model::Judgement;
use std::time::Duration;

pub enum Event {
    Entered(Phase),
    /// A build has finished one more of its units, which is named.
    Compiled(String),
    Planned {
        faults: usize,
        tests: usize,
    },
    /// What these faults are likely to cost, whatever was said of them before.
    Forecast(Vec<(usize, Cost)>),
    /// Comes once for every fault that gets a judgement, also for one that was known.
    Judged(usize, Judgement),
    /// A round of the search for tests has ended, with so many survivors told apart so far.
    Searched {
        found: usize,
        of: usize,
    },
    Notice(String),
    /// It is of use only at once, and is no part of the result.
    Advice(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Instrument,
    Build,
    Doctests,
    Baseline,
    Switch,
    Rebuild,
}

/// By the clock, with all jobs at work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub cells: Duration,
    /// `None` for a fault that is switched.
    pub build: Option<Duration>,
}

impl Cost {
    pub fn total(self) -> Duration {
        self.cells + self.build.unwrap_or_default()
    }
}
