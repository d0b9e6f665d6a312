//! Builds the same sources again with optimisation, when slow tests would otherwise take longer than that.

use super::plan::Plan;
use super::prepare::Prepared;
use crate::lab::baseline::Profile;
use crate::lab::bench::Setup;
use crate::lab::build::{DOC, Launch, Optimisation, Program};
use crate::lab::cells::{Limits, Usual};
use crate::lab::runtime::layout::NONE;
use crate::lab::workshop::Workshop;
use crate::model::Fault;
use anyhow::Result;
use std::time::Duration;

/// A quicker test is mostly the cost of its process, and keeps the user's own build.
const SLOW_TEST: Duration = Duration::from_millis(4);
/// Most cells are kills, which end early.
const CELLS_FOR_A_WHOLE_RUN: u32 = 3;
/// A test with slower steps than this spends its time outside the project's own functions.
const OWN_STEP: Duration = Duration::from_micros(1);
/// With slower steps yet it mostly waits, and gains nothing.
const BUSY_STEP: Duration = Duration::from_micros(20);

/// Optimisation can change the bits of a NaN, the sign of a zero and the depth of the stack.
pub fn may_be_optimised(fault: &Fault) -> bool {
    fault.claims.is_none()
        && std::iter::once(&fault.family)
            .chain(&fault.also_in)
            .all(|family| family != "nan-zero")
}

/// How to start each test, with slow ones in an optimised build; `None` if that would not pay.
/// `cells` says how many faults each test has to face.
pub fn optimised_launches(
    workshop: &mut Workshop,
    plan: &Plan,
    prepared: &Prepared,
    cells: &[u32],
) -> Result<Option<Vec<Option<Launch>>>> {
    let job = workshop.job;
    let loads: Vec<(&Profile, u32)> = (prepared.profiles.iter().zip(cells.iter().copied()))
        .filter(|&(profile, cells)| is_slow(profile) && cells > 0)
        .collect();
    // Most faults die at a quick test, long before a slow one has its turn.
    let share = job.options.jobs as u32 * if job.options.first_kill { 4 } else { 1 };
    let usual = loads.iter().map(|&(profile, cells)| (profile.usual, cells));
    let choice =
        choose(usual, share, workshop.cargo.time_spent).filter(|_| !workshop.cargo.is_optimised());
    let Some(extent) = choice else {
        return Ok(None);
    };
    let programs = loads
        .iter()
        .filter_map(|(profile, _)| match &profile.launch {
            Launch::Run { program, .. } => Some(Program::clone(program)),
            Launch::Settled(_) => None,
        });
    let optimisation = Optimisation {
        of_dependencies: extent == Extent::Everything,
        programs: programs.collect(),
    };
    let Some(build) = workshop.build_optimised(prepared.flavour, optimisation)? else {
        return Ok(None);
    };
    let bench = workshop.bench(plan, &prepared.sources, prepared.flavour)?;
    let candidates: Vec<_> = prepared
        .profiles
        .iter()
        .zip(build.launches(&prepared.profiles))
        .collect();
    let launches = bench
        .pool
        .each(&candidates, |worker, (profile, optimised)| {
            if let Some(launch) = optimised.as_ref().filter(|_| is_slow(profile)) {
                let setup = Setup::new(NONE, Limits::of_baseline(job.options.timeout));
                if bench.run(worker, profile, launch, setup)?.failure.is_none() {
                    return Ok(Some(launch.clone()));
                }
            }
            Ok(Some(profile.launch.clone()))
        })?;
    Ok(Some(launches))
}

fn is_slow(profile: &Profile) -> bool {
    profile.usual.time > SLOW_TEST && profile.test.target_kind != DOC
}

#[derive(Debug, PartialEq, Eq)]
enum Extent {
    Members,
    Everything,
}

/// `loads` has each slow test with its number of cells; `share` of these run in the time of one.
fn choose(
    loads: impl Iterator<Item = (Usual, u32)>,
    share: u32,
    first_build: Duration,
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
    if outside > own && outside > first_build * 2 + Duration::from_secs(10) {
        Some(Extent::Everything)
    } else {
        (own + outside / 2 > first_build / 2 + Duration::from_secs(2)).then_some(Extent::Members)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_pays_is_optimised() {
        for (steps, milliseconds, cells, expected) in [
            (4_000_000, 400, 20, None),
            (4_000_000, 400, 300, Some(Extent::Members)),
            (100_000, 1000, 90, Some(Extent::Members)),
            (100_000, 1000, 300, Some(Extent::Everything)),
            (10, 1000, 3000, None),
        ] {
            let usual = Usual {
                steps,
                stretch: steps,
                time: Duration::from_millis(milliseconds),
            };
            let chosen = choose([(usual, cells)].into_iter(), 2, Duration::from_secs(8));
            assert_eq!(chosen, expected, "{steps} steps, {cells} cells");
        }
    }
}
