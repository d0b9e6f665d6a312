//! APFD, APFDc and NAPFD: how soon an order of tests finds the faults.

use super::Kills;
use crate::evidence::Schedule;
use std::time::Duration;

pub fn measure(order: Vec<u32>, matrix: &Kills, costs: &[Duration], budget: Duration) -> Schedule {
    let total: f64 = costs.iter().map(Duration::as_secs_f64).sum();
    let mut found = vec![false; matrix.by_fault.len()];
    let (mut whole, mut budgeted) = (Sums::default(), Sums::default());
    let mut spent = Duration::ZERO;
    for &test in &order {
        let cost = costs[test as usize];
        let faults = matrix.faults_of(test).iter();
        let new = faults.filter(|&&fault| !std::mem::replace(&mut found[fault as usize], true));
        let new = new.count() as f64;
        whole.tests += 1;
        whole.faults += new;
        whole.ranks += new * f64::from(whole.tests);
        whole.time_to_spare += new * (total - spent.as_secs_f64() - cost.as_secs_f64() / 2.0);
        spent = spent.saturating_add(cost);
        whole.seconds = spent.as_secs_f64();
        if spent <= budget {
            budgeted = whole;
        }
    }

    let (n, m) = (order.len() as f64, matrix.by_fault.len() as f64);
    let napfd = |sums: Sums| {
        let p = sums.faults / m;
        p - sums.ranks / (n * m) + p / (2.0 * n)
    };
    let defined = n * m > 0.0;
    Schedule {
        order,
        within_budget: budgeted.tests,
        seconds: budgeted.seconds,
        recall: defined.then(|| budgeted.faults / m),
        apfd: defined.then(|| napfd(whole)),
        apfdc: (defined && total > 0.0).then(|| budgeted.time_to_spare / (m * total)),
        napfd: defined.then(|| napfd(budgeted)),
    }
}

/// Sums over the first tests of an order, and over the faults that they find.
#[derive(Clone, Copy, Default)]
struct Sums {
    tests: u32,
    seconds: f64,
    faults: f64,
    /// Of each fault's first killer.
    ranks: f64,
    /// From the middle of each fault's first killer to the end of the suite.
    time_to_spare: f64,
}
