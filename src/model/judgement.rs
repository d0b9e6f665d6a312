//! What was seen when a fault was run.

use super::{Bits, Sighting};
use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    Switch,
    Rebuild,
}

/// Why a test failed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// A check of the test's own failed.
    Assertion,
    /// The code under test panicked, its own `assert!` included.
    Panic,
    Crash,
    Hang,
    Memory,
    /// A doctest stopped compiling, or a `compile_fail` test started to.
    Build,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Killed,
    /// Every killer hangs. It counts as caught.
    Timeout,
    #[default]
    Survived,
    /// A survivor that no test runs.
    Unreached,
    Unviable,
    /// Off under the current cfg.
    NotCompiled,
    Excluded,
    /// Only unstable tests stand against it. It does not count as caught.
    Flaky,
}

impl Cause {
    /// A test that never stops may end in any of these ways, depending on which limit it meets first.
    pub fn is_runaway(self) -> bool {
        matches!(self, Cause::Hang | Cause::Crash | Cause::Memory)
    }
}

impl Verdict {
    pub fn is_caught(self) -> bool {
        matches!(self, Verdict::Killed | Verdict::Timeout)
    }

    pub fn is_survivor(self) -> bool {
        matches!(self, Verdict::Survived | Verdict::Unreached)
    }

    /// It is viable, and no test can be trusted to catch it.
    pub fn is_missed(self) -> bool {
        self.is_viable() && !self.is_caught()
    }

    /// Whether it is in the denominator of a score.
    pub fn is_viable(self) -> bool {
        self.is_caught() || self.is_survivor() || self == Verdict::Flaky
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Verdict::Killed => "killed",
            Verdict::Timeout => "timeout",
            Verdict::Survived => "survived",
            Verdict::Unreached => "unreached",
            Verdict::Unviable => "unviable",
            Verdict::NotCompiled => "not-compiled",
            Verdict::Excluded => "excluded",
            Verdict::Flaky => "flaky",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    pub engine: Engine,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The compiler's first complaint.
    Unviable(String),
    NotCompiled,
    Ran(Trial),
}

/// One row of the kill matrix. Tests are indexes into the suite.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial {
    pub reached_by: Option<Vec<u32>>,
    /// Those of `reached_by` in which the fault changes a value, where that could be seen for all.
    pub differs_in: Option<Vec<u32>>,
    /// Only a survivor has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sighting: Option<Sighting>,
    /// Sorted by test. A test with no cell provably runs as it does with no fault.
    pub cells: Vec<Cell>,
    /// False if it stopped at a first kill with tests left to run.
    pub complete: bool,
}

/// One test run against one fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    pub test: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Box<Failure>>,
    /// Functions that it entered beyond those that the test enters with no fault.
    pub more_functions: Option<Vec<u32>>,
    /// Those of the test's usual functions that have no part in this result, by their places in its list.
    #[serde(default, skip_serializing_if = "Bits::is_empty")]
    pub missed: Bits,
    /// For a pass, whether it entered just the functions that the test always enters with no fault.
    #[serde(default, rename = "same", skip_serializing_if = "Option::is_none")]
    pub enters_the_same: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub cause: Cause,
    /// The file and line in the user's own source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<(Utf8PathBuf, u32)>,
    /// If that is a doctest's opening fence, how many lines below it the check stands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub below_fence: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The check that failed, as an index into the run's checks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<u32>,
    /// The checks that fail as well once earlier failures are muted, if that was looked at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub also_fails: Option<Vec<u32>>,
    /// It was stopped at its first budget, and not tried with the far larger one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unconfirmed: bool,
    /// It did not fail every time, or failed with no fault too. It is no kill.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unstable: bool,
}

impl Judgement {
    /// There are none unless the fault was run.
    pub fn cells(&self) -> &[Cell] {
        match &self.outcome {
            Outcome::Ran(trial) => &trial.cells,
            Outcome::Unviable(_) | Outcome::NotCompiled => &[],
        }
    }
}

impl Failure {
    pub fn new(cause: Cause, message: Option<&str>) -> Failure {
        const LONGEST_MESSAGE: usize = 300;
        Failure {
            cause,
            at: None,
            below_fence: None,
            message: message.map(|it| it.trim().chars().take(LONGEST_MESSAGE).collect()),
            check: None,
            also_fails: None,
            unconfirmed: false,
            unstable: false,
        }
    }
}

