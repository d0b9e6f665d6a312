//! Whether the two engines say the same of a fault, and which faults to ask them about.

use crate::model::{Engine, Fault, Judgement, Outcome, Suite, Verdict};
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};

/// What one engine says of a fault. Tests go by their binary and stable name.
#[derive(Clone, Debug)]
pub struct Answer {
    pub engine: Engine,
    pub verdict: Verdict,
    pub killers: BTreeSet<String>,
    /// Unstable and undecided tests.
    unsure: BTreeSet<String>,
}

impl Answer {
    pub fn new(suite: &Suite, judgement: &Judgement) -> Answer {
        let (mut killers, mut unsure) = (BTreeSet::new(), BTreeSet::new());
        if let Outcome::Ran(trial) = &judgement.outcome {
            for (test, failure) in trial.failures() {
                let test = &suite.tests[test as usize];
                let name = format!("{}::{}", test.binary, test.stable_name);
                match failure.unstable || failure.unconfirmed {
                    true => unsure.insert(name),
                    false => killers.insert(name),
                };
            }
        }
        Answer {
            engine: judgement.engine,
            verdict: judgement.outcome.verdict(),
            killers,
            unsure,
        }
    }

    pub fn is_caught(&self) -> bool {
        self.verdict.is_caught()
    }

    /// A test that either engine is unsure of says nothing about the other.
    pub fn agrees_with(&self, other: &Answer) -> bool {
        let is_unsure = |test: &String| self.unsure.contains(test) || other.unsure.contains(test);
        let same_standing = self.verdict == other.verdict
            || (self.verdict.is_viable() && other.verdict.is_viable());
        let mut disputed = self.killers.symmetric_difference(&other.killers);
        same_standing && disputed.all(is_unsure)
    }
}

/// Takes a fault of each operator in turn. Ids are hashes, so their order is a fixed shuffle.
pub fn sample<'a>(faults: &[&'a Fault], size: usize) -> Vec<&'a Fault> {
    let mut taken: BTreeMap<&str, usize> = BTreeMap::new();
    let mut chosen = Vec::new();
    for &fault in faults.iter().sorted_by_key(|fault| &fault.id) {
        let turn = taken.entry(&fault.operator).or_default();
        *turn += 1;
        chosen.push((*turn, fault));
    }
    chosen.sort_by_key(|&(turn, _)| turn);
    let chosen = chosen.into_iter().take(size).map(|(_, fault)| fault);
    // Neighbours share most of an incremental build.
    chosen.sorted_by_key(|it| (&it.file, it.span)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(verdict: Verdict, killers: &[&str], unstable: &[&str]) -> Answer {
        let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
        Answer {
            engine: Engine::Switch,
            verdict,
            killers: names(killers),
            unsure: names(unstable),
        }
    }

    #[test]
    fn answers_differ_in_viability_or_in_a_stable_killer() {
        let killed = answer(Verdict::Killed, &["a", "b"], &[]);
        assert!(killed.agrees_with(&answer(Verdict::Timeout, &["a", "b"], &[])));
        assert!(killed.agrees_with(&answer(Verdict::Killed, &["a"], &["b"])));
        assert!(!killed.agrees_with(&answer(Verdict::Killed, &["a"], &[])));
        let survived = answer(Verdict::Survived, &[], &[]);
        assert!(survived.agrees_with(&answer(Verdict::Unreached, &[], &[])));
        assert!(!survived.agrees_with(&answer(Verdict::Unviable, &[], &[])));
    }
}
