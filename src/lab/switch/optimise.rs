//! Builds the same sources again with optimisation, when slow tests would otherwise take longer than that.

use super::prepare::Prepared;
use crate::instrument::Plan;
use crate::lab::baseline::Profile;
use crate::lab::bench::Setup;
use crate::lab::build::{DOC, Launch, Optimisation, Program};
use crate::lab::cells::{Limits, Usual};
use crate::lab::workshop::Workshop;
use crate::model::Fault;
use crate::runtime::layout::NONE;
use anyhow::Result;
use std::time::Duration;

/// A quicker test is mostly the cost of its process, and keeps the user's own build.
const SLOW_TEST: Duration = Duration::from_millis(4);
/// Most cells are kills, which end early.
const CELLS_FOR_A_WHOLE_RUN: u32 = 3;
/// A test with slower steps than this spends its time outside the project's own functions.
const OWN_STEP: Duration = Duration::from_nanos(300);
/// With slower steps yet it mostly waits, and gains nothing.
const BUSY_STEP: Duration = Duration::from_micros(20);

/// Optimisation can change the bits of a NaN, the sign of a zero and the depth of the stack.
pub fn may_be_optimised(fault: &Fault) -> bool {
    fault.claims.is_none()
        && std::iter::once(&fault.family)
            .chain(&fault.also_in)
            .all(|family| family != "nan-zero")
}

pub struct SlowTests {
    loads: Vec<Load>,
    /// So many cells run in the time of one.
    share: u32,
    first_build: Duration,
    done: Option<Extent>,
}

impl SlowTests {
    /// `cells` says how many faults each test has to face.
    pub fn find(workshop: &Workshop, prepared: &Prepared, cells: &[u32]) -> SlowTests {
        let options = workshop.job.options;
        let loads = (prepared.profiles.iter().zip(cells).enumerate())
            .filter(|&(_, (profile, &cells))| is_slow(profile) && cells > 0)
            .map(|(test, (profile, &cells))| Load {
                test,
                cells,
                usual: profile.usual,
                launch: profile.launch.clone(),
            });
        SlowTests {
            loads: loads.collect(),
            // Most faults die at a quick test, long before a slow one has its turn.
            share: options.jobs as u32 * if options.first_kill { 4 } else { 1 },
            first_build: workshop.cargo.time_spent,
            done: workshop.cargo.is_optimised().then_some(Extent::Everything),
        }
    }

    pub fn are_worth_a_build(&self) -> bool {
        self.next_extent().is_some()
    }

    /// Gives each with the quickest way to start it.
    pub fn optimise(
        mut self,
        workshop: &mut Workshop,
        plan: &Plan,
        prepared: &Prepared,
    ) -> Result<Vec<(usize, Launch)>> {
        while let Some(extent) = self.next_extent() {
            optimise(workshop, plan, prepared, &mut self.loads, extent)?;
            self.done = Some(extent);
        }
        Ok(self
            .loads
            .into_iter()
            .map(|it| (it.test, it.launch))
            .collect())
    }

    fn next_extent(&self) -> Option<Extent> {
        let loads = self.loads.iter().map(|it| (it.usual, it.cells));
        choose(loads, self.share, self.first_build, self.done)
    }
}

/// A slow test, with the best way known to start it and what it takes that way.
#[derive(Clone)]
struct Load {
    test: usize,
    cells: u32,
    usual: Usual,
    launch: Launch,
}

/// Moves each test that still passes to a new build.
fn optimise(
    workshop: &mut Workshop,
    plan: &Plan,
    prepared: &Prepared,
    loads: &mut Vec<Load>,
    extent: Extent,
) -> Result<()> {
    let programs = loads.iter().filter_map(|load| match &load.launch {
        Launch::Run { program, .. } => Some(Program::clone(program)),
        Launch::Settled(_) | Launch::Unbuilt => None,
    });
    let optimisation = Optimisation {
        of_dependencies: extent == Extent::Everything,
        programs: programs.collect(),
    };
    let Some(build) = workshop.build_optimised(prepared.flavour, optimisation)? else {
        return Ok(());
    };
    let launches = build.launches(&prepared.profiles);
    let bench = workshop.bench(plan, &prepared.sources, prepared.flavour)?;
    let setup = Setup::new(NONE, Limits::of_baseline(workshop.job.options.timeout));
    *loads = bench.pool.each(loads, |worker, load| {
        let mut load = load.clone();
        if let Some(launch) = &launches[load.test] {
            let run = bench.run(worker, &prepared.profiles[load.test], launch, setup)?;
            if let (None, Some(ran)) = (run.failure, run.ran) {
                (load.launch, load.usual.time) = (launch.clone(), ran.took);
            }
        }
        Ok(load)
    })?;
    Ok(())
}

fn is_slow(profile: &Profile) -> bool {
    profile.usual.time > SLOW_TEST && profile.test.target_kind != DOC
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Extent {
    Members,
    Everything,
}

/// `loads` has each slow test with its number of cells; `share` of these run in the time of one.
fn choose(
    loads: impl Iterator<Item = (Usual, u32)>,
    share: u32,
    first_build: Duration,
    done: Option<Extent>,
) -> Option<Extent> {
    let (mut own, mut outside) = (Duration::ZERO, Duration::ZERO);
    for (Usual { steps, time, .. }, cells) in loads {
        let steps = u32::try_from(steps).unwrap_or(u32::MAX);
        let work = time.min(BUSY_STEP * steps) * cells / CELLS_FOR_A_WHOLE_RUN / share;
        *(if time > OWN_STEP * steps {
            &mut outside
        } else {
            &mut own
        }) += work;
    }
    // An earlier run may have left the first build with little to do, hence the floors.
    let pays_for_all = |work: Duration| work > first_build * 2 + Duration::from_secs(10);
    let pays_for_members = own + outside / 2 > first_build / 2 + Duration::from_secs(2);
    match done {
        None if outside > own && pays_for_all(outside) => Some(Extent::Everything),
        None => pays_for_members.then_some(Extent::Members),
        // What the members' own code takes is as short now as it gets.
        Some(Extent::Members) => pays_for_all(outside).then_some(Extent::Everything),
        Some(Extent::Everything) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_pays_is_optimised() {
        use Extent::*;
        for (steps, milliseconds, cells, done, expected) in [
            (4_000_000, 400, 20, None, None),
            (4_000_000, 400, 300, None, Some(Members)),
            (4_000_000, 400, 3000, Some(Members), None),
            (100_000, 1000, 90, None, Some(Members)),
            (100_000, 1000, 300, None, Some(Everything)),
            (100_000, 1000, 300, Some(Members), Some(Everything)),
            (100_000, 1000, 300, Some(Everything), None),
            (10, 1000, 3000, None, None),
        ] {
            let usual = Usual {
                steps,
                stretch: steps,
                time: Duration::from_millis(milliseconds),
            };
            let chosen = choose(
                [(usual, cells)].into_iter(),
                2,
                Duration::from_secs(8),
                done,
            );
            assert_eq!(chosen, expected, "{steps} steps, {cells} cells");
        }
    }
}
