//! Chooses tests one at a time, each for the faults that it adds.

use super::Kills;
use itertools::Itertools;
use std::time::Duration;

/// A set from which no test can be dropped without losing a kill. Sorted.
pub fn covering_set(matrix: &Kills) -> Vec<u32> {
    let mut search = Search::new(matrix);
    // Sole killers are needed in any case, and may make other tests needless.
    for killers in &matrix.by_fault {
        if let &[test] = killers.as_slice()
            && search.gains[test as usize] > 0
        {
            search.take(test);
        }
    }
    while let Some(test) = search.best(|_| Some(1.0)) {
        search.take(test);
    }

    let mut chosen = search.taken;
    let mut killers_left = vec![0; matrix.by_fault.len()];
    for &fault in chosen.iter().flat_map(|&test| matrix.faults_of(test)) {
        killers_left[fault as usize] += 1;
    }
    chosen.reverse();
    chosen.retain(|&test| {
        let faults = matrix.faults_of(test);
        let needed = faults.iter().any(|&it| killers_left[it as usize] == 1);
        if !needed {
            faults.iter().for_each(|&it| killers_left[it as usize] -= 1);
        }
        needed
    });
    chosen.sort_unstable();
    chosen
}

/// Every test: by new faults for each second, those that fit the budget first, and then those
/// that add nothing, cheapest first.
pub fn order(matrix: &Kills, costs: &[Duration], budget: Duration) -> Vec<u32> {
    let price = |test: usize| costs[test].max(Duration::from_nanos(1)).as_secs_f64();
    let mut search = Search::new(matrix);
    let mut left = budget;
    while let Some(test) = search.best(|test| (costs[test] <= left).then(|| price(test))) {
        left -= costs[test as usize];
        search.take(test);
    }
    while let Some(test) = search.best(|test| Some(price(test))) {
        search.take(test);
    }

    let cheapest_first = (0..costs.len() as u32).sorted_by_key(|&test| costs[test as usize]);
    let all = search.taken.into_iter().chain(cheapest_first);
    all.unique().collect()
}

struct Search<'a> {
    matrix: &'a Kills,
    /// For each test, how many of its faults are still to be found.
    gains: Vec<usize>,
    found: Vec<bool>,
    taken: Vec<u32>,
}

impl<'a> Search<'a> {
    fn new(matrix: &'a Kills) -> Search<'a> {
        Search {
            matrix,
            gains: matrix.by_test.iter().map(Vec::len).collect(),
            found: vec![false; matrix.by_fault.len()],
            taken: Vec::new(),
        }
    }

    /// The first of the tests that gain most for their price. One with no price cannot be had.
    fn best(&self, price: impl Fn(usize) -> Option<f64>) -> Option<u32> {
        let useful = self.gains.iter().enumerate().filter(|(_, gain)| **gain > 0);
        let rates = useful.filter_map(|(test, &gain)| Some((test, gain as f64 / price(test)?)));
        let best = rates.min_by(|(_, a), (_, b)| b.total_cmp(a));
        best.map(|(test, _)| test as u32)
    }

    fn take(&mut self, test: u32) {
        self.taken.push(test);
        for &fault in self.matrix.faults_of(test) {
            if !std::mem::replace(&mut self.found[fault as usize], true) {
                for &killer in self.matrix.killers_of(fault) {
                    self.gains[killer as usize] -= 1;
                }
            }
        }
    }
}
