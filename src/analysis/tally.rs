//! Counts by verdict, and the two scores.

use crate::evidence::FaultEntry;
use crate::model::Verdict;

/// Each fault is counted once. One declared equivalent counts under no verdict, and so in no score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub killed: usize,
    pub timeout: usize,
    pub survived: usize,
    pub unreached: usize,
    pub flaky: usize,
    pub unviable: usize,
    pub not_compiled: usize,
    pub excluded: usize,
    pub equivalent: usize,
    /// Those of `killed` that some test's own check catches.
    pub checked: usize,
    /// Those of `killed` that no check was seen to catch, with tests still left to run.
    pub maybe_checked: usize,
}

impl Tally {
    pub fn of<'a>(faults: impl IntoIterator<Item = &'a FaultEntry>) -> Tally {
        let mut tally = Tally::default();
        faults.into_iter().for_each(|fault| tally.add(fault));
        tally
    }

    pub fn add(&mut self, fault: &FaultEntry) {
        if fault.is_equivalent() {
            self.equivalent += 1;
            return;
        }
        *match fault.verdict {
            Verdict::Killed => &mut self.killed,
            Verdict::Timeout => &mut self.timeout,
            Verdict::Survived => &mut self.survived,
            Verdict::Unreached => &mut self.unreached,
            Verdict::Flaky => &mut self.flaky,
            Verdict::Unviable => &mut self.unviable,
            Verdict::NotCompiled => &mut self.not_compiled,
            Verdict::Excluded => &mut self.excluded,
        } += 1;
        if fault.verdict.is_caught() {
            if fault.is_caught_by_a_check() {
                self.checked += 1;
            } else if !fault.faced_every_test() {
                self.maybe_checked += 1;
            }
        }
    }

    pub fn caught(&self) -> usize {
        self.killed + self.timeout
    }

    pub fn survivors(&self) -> usize {
        self.survived + self.unreached
    }

    /// The denominator of both scores.
    pub fn viable(&self) -> usize {
        self.caught() + self.survivors() + self.flaky
    }

    pub fn total(&self) -> usize {
        self.viable() + self.unviable + self.not_compiled + self.excluded + self.equivalent
    }

    /// The percentage of viable faults that are caught; `None` if there are none.
    pub fn score(&self) -> Option<f64> {
        self.percentage(self.caught())
    }

    /// The percentage of viable faults that some test's own check catches. It is also `None` if a
    /// first kill hid whether one does.
    pub fn assertion_score(&self) -> Option<f64> {
        self.percentage(self.checked)
            .filter(|_| self.maybe_checked == 0)
    }

    fn percentage(&self, part: usize) -> Option<f64> {
        (self.viable() > 0).then(|| 100.0 * part as f64 / self.viable() as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::{fault, kill};
    use crate::model::Cause;

    fn scores(faults: &[FaultEntry]) -> (Option<f64>, Option<f64>) {
        let tally = Tally::of(faults);
        assert_eq!(tally.total(), faults.len());
        (tally.score(), tally.assertion_score())
    }

    #[test]
    fn scores_count_viable_faults_that_are_not_equivalent() {
        let faults = [
            fault("checked").killed_by(&[0]),
            fault("hangs").killer(kill(0, Cause::Hang)),
            fault("survives"),
            fault("flaky").with_verdict(Verdict::Flaky),
            fault("unviable").with_verdict(Verdict::Unviable),
            fault("same").named(|claims| claims.equivalent = Some("why".into())),
        ];
        assert_eq!(scores(&faults), (Some(50.0), Some(25.0)));
        assert_eq!(scores(&faults[4..]), (None, None));
    }

    #[test]
    fn a_first_kill_by_a_panic_leaves_the_assertion_score_unknown() {
        let first = |cause| {
            let killed = fault("f").killer(kill(0, cause));
            [killed.with(|fault| fault.killers_complete = Some(false))]
        };
        assert_eq!(scores(&first(Cause::Panic)), (Some(100.0), None));
        assert_eq!(scores(&first(Cause::Assertion)), (Some(100.0), Some(100.0)));
    }
}