impl Cell {
    /// Whether these cells, sorted by test, leave no need to run a test. A stop that is not confirmed may not stand alone.
    pub fn is_settled_in(cells: &[Cell], test: u32) -> bool {
        let found = cells.binary_search_by_key(&test, |cell| cell.test);
        found.is_ok_and(|index| {
            !cells[index].is_unconfirmed() || cells.iter().any(Cell::is_sure_kill)
        })
    }

    pub fn is_sure_kill(&self) -> bool {
        self.is_kill() && !self.is_unconfirmed()
    }

    fn is_unconfirmed(&self) -> bool {
        self.failure.as_ref().is_some_and(|it| it.unconfirmed)
    }

    pub fn is_unstable(&self) -> bool {
        self.failure.as_ref().is_some_and(|it| it.unstable)
    }

    /// Unlike [`Trial::kills`], this counts a stop that is not confirmed.
    pub fn is_kill(&self) -> bool {
        self.failure
            .as_ref()
            .is_some_and(|failure| !failure.unstable)
    }
}

impl Trial {
    pub fn kills(&self) -> impl Iterator<Item = (u32, &Failure)> {
        self.failures()
            .filter(|(_, failure)| !failure.unstable && !failure.unconfirmed)
    }

    /// The tests that were stopped at a first limit, and may have been merely slow.
    pub fn undecided(&self) -> impl Iterator<Item = u32> {
        let stops = self.cells.iter().filter(|cell| cell.is_unconfirmed());
        stops.filter(|cell| cell.is_kill()).map(|cell| cell.test)
    }

    pub fn failures(&self) -> impl Iterator<Item = (u32, &Failure)> {
        self.cells
            .iter()
            .filter_map(|cell| Some((cell.test, cell.failure.as_deref()?)))
    }
}

impl Outcome {
    pub fn verdict(&self) -> Verdict {
        match self {
            Outcome::Unviable(_) => Verdict::Unviable,
            Outcome::NotCompiled => Verdict::NotCompiled,
            Outcome::Ran(trial) => {
                if trial.kills().any(|(_, kill)| kill.cause != Cause::Hang) {
                    Verdict::Killed
                } else if trial.kills().next().is_some() {
                    Verdict::Timeout
                } else if trial.failures().next().is_some() {
                    Verdict::Flaky
                } else if trial.reached_by.as_ref().is_some_and(Vec::is_empty) {
                    Verdict::Unreached
                } else {
                    Verdict::Survived
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A test that fails with a cause, stably or not.
    fn fails(cause: Cause, unstable: bool) -> Cell {
        let failure = Failure {
            unstable,
            ..Failure::new(cause, None)
        };
        Cell {
            failure: Some(Box::new(failure)),
            ..passes()
        }
    }

    fn passes() -> Cell {
        Cell {
            test: 0,
            failure: None,
            more_functions: None,
            missed: Bits::default(),
            enters_the_same: None,
        }
    }

    #[test]
    fn a_stop_that_would_stand_alone_must_be_run_again() {
        let mut stop = fails(Cause::Hang, false);
        stop.failure.as_mut().unwrap().unconfirmed = true;
        let kill = Cell {
            test: 1,
            ..fails(Cause::Panic, false)
        };
        let cells = [stop, kill];
        assert!(Cell::is_settled_in(&cells, 0));
        assert!(!Cell::is_settled_in(&cells[..1], 0) && !Cell::is_settled_in(&cells, 2));
    }

    #[test]
    fn a_verdict_says_only_what_was_seen() {
        use Verdict::*;
        let (hangs, panics) = (fails(Cause::Hang, false), fails(Cause::Panic, false));
        let wavers = fails(Cause::Assertion, true);
        for (reached_by, cells, kills, verdict) in [
            (Some(vec![0]), vec![hangs.clone(), panics], 2, Killed),
            (Some(vec![0]), vec![hangs, wavers.clone()], 1, Timeout),
            (Some(vec![0]), vec![passes(), wavers], 0, Flaky),
            (Some(vec![0]), vec![passes()], 0, Survived),
            (None, vec![passes()], 0, Survived),
            (Some(Vec::new()), Vec::new(), 0, Unreached),
        ] {
            assert_eq!(cells.iter().filter(|cell| cell.is_kill()).count(), kills);
            let trial = Trial {
                reached_by,
                cells,
                ..Trial::default()
            };
            assert_eq!(Outcome::Ran(trial).verdict(), verdict);
        }
    }
}
