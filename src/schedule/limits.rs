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
    /// Confirms a stop for a generated fault.
    Long,
    /// Confirms a stop for a named fault, or for `verify`: steps do not count.
    Longest,
}

/// What a test takes with no fault.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usual {
    pub steps: u64,
    /// The most steps from one check to the next.
    pub stretch: u64,
    pub time: Duration,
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
        let time =
            |least_ms: u64, factor: u32| Duration::from_millis(least_ms) + usual.time * factor;
        match (patience, timeout) {
            (Patience::First, _) => Limits {
                steps: steps(MIN_STEPS, 20),
                // A long test that is stuck in one place need not run for twenty times its length.
                stretch: steps(MIN_STEPS, 4).max(usual.stretch.saturating_mul(20)),
                cpu: time(100, 10),
                idle: time(1000, 5),
            },
            (_, Some(_)) => Limits::of_baseline(timeout),
            (Patience::Long, None) => Limits {
                steps: steps(20_000_000, 200),
                stretch: steps(20_000_000, 40).max(usual.stretch.saturating_mul(200)),
                cpu: time(2000, 30),
                idle: time(5000, 10),
            },
            (Patience::Longest, None) => Limits {
                steps: u64::MAX,
                stretch: u64::MAX,
                cpu: time(5000, 50),
                idle: time(5000, 10),
            },
        }
    }
}
