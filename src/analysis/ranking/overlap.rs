//! Tests whose kills are the same as another's, or lie within them.

use super::Kills;
use crate::evidence::TestEntry;
use std::cmp::Reverse;
use std::collections::HashMap;

/// The groups of equal tests, and for each test the one that subsumes it.
pub fn find(matrix: &Kills, tests: &[TestEntry]) -> (Vec<Vec<u32>>, Vec<Option<u32>>) {
    // Ties go by name, since doctests change places in cargo's order when their lines move.
    let mut strongest_first = Vec::from_iter(0..tests.len() as u32);
    strongest_first.sort_by_cached_key(|&test| {
        let kills = matrix.faults_of(test).len();
        (Reverse(kills), tests[test as usize].key())
    });
    let mut place = vec![0; tests.len()];
    let mut group_of = HashMap::new();
    let mut groups: Vec<Vec<u32>> = Vec::new();
    for (rank, &test) in strongest_first.iter().enumerate() {
        place[test as usize] = rank;
        if !matrix.faults_of(test).is_empty() {
            let group = *group_of.entry(matrix.faults_of(test)).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[group].push(test);
        }
    }

    let mut subsumed_by = vec![None; tests.len()];
    // The strongest test that subsumes another is itself subsumed by none, so only those are tried.
    let mut is_unsubsumed = vec![false; tests.len()];
    for group in &groups {
        let faults = matrix.faults_of(group[0]);
        let killers = faults.iter().map(|&fault| matrix.killers_of(fault));
        let of_rarest_fault = killers.min_by_key(|it| it.len()).unwrap_or_default();
        let mut candidates = of_rarest_fault.to_vec();
        candidates.retain(|&other| is_unsubsumed[other as usize]);
        candidates.sort_unstable_by_key(|&other| place[other as usize]);
        let stronger = candidates.into_iter().find(|&other| {
            let theirs = matrix.faults_of(other);
            faults.iter().all(|it| theirs.binary_search(it).is_ok())
        });
        is_unsubsumed[group[0] as usize] = stronger.is_none();
        for &test in group {
            subsumed_by[test as usize] = stronger;
        }
    }
    groups.retain(|group| group.len() > 1);
    (groups, subsumed_by)
}
