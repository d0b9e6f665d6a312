//! When a cell is taken never to finish. Every limit follows from the test's own run with no fault.

use serde::{Deserialize, Serialize};
use std::time::Duration;

/// No cell is stopped within this many steps, however short its test is.
pub const MIN_STEPS: u64 = 200_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub steps: u64,
    /// Steps from one check to the next.
    pub stretch: u64,
    pub cpu: Duration,
    /// Time in which no thread wants the processor. A busy machine does not add to it.
    pub idle: Duration,
}

/// How long to wait for a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// Ends most hangs within milliseconds. A stop here may be a test that is merely slowed.
    First,
    /// Confirms a stop for a generated fault. Steps only raise the suspicion, and do not count here.
    Long,
    /// Confirms a stop for a named fault, or for `verify`.
    Longest,
}

/// What a test takes with no fault.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usual {
    pub steps: u64,
    /// The most steps from one check to the next.
    pub stretch: u64,
    pub time: Duration,
    /// A baseline of an earlier release has none.
    #[serde(default)]
    pub spent: Option<Spent>,
}

/// A cell's time, in two parts to which a busy machine adds nothing.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Spent {
    pub cpu: Duration,
    pub idle: Duration,
}

impl Limits {
    /// A run with no fault has only the user's own limit, or a very long one.
    pub fn of_baseline(timeout: Option<Duration>) -> Limits {
        let time = timeout.unwrap_or(Duration::from_secs(3600));
        Limits {
            steps: u64::MAX,
            stretch: u64::MAX,
            cpu: time,
            idle: time,
        }
    }

    /// The user's `timeout` takes the place of both confirming limits.
    pub fn of_cell(patience: Patience, usual: Usual, timeout: Option<Duration>) -> Limits {
        let steps = |least: u64, factor: u64| least.max(usual.steps.saturating_mul(factor));
        let spent = usual.spent.map(|it| (it.cpu, it.idle));
        let (cpu, idle) = spent.unwrap_or((usual.time, usual.time));
        let (millis, unlimited) = (Duration::from_millis, Limits::of_baseline(timeout));
        match (patience, timeout) {
            (Patience::First, _) => Limits {
                steps: steps(MIN_STEPS, 20),
                // A long test that is stuck in one place need not run for twenty times its length.
                stretch: steps(MIN_STEPS, 4).max(usual.stretch.saturating_mul(20)),
                cpu: millis(100) + cpu * 10,
                idle: millis(1000) + (cpu + idle) * 5,
            },
            (_, Some(_)) => unlimited,
            (Patience::Long, None) => Limits {
                cpu: millis(3000) + cpu * 30,
                idle: millis(5000) + (cpu + idle) * 10,
                ..unlimited
            },
            (Patience::Longest, None) => Limits {
                cpu: millis(5000) + cpu * 50,
                idle: millis(5000) + (cpu + idle) * 10,
                ..unlimited
            },
        }
    }
}
