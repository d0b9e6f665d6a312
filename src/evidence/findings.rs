//! What the matrix says about the tests, as stored in `evidence.json`.
//!
//! Numbers that name a fault or a test are indexes into `faults` and `tests`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Findings {
    /// The percentage of viable faults that are caught.
    pub score: Option<f64>,
    /// The percentage of viable faults that some test's own check catches.
    pub assertion_score: Option<f64>,
    /// In the order of `faults`, with likely noise last. Equivalent faults are not among them.
    pub survivors: Vec<Survivor>,
    /// `null` unless every fault met every test.
    pub tests_that_kill_nothing: Option<Vec<u32>>,
    /// Tests that hold no check and were seen to run none.
    pub tests_with_no_check: Vec<u32>,
    /// Tests that kill, but never by a check of their own. `null` unless every fault met every test.
    pub tests_that_only_panic: Option<Vec<u32>>,
    /// `null` if the run left faults out.
    pub unchecked_functions: Option<Vec<UncheckedFunction>>,
    /// It speaks of the faults in this document alone. `null` if any stopped at a first kill.
    pub ranking: Option<Ranking>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Survivor {
    pub fault: u32,
    pub why: Survival,
}

/// What was seen of a survivor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Survival {
    /// No test reaches it.
    Unreached,
    /// The tests of `reached_by` reach it, but the value never differs.
    NeverDiffers,
    /// The value differs in the tests of `differs_in`, and none of their checks notices.
    Unnoticed,
    /// The tests of `reached_by` reach it. Whether a value differs could not be seen.
    Reached,
    /// Every test passes. Which of them reach it could not be seen.
    Unobserved,
}

/// A function that tests run, and whose whole body can be replaced with nothing failing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct UncheckedFunction {
    pub file: String,
    pub function: String,
    /// The replacements that survive.
    pub faults: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ranking {
    /// One for each of `tests`.
    pub tests: Vec<TestWorth>,
    /// Groups of tests that kill the same faults, and at least one.
    pub equal: Vec<Vec<u32>>,
    /// A small set of tests that keeps every kill. It need not be the smallest.
    pub covering_set: Vec<u32>,
    /// The order that finds faults soonest for its cost.
    pub ranked: Schedule,
    /// Cargo's order.
    pub default: Schedule,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestWorth {
    pub kills: u32,
    /// The faults that no other test kills.
    pub sole_kills: Vec<u32>,
    /// The strongest test that kills all that this one does, and more; `null` if there is none
    /// or this one kills nothing.
    pub subsumed_by: Option<u32>,
}

/// An order of the whole suite, and how soon it finds the caught faults. With no caught fault
/// the measures are `null`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Schedule {
    pub order: Vec<u32>,
    /// How many tests run before the first that does not fit the budget.
    pub within_budget: u32,
    /// What those cost.
    pub seconds: f64,
    /// The share of caught faults that those find.
    pub recall: Option<f64>,
    /// Of the whole order, whatever the budget.
    pub apfd: Option<f64>,
    pub apfdc: Option<f64>,
    pub napfd: Option<f64>,
}

impl Schedule {
    /// The tests that fit the budget, in order.
    pub fn chosen(&self) -> &[u32] {
        &self.order[..self.within_budget as usize]
    }
}
