//! How long a run has left: the planned cost of its open faults, corrected by how the judged ones turned out.

use crate::schedule::Cost;
use std::collections::HashMap;
use std::time::Duration;

/// The plan weighs as much as a sample of this share of the work, so a few odd faults cannot sway it.
const WEIGHT_OF_THE_PLAN: f64 = 0.02;
/// Where faults are few, it still weighs as much as so many of them.
const LEAST_WEIGHT_IN_FAULTS: f64 = 2.0;
/// A sample that is shorter than a few hangs may hold none by chance.
const LEAST_WEIGHT_IN_SECONDS: f64 = 8.0;

#[derive(Default)]
pub struct Estimate {
    open: HashMap<usize, Cost>,
    /// Switched faults and rebuilt ones, whose plans err in different ways.
    engines: [Work; 2],
    has_rebuilt: bool,
}

/// In seconds.
#[derive(Clone, Copy, Default)]
struct Work {
    planned: f64,
    open_faults: f64,
    /// What was planned for the faults that are judged, and what they took.
    done: f64,
    spent: f64,
}

impl Estimate {
    pub fn plan(&mut self, costs: &[(usize, Cost)]) {
        for &(fault, cost) in costs {
            self.close(fault);
            self.open.insert(fault, cost);
            self.work(cost).planned += cost.total().as_secs_f64();
            self.work(cost).open_faults += 1.0;
        }
    }

    /// `took` is the time since the last verdict.
    pub fn judged(&mut self, fault: usize, took: Duration) {
        if let Some(cost) = self.close(fault) {
            tracing::trace!(?cost, ?took, "a verdict has come");
            // The first rebuild also sets up the folders and their caches, which no later one does.
            if cost.build.is_some() && !std::mem::replace(&mut self.has_rebuilt, true) {
                return;
            }
            let work = self.work(cost);
            work.done += cost.total().as_secs_f64();
            work.spent += took.as_secs_f64();
        }
    }

    /// For when the tests have been built anew, and run at another speed.
    pub fn forget_pace(&mut self) {
        (self.engines[0].done, self.engines[0].spent) = (0.0, 0.0);
    }

    pub fn rebuilds_left(&self) -> usize {
        self.open.values().filter(|it| it.build.is_some()).count()
    }

    pub fn time_left(&self) -> Duration {
        let left = |work: &Work| {
            let plan = (work.planned + work.done) * WEIGHT_OF_THE_PLAN;
            let plan = plan.max(work.planned / work.open_faults * LEAST_WEIGHT_IN_FAULTS);
            let plan = plan.max(LEAST_WEIGHT_IN_SECONDS);
            work.planned * (work.spent + plan) / (work.done + plan)
        };
        let engines = self
            .engines
            .iter()
            .filter(|it| it.planned > 0.0 && it.open_faults > 0.0);
        Duration::from_secs_f64(engines.map(left).fold(0.0, |all, it| all + it))
    }

    fn close(&mut self, fault: usize) -> Option<Cost> {
        let cost = self.open.remove(&fault)?;
        self.work(cost).planned -= cost.total().as_secs_f64();
        self.work(cost).open_faults -= 1.0;
        Some(cost)
    }

    fn work(&mut self, cost: Cost) -> &mut Work {
        &mut self.engines[usize::from(cost.build.is_some())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rebuilds_count_from_the_start_and_each_engine_has_its_own_pace() {
        let seconds = Duration::from_secs;
        let cost = |build: Option<u64>| Cost {
            cells: seconds(1),
            build: build.map(seconds),
        };
        let mut estimate = Estimate::default();
        estimate.plan(&Vec::from_iter((0..101).map(|it| (it, cost(None)))));
        estimate.plan(&[(100, cost(Some(999)))]);
        assert_eq!(estimate.time_left(), seconds(1100));
        (0..50).for_each(|fault| estimate.judged(fault, seconds(3)));
        assert_eq!(estimate.time_left().as_secs(), 1136);
        (50..100).for_each(|fault| estimate.judged(fault, seconds(3)));
        assert_eq!(estimate.time_left(), seconds(1000));
        assert_eq!(estimate.rebuilds_left(), 1);
    }

    #[test]
    fn the_first_rebuilds_do_not_set_the_pace_alone() {
        let cost = Cost {
            cells: Duration::ZERO,
            build: Some(Duration::from_secs(4)),
        };
        let mut estimate = Estimate::default();
        estimate.plan(&Vec::from_iter((0..11).map(|it| (it, cost))));
        estimate.judged(0, Duration::from_secs(30));
        assert_eq!(estimate.time_left().as_secs(), 40);
        estimate.judged(1, Duration::ZERO);
        assert_eq!(estimate.time_left().as_secs(), 24);
    }
}
