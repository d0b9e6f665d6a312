//! Builds the same sources again with optimisation, when slow tests would otherwise take longer than that.

use super::plan::Plan;
use super::prepare::Prepared;
use crate::lab::baseline::Profile;
use crate::lab::bench::Setup;
use crate::lab::build::Launch;
use crate::lab::cells::Limits;
use crate::lab::runtime::layout::NONE;
use crate::lab::workshop::Workshop;
use crate::model::Fault;
use anyhow::Result;
use std::time::Duration;

/// A quicker test is mostly the cost of its process, and keeps the user's own build.
const SLOW_TEST: Duration = Duration::from_millis(4);
/// The tests' time must be this many times the build's, and this much more.
const PAYBACK: (u32, Duration) = (4, Duration::from_secs(20));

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
    let is_slow = |profile: &Profile| {
        profile.usual.time > SLOW_TEST && profile.test.target_kind != crate::lab::build::DOC
    };
    let slow = prepared
        .profiles
        .iter()
        .zip(cells)
        .filter(|(profile, _)| is_slow(profile));
    // A test that mostly waits takes few steps, and gains nothing.
    let busy_time = |profile: &Profile| {
        profile.usual.time.min(Duration::from_micros(
            profile.usual.steps.saturating_mul(20),
        ))
    };
    let work: Duration = slow
        .map(|(profile, &cells)| busy_time(profile) * cells)
        .sum();
    // Most faults die at a quick test, long before a slow one has its turn.
    let share = job.options.jobs as u32 * if job.options.first_kill { 4 } else { 1 };
    if work / share < workshop.cargo.time_spent * PAYBACK.0 + PAYBACK.1 {
        return Ok(None);
    }
    let Some(build) = workshop.build_optimised(prepared.flavour)? else {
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
