//! Whether each branch has a viable fault.

use crate::evidence::{BranchEntry, BranchStatus, FaultEntry, Scope};
use crate::model::Verdict;
use std::collections::HashMap;

pub fn judge_branches(branches: &mut [BranchEntry], faults: &[FaultEntry], scope: &Scope) {
    let verdicts: HashMap<&String, Verdict> =
        faults.iter().map(|it| (&it.id, it.verdict)).collect();
    for branch in branches.iter_mut().filter(|it| it.counts()) {
        let own = Vec::from_iter(branch.faults.iter().map(|id| verdicts.get(id).copied()));
        let has = |verdict| own.contains(&Some(verdict));
        branch.status = if own.iter().flatten().any(|it| it.is_viable()) {
            Some(BranchStatus::Mutated)
        } else if own.contains(&None) || !scope.other_families.is_empty() {
            None
        } else if has(Verdict::Excluded) {
            Some(BranchStatus::Excluded)
        } else if has(Verdict::NotCompiled) && branch.entered.is_none() {
            Some(BranchStatus::NotCompiled)
        } else {
            Some(BranchStatus::NoFaults)
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::{branch, fault};
    use BranchStatus::*;

    #[test]
    fn only_a_branch_whose_faults_were_all_judged_is_said_to_have_none() {
        let verdicts = [Verdict::Survived, Verdict::Unviable, Verdict::Excluded];
        let faults = verdicts.map(|it| fault(it.as_str()).with_verdict(it));
        let id = |index: usize| {
            faults
                .get(index)
                .map_or("left out".into(), |it| it.id.clone())
        };
        for (own, expected) in [
            (&[0, 1, 3][..], Some(Mutated)),
            (&[1], Some(NoFaults)),
            (&[], Some(NoFaults)),
            (&[1, 2], Some(Excluded)),
            (&[1, 3], None),
        ] {
            let mut branches = [branch(1, own.iter().map(|&it| id(it)).collect())];
            judge_branches(&mut branches, &faults, &Scope::default());
            assert_eq!(branches[0].status, expected, "{own:?}");
        }
    }
}
