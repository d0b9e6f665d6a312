//! Why each survivor survived, and the functions that nothing checks.

use super::has_whole_families;
use crate::evidence::{Evidence, FaultEntry, Survival, Survivor, UncheckedFunction};
use std::collections::BTreeMap;

pub(super) fn explain(evidence: &Evidence) -> Vec<Survivor> {
    let faults = (0..).zip(&evidence.faults);
    let mut survivors: Vec<Survivor> = faults
        .filter(|(_, entry)| !entry.is_equivalent())
        .filter_map(|(fault, entry)| survival(entry).map(|why| Survivor { fault, why }))
        .collect();
    survivors.sort_by_key(|survivor| evidence.faults[survivor.fault as usize].noise.is_some());
    survivors
}

/// What was seen of a fault, if it survived.
pub fn survival(fault: &FaultEntry) -> Option<Survival> {
    let why = match (fault.reached_by.as_deref(), fault.differs_in.as_deref()) {
        (None, _) => Survival::Unobserved,
        (Some([]), _) => Survival::Unreached,
        (Some(_), None) => Survival::Reached,
        (Some(_), Some([])) => Survival::NeverDiffers,
        (Some(_), Some(_)) => Survival::Unnoticed,
    };
    fault.verdict.is_survivor().then_some(why)
}

pub(super) fn unchecked_functions(evidence: &Evidence) -> Option<Vec<UncheckedFunction>> {
    if !has_whole_families(evidence) {
        return None;
    }
    let mut bodies = BTreeMap::<_, Vec<u32>>::new();
    for (index, fault) in (0..).zip(&evidence.faults) {
        if let Some(function) = &fault.function
            && fault.whole_body
            && fault.verdict.is_viable()
            && !fault.is_equivalent()
        {
            // The hash tells apart functions that share a name.
            let key = (&fault.file, function, &fault.function_hash);
            bodies.entry(key).or_default().push(index);
        }
    }
    let runs_and_survives = |&fault: &u32| {
        let why = survival(&evidence.faults[fault as usize]);
        why.is_some_and(|why| !matches!(why, Survival::Unreached | Survival::Unobserved))
    };
    let is_survivor = |&fault: &u32| evidence.faults[fault as usize].verdict.is_survivor();
    let unchecked = bodies
        .into_iter()
        .filter(|(_, faults)| faults.iter().all(is_survivor))
        .filter(|(_, faults)| faults.iter().any(runs_and_survives))
        .map(|((file, function, _), faults)| UncheckedFunction {
            file: file.clone(),
            function: function.clone(),
            faults,
        });
    Some(unchecked.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::{evidence, fault};
    use crate::model::Verdict;

    #[test]
    fn survivors_say_what_was_seen_and_noise_comes_last() {
        let faults = [
            fault("noise").with(|it| it.noise = Some("`Debug` output".into())),
            fault("unreached").with_verdict(Verdict::Unreached),
            fault("same value").with(|it| it.differs_in = Some(vec![])),
            fault("other value").with(|it| it.differs_in = Some(vec![0])),
            fault("rebuilt").with(|it| it.reached_by = None),
            fault("killed").killed_by(&[0]),
            fault("equivalent").named(|it| it.equivalent = Some("why".into())),
        ];
        let survivors = explain(&evidence(&["t"], faults));
        let expected = [
            (1, Survival::Unreached),
            (2, Survival::NeverDiffers),
            (3, Survival::Unnoticed),
            (4, Survival::Unobserved),
            (0, Survival::Reached),
        ];
        assert_eq!(
            survivors,
            expected.map(|(fault, why)| Survivor { fault, why })
        );
    }

    #[test]
    fn a_function_is_unchecked_if_it_runs_and_no_replacement_is_caught() {
        let body = |function: &str| {
            fault(function).with(|it| (it.function, it.whole_body) = (Some(function.into()), true))
        };
        let faults = [
            body("unchecked"),
            body("unchecked").with_verdict(Verdict::Unviable),
            body("half checked"),
            body("half checked").killed_by(&[0]),
            body("never run").with_verdict(Verdict::Unreached),
            body("rebuilt").with(|it| it.reached_by = None),
            fault("an operator"),
        ];
        let mut evidence = evidence(&["t"], faults);
        let expected = UncheckedFunction {
            file: "src/lib.rs".into(),
            function: "unchecked".into(),
            faults: vec![0],
        };
        assert_eq!(unchecked_functions(&evidence), Some(vec![expected]));
        evidence.scope.shard = "0/2".parse().ok();
        assert_eq!(unchecked_functions(&evidence), None);
    }
}
