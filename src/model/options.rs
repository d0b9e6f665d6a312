//! How a run builds and runs tests.

use super::config::TestsConfig;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Seeds that tests get unless the user's environment sets them.
pub const SEEDS: [(&str, &str); 1] = [("PROPTEST_RNG_SEED", "1")];

#[derive(Clone, Debug)]
#[cfg_attr(test, derive(Default))]
pub struct RunOptions {
    pub locked: bool,
    pub offline: bool,
    pub tests: TestsConfig,
    /// The most cells that are alive at once.
    pub jobs: usize,
    /// Nothing is instrumented, and every fault is rebuilt.
    pub rebuild_only: bool,
    pub first_kill: bool,
    /// A filter or a diff left faults out, so the run says nothing about the suite as a whole.
    pub is_narrowed: bool,
    pub doctests: bool,
    /// How often each test runs with no fault, and each kill is seen.
    pub repeat: u32,
    /// Confirm every stop at a budget, as is always done for named faults.
    pub confirm_every_stop: bool,
    pub timeout: Option<Duration>,
    pub build_timeout: Option<Duration>,
    /// The variables that seed random tests.
    pub seeds: BTreeMap<String, String>,
    /// No fault is begun after this, and named faults are judged before all others.
    pub deadline: Option<Instant>,
}
