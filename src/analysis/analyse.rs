//! Fills in all that follows from the matrix.

use super::{Tally, assertions, judge_branches, rank, survivors, weak_tests};
use crate::evidence::{Evidence, Findings};

/// Sets each assertion's status and faults, and the findings. What they held before is ignored.
pub fn analyse(evidence: &mut Evidence) {
    assertions::judge(evidence);
    judge_branches(&mut evidence.branches, &evidence.faults, &evidence.scope);
    let tally = Tally::of(&evidence.faults);

    evidence.findings = Findings {
        score: tally.score(),
        assertion_score: tally.assertion_score(),
        survivors: survivors::explain(evidence),
        unchecked_functions: survivors::unchecked_functions(evidence),
        ranking: rank(evidence, None),
        ..weak_tests::find(evidence)
    };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::{evidence, fault};
    use crate::evidence::{AssertionStatus, FaultEntry};
    use crate::model::CheckKind;

    #[test]
    fn analysing_again_forgets_the_earlier_analysis() {
        let fires = |fault: &mut FaultEntry| fault.killers.as_mut().unwrap()[0].assertion = Some(0);
        let mut fresh = evidence(&["t"], [fault("f").killed_by(&[0]).with(fires), fault("g")]);
        fresh.add_check(CheckKind::Assert, "assert!(a)", &[0]);
        let mut again = fresh.clone();
        analyse(&mut again);
        assert_eq!(again.assertions[0].status, Some(AssertionStatus::Fires));

        for evidence in [&mut fresh, &mut again] {
            evidence.faults.remove(0);
            analyse(evidence);
        }
        assert_eq!(again, fresh);
    }
}
