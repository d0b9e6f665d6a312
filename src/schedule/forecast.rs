//! What each fault is likely to cost. That decides their order, and the estimate of the time left.

use super::event::{Cost, Event};
use super::judging::Judging;
use super::lock::unpoisoned;
use super::queue::Capacity;
use super::reach::Reach;
use super::rebuild::batches;
use super::suite_test::SuiteTest;
use std::time::Duration;

/// Starting a cell and reading its result, which no test's own time includes.
const CELL_OVERHEAD: Duration = Duration::from_micros(500);
/// Any fault that runs may hang, whatever its tests cost. Few do, but confirming it takes seconds.
const FAULT_OVERHEAD: Duration = Duration::from_millis(20);
/// In a first-kill run, about one fault in so many goes on past its first test.
const FAULTS_FOR_A_SURVIVOR: u32 = 4;
/// The cheapest faults go first until they make up one part in so many of the work.
const PARTS_OF_THE_WORK: u32 = 20;

/// A fault with the tests that it has yet to face, and what each will take.
pub struct Planned {
    pub fault: usize,
    pub cells: Vec<(u32, Duration)>,
    pub build: Option<Duration>,
}

impl Planned {
    pub fn switched(judging: &Judging, reach: &Reach, fault: usize) -> Planned {
        Planned::new(judging, fault, &[&reach.tests_to_run(fault)], None)
    }

    pub fn rebuilt(judging: &Judging, fault: usize) -> Planned {
        let [others, doctests] = &batches(judging);
        Planned::new(judging, fault, &[others, doctests], Some(judging.rebuild))
    }

    fn new(judging: &Judging, fault: usize, tests: &[&[u32]], build: Option<Duration>) -> Planned {
        let run = judging.fault_run(fault);
        let cell = |(place, test): (usize, u32)| {
            let time = time_of(&judging.tests[test as usize], judging.options.jobs);
            match place > 0 && run.stops_at_first_kill() {
                true => (test, time / FAULTS_FOR_A_SURVIVOR),
                false => (test, time),
            }
        };
        let cells = run.open_tests(tests).into_iter().enumerate().map(cell);
        Planned {
            fault,
            cells: cells.collect(),
            build,
        }
    }

    pub fn cost(&self) -> Cost {
        let overhead = self.cells.first().map(|_| FAULT_OVERHEAD);
        Cost {
            cells: self.cells.iter().map(|it| it.1).chain(overhead).sum(),
            build: self.build,
        }
    }
}

/// Tells the world of new costs, which take the place of any earlier ones of these faults.
pub fn announce(judging: &Judging, plans: impl Iterator<Item = Planned>) {
    let costs = plans.map(|it| (it.fault, it.cost()));
    judging.port.emit(Event::Forecast(costs.collect()));
}

/// What one cell of a test adds to the run.
fn time_of(test: &SuiteTest, jobs: usize) -> Duration {
    let (usual, isolation) = (test.settled().usual, test.isolation());
    let own = unpoisoned(&test.optimised_time).unwrap_or(usual.time);
    let (time, processors) = (own + CELL_OVERHEAD, jobs);
    match usual.spent {
        _ if isolation.leaves_traces() => time,
        // Such cells sleep side by side.
        Some(spent) if isolation.is_contained => {
            let workers = Capacity { processors, jobs }.workers();
            (time.saturating_sub(spent.idle) / jobs as u32).max(time / workers as u32)
        }
        _ => time / jobs as u32,
    }
}

/// Named faults stay first, for a budget. Then come the cheapest, which few tests reach and so often survive.
/// The rest go by id, which is a hash: whatever part is done is a fair sample for the estimate.
pub fn in_order(judging: &Judging, mut costs: Vec<(usize, Duration)>) -> Vec<usize> {
    let fault = |index: usize| judging.plan.faults[index];
    let mut room = costs.iter().map(|it| it.1).sum::<Duration>() / PARTS_OF_THE_WORK;
    costs.sort_by_key(|it| it.1);
    let fits = |it: &&(usize, Duration)| room.checked_sub(it.1).map(|left| room = left).is_some();
    let cheap = costs.iter().take_while(fits).count();
    costs[cheap..].sort_by_key(|it| &fault(it.0).id);
    costs.sort_by_key(|it| fault(it.0).claims.as_ref().map_or(usize::MAX, |_| it.0));
    costs.into_iter().map(|it| it.0).collect()
}
