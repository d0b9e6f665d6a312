//! Groups the faults that no test caught into gaps: those that one new test would probably close.

use crate::evidence::{BranchEntry, Evidence, FaultEntry};
use itertools::Itertools;
use std::cmp::Reverse;

/// Faults of one function that are no more lines apart than this belong to one piece of logic.
const NEAR_LINES: u32 = 3;

/// Each gap is in the order of its lines. The most urgent come first, and likely noise last.
pub fn gaps<'a>(
    evidence: &Evidence,
    mut faults: Vec<&'a FaultEntry>,
    is_new: impl Fn(&FaultEntry) -> bool,
) -> Vec<Vec<&'a FaultEntry>> {
    let rank = |it: &FaultEntry| (it.noise.is_some(), !is_new(it), it.claims.is_none());
    let kind = |it: &'a FaultEntry| (rank(it), &it.file, &it.function);
    faults.sort_by_key(|&it| (kind(it), it.line));
    let unentered = evidence.branches.iter().filter(|it| it.is_not_entered());
    let unentered = unentered.into_group_map_by(|it| &it.file);
    let belong_together = |&one: &&'a FaultEntry, &next: &&'a FaultEntry| {
        let holds_both = |it: &&BranchEntry| it.line <= one.line && next.line <= it.end_line;
        kind(one) == kind(next)
            && (next.line - one.line <= NEAR_LINES
                || unentered
                    .get(&one.file)
                    .into_iter()
                    .flatten()
                    .any(holds_both))
    };
    let mut gaps = Vec::from_iter(faults.chunk_by(belong_together).map(<[_]>::to_vec));
    // A survivor hides behind a passing test, while any coverage tool shows what is unreached.
    let reached = |gap: &[&FaultEntry]| gap.iter().filter(|it| !it.is_unreached()).count();
    gaps.sort_by_key(|gap| (rank(gap[0]), Reverse(gap.len() + reached(gap))));
    gaps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::{branch, evidence, fault};

    #[test]
    fn a_gap_is_a_run_of_lines_or_a_branch_that_no_test_enters() {
        let at = |line: u32| fault(&line.to_string()).with(|it| it.line = line);
        let noise = at(3).with(|it| it.noise = Some("why".into()));
        let mut evidence = evidence(&["t"], [1, 10, 13, 16, 30, 40, 50].map(at));
        evidence.faults.push(noise);
        evidence.branches = vec![BranchEntry {
            end_line: 41,
            entered: Some(false),
            ..branch(29, Vec::new())
        }];
        let found = gaps(&evidence, evidence.faults.iter().collect(), |it| {
            it.line == 50
        });
        let lines = |gap: &Vec<&FaultEntry>| Vec::from_iter(gap.iter().map(|it| it.line));
        assert_eq!(
            Vec::from_iter(found.iter().map(lines)),
            [&[50][..], &[10, 13, 16], &[30, 40], &[1], &[3]]
        );
    }
}
