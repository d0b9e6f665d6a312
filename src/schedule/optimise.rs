//! Builds the same sources again with optimisation, when slow tests would otherwise take longer than that.

use super::baseline::recheck;
use super::binaries::Binaries;
use super::build::{Optimisation, Rejection, Targets};
use super::cell::{Observation, Program, Setup};
use super::event::{Event, Phase};
use super::limits::{Limits, Usual};
use super::lock::unpoisoned;
use super::runner::Runner;
use super::scheduler::all;
use super::self_check::self_check;
use super::suite_test::SuiteTest;
use crate::instrument::Instrumentation;
use crate::model::Fault;
use crate::runtime::layout::NONE;
use anyhow::Result;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;
use tracing::info;

/// So much of a test may be the cost of its processes, which no optimisation saves.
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

/// A slow test, with the number of faults that it has to face and what it takes at best.
struct Load<'a> {
    test: &'a SuiteTest,
    cells: u32,
    usual: Usual,
}

/// Gives the optimised program of each slow test that passes in one. `cells` is by test.
pub async fn faster_programs(
    on: &Runner<'_>,
    plan: &Instrumentation<'_>,
    tests: &[SuiteTest],
    cells: &[u32],
    longest_build: Duration,
) -> Result<HashMap<usize, Arc<Program>>> {
    let (mut loads, mut quick, mut faster) = (Vec::new(), Vec::new(), HashMap::new());
    for (test, &cells) in tests.iter().zip(cells).filter(|it| *it.1 > 0) {
        let usual = test.baseline.usual;
        match usual.time > SLOW_TEST && !test.test.is_doctest() {
            true => loads.push(Load { test, cells, usual }),
            false => quick.push(test),
        }
    }
    // Most faults die at a quick test, long before a slow one has its turn.
    let share = on.options.jobs as u32 * if on.options.first_kill { 4 } else { 1 };
    let mut done = (on.binaries.build.facts.is_optimised).then_some(Optimisation::Everything);
    let next = |loads: &[Load], done| {
        let loads = loads.iter().map(|it| (it.usual, it.cells));
        choose(loads, share, longest_build, done)
    };
    while let Some(extent) = next(&loads, done) {
        done = Some(extent);
        let Some(binaries) = build(on, &loads, extent).await? else {
            continue;
        };
        let optimised = &Runner::new(&on.port, on.options, &binaries);
        if let Some(notice) = self_check(optimised, plan, tests).await? {
            // Whether there is such a build depends on the clock, so this stays out of the evidence.
            on.port
                .emit(Event::Advice(format!("in the optimised build, {notice}")));
        }
        let setup = Setup::new(NONE, Limits::of_baseline(on.options.timeout));
        let run = |test| async move {
            recheck(on, test).await?;
            optimised.run(test, setup).await
        };
        let runs = all(Vec::from_iter(loads.iter().map(|load| run(load.test)))).await?;
        let others = all(Vec::from_iter(quick.iter().map(|test| on.run(test, setup)))).await?;
        // Cargo has put the optimised binaries and examples in the place of those that any test starts.
        let is_harmed = |seen: &Observation| seen.failure.is_some() && !seen.uses_one_program;
        if runs.iter().chain(&others).any(is_harmed) {
            info!("gives up the optimised build, since a test that starts another program fails");
            Binaries::build_again(&on.port, on.binaries.request.clone()).await?;
            (loads.iter()).for_each(|it| *unpoisoned(&it.test.optimised_time) = None);
            return Ok(HashMap::new());
        }
        for (load, seen) in loads.iter_mut().zip(runs) {
            match binaries.program_of(load.test) {
                Some(program) if seen.failure.is_none() => {
                    load.usual.time = seen.took;
                    *unpoisoned(&load.test.optimised_time) = Some(seen.took);
                    faster.insert(load.test.id, program.clone());
                }
                _ => {
                    let name = &load.test.test.name;
                    info!("`{name}` fails optimised, and keeps its build");
                    faster.remove(&load.test.id);
                }
            }
        }
    }
    Ok(faster)
}

async fn build(
    on: &Runner<'_>,
    loads: &[Load<'_>],
    extent: Optimisation,
) -> Result<Option<Binaries>> {
    info!(?extent, "optimises for {} slow tests", loads.len());
    let program = |load: &Load| on.binaries.program_of(load.test).cloned();
    let mut request = on.binaries.request.clone();
    request.config.optimisation = Some(extent);
    request.config.targets = Targets::Only(loads.iter().filter_map(program).collect());
    on.port.enter(Phase::Build);
    let built = Binaries::build(&on.port, request).await?;
    on.port.enter(Phase::Switch);
    let give_up = |it: &Rejection| info!("gives up the optimised build: {}", it.summary());
    Ok(built.inspect_err(give_up).ok())
}

/// `loads` has each slow test with its number of cells; `share` of these run in the time of one.
fn choose(
    loads: impl Iterator<Item = (Usual, u32)>,
    share: u32,
    longest_build: Duration,
    done: Option<Optimisation>,
) -> Option<Optimisation> {
    let (mut own, mut outside) = (Duration::ZERO, Duration::ZERO);
    for (Usual { steps, time, .. }, cells) in loads {
        let steps = u32::try_from(steps).unwrap_or(u32::MAX);
        let busy = time.saturating_sub(SLOW_TEST).min(BUSY_STEP * steps);
        let work = busy * cells / CELLS_FOR_A_WHOLE_RUN / share;
        *(if time > OWN_STEP * steps {
            &mut outside
        } else {
            &mut own
        }) += work;
    }
    // An earlier run may have left the builds with little to do, hence the floors.
    let pays_for_all = |work: Duration| work > longest_build * 2 + Duration::from_secs(10);
    let pays_for_members = own + outside / 2 > longest_build / 2 + Duration::from_secs(2);
    match done {
        None if outside > own && pays_for_all(outside) => Some(Optimisation::Everything),
        None => pays_for_members.then_some(Optimisation::Members),
        // What the members' own code takes is as short now as it gets.
        Some(Optimisation::Members) => pays_for_all(outside).then_some(Optimisation::Everything),
        Some(Optimisation::Everything) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_pays_is_optimised() {
        use Optimisation::*;
        for (steps, milliseconds, cells, done, expected) in [
            (4_000_000, 400, 20, None, None),
            (4_000_000, 400, 300, None, Some(Members)),
            (4_000_000, 400, 3000, Some(Members), None),
            (100_000, 1000, 90, None, Some(Members)),
            (100_000, 1000, 300, None, Some(Everything)),
            (100_000, 1000, 300, Some(Members), Some(Everything)),
            (100_000, 1000, 300, Some(Everything), None),
            (10, 1000, 3000, None, None),
            (2_000, 6, 16_000, None, None),
        ] {
            let usual = Usual {
                spent: None,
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
