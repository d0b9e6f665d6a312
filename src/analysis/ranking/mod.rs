//! Which tests matter.

mod greedy;
mod matrix;
mod overlap;
mod schedule;

use super::has_every_killer;
use crate::evidence::{Evidence, FaultEntry, Ranking, TestWorth};
use matrix::Kills;
use std::time::Duration;

/// Ranks the tests by the caught faults of this evidence. `None` after a first kill.
pub fn rank(evidence: &Evidence, budget: Option<Duration>) -> Option<Ranking> {
    if !has_every_killer(evidence) {
        return None;
    }
    let kills = Kills::of(evidence);
    let cost = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default();
    let costs = Vec::from_iter(evidence.tests.iter().map(|test| cost(test.seconds)));
    let budget = budget.unwrap_or(Duration::MAX);

    let (equal, subsumed_by) = overlap::find(&kills, &evidence.tests);
    let mut tests: Vec<TestWorth> = (kills.by_test.iter().zip(subsumed_by))
        .map(|(faults, subsumed_by)| TestWorth {
            kills: faults.len() as u32,
            sole_kills: Vec::new(),
            subsumed_by,
        })
        .collect();
    for (index, fault) in (0..).zip(&evidence.faults) {
        if let Some(test) = sole_killer(fault) {
            tests[test as usize].sole_kills.push(index);
        }
    }
    let order = greedy::order(&kills, &costs, budget);
    let cargo_order = (0..evidence.tests.len() as u32).collect();
    Some(Ranking {
        tests,
        equal,
        covering_set: greedy::covering_set(&kills),
        ranked: schedule::measure(order, &kills, &costs, budget),
        default: schedule::measure(cargo_order, &kills, &costs, budget),
    })
}

/// The test that alone is known to kill a fault.
pub fn sole_killer(fault: &FaultEntry) -> Option<u32> {
    let [killer] = fault.kills() else { return None };
    let known = fault.killers_complete == Some(true);
    (known && !fault.is_equivalent()).then_some(killer.test)
}

#[cfg(test)]
mod tests;
