//! Runs each test with no fault: it must pass, and it tells what it reaches and what it needs.

use super::cell::{End, HarnessKind, Listed, Needs, Observation, Setup};
use super::limits::{Limits, Usual};
use super::runner::Runner;
use super::scheduler::all;
use super::suite_test::{Recheck, SuiteTest, TestBaseline};
use crate::instrument::Instrumentation;
use crate::model::Test;
use crate::runtime::layout::{NONE, OBSERVE};
use anyhow::{Result, ensure};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::{Arc, OnceLock};
use tracing::debug;

const MORE_MEMORY: u64 = 16 << 30;
/// After a failure, this many runs alone tell a flaky test from one that only needs to be alone.
const RETRIES: usize = 3;
/// A test whose reach varies runs until this many runs in a row have shown nothing new.
const CALM_RUNS: usize = 6;
const MAX_RUNS: usize = 24;
const MAX_STEPS_IN_ALL_RUNS: u64 = 10_000_000;

#[derive(Debug, thiserror::Error)]
#[error("`{}` no longer runs as its baseline says", .test.name)]
pub struct StaleBaseline {
    pub test: Arc<Test>,
    /// It has both passed and failed in this run, which further runs may not show again.
    pub is_flaky: bool,
}

/// Which tests get more than one run at once.
#[derive(Default)]
pub struct Thoroughness {
    /// The slots of the code near the faults. With `None`, all code is.
    pub near: Option<BTreeSet<u32>>,
    /// Even those near a fault wait until a verdict hangs on them.
    pub defers: bool,
}

impl Thoroughness {
    /// Whether another run of the test might reach a fault.
    fn is_near(&self, baseline: &TestBaseline) -> bool {
        let enters = |near: &BTreeSet<u32>| baseline.marks.iter().any(|it| near.contains(&it.0));
        !baseline.read_sources.is_empty() || self.near.as_ref().is_none_or(enters)
    }
}

/// Leaves out the tests whose baseline is cached. Like cargo, it starts no other program once a test has failed.
pub async fn measure_all(
    runner: &Runner<'_>,
    tests: Vec<SuiteTest>,
    thoroughness: &Thoroughness,
) -> Result<Vec<SuiteTest>> {
    let broken = &OnceLock::<Arc<Test>>::new();
    let measure = |port, _, mut test: SuiteTest| async move {
        let is_needed = |first: &Arc<Test>| program(first) == program(&test.test);
        if test.recheck.is_none() && broken.get().is_none_or(is_needed) {
            let runner = Runner::new(&port, runner.options, runner.binaries);
            measure(&runner, &mut test, thoroughness, None).await?;
        }
        if test.broken.is_some() {
            broken.get_or_init(|| test.test.clone());
        }
        Ok(test)
    };
    let lanes = runner.port.lanes_beside_sleepers(runner.options.jobs);
    let tests = runner.port.in_lanes(lanes, tests, measure).await?;
    // Of two tests that collide, only the one that lost is known.
    let may_share = tests.iter().any(|it| it.isolation().may_share);
    for test in &tests {
        test.isolation().may_share = may_share;
    }
    Ok(tests)
}

fn program(test: &Test) -> [&str; 3] {
    [&test.package, &test.target_kind, &test.binary]
}

/// A test that fails anyway would seem to kill every fault, so a cached or deferred baseline is
/// completed before the test's first cell. The runner's build must have no fault built in.
pub async fn recheck(runner: &Runner<'_>, test: &SuiteTest) -> Result<()> {
    let Some(Recheck { first_run, found }) = &test.recheck else {
        return Ok(());
    };
    let again = || async {
        let listed = Listed {
            test: (*test.test).clone(),
            is_ignored: false,
            launch: test.launch.clone(),
        };
        let mut fresh = SuiteTest::new(test.id, listed, &runner.options.tests);
        fresh.baseline.needs = test.baseline.needs;
        measure(
            runner,
            &mut fresh,
            &Thoroughness::default(),
            first_run.clone(),
        )
        .await?;
        let (now, then) = (&fresh.baseline, &test.baseline);
        let is_alike =
            !now.varies && (now.usual.steps, &now.marks) == (then.usual.steps, &then.marks);
        let is_apart = !(fresh.isolation().leaves_traces() || fresh.isolation().may_share);
        ensure!(
            fresh.broken.is_none()
                && !now.flaky
                && is_apart
                && now.needs == then.needs
                && (is_alike || then.is_deferred),
            StaleBaseline {
                test: test.test.clone(),
                is_flaky: now.flaky,
            }
        );
        Ok(fresh.baseline)
    };
    found.get_or_try_init(again).await.map(drop)
}

/// Makes the deferred runs of every test that might reach a fault in one of them.
pub async fn settle(
    runner: &Runner<'_>,
    plan: &Instrumentation<'_>,
    tests: &[SuiteTest],
) -> Result<()> {
    let thoroughness = Thoroughness {
        near: plan.slots_near_faults(),
        defers: false,
    };
    let is_open = |it: &&SuiteTest| it.baseline.is_deferred && thoroughness.is_near(&it.baseline);
    let mut open = Vec::from_iter(tests.iter().filter(is_open));
    // The longest first, so that no processor waits at the end.
    open.sort_by_key(|it| Reverse(it.baseline.usual.time));
    all(Vec::from_iter(
        open.into_iter().map(|it| recheck(runner, it)),
    ))
    .await?;
    Ok(())
}

/// `earlier` is a run that has passed, and counts as the first.
async fn measure(
    runner: &Runner<'_>,
    test: &mut SuiteTest,
    thoroughness: &Thoroughness,
    mut earlier: Option<Observation>,
) -> Result<()> {
    let wanted = runner.options.repeat.max(2) as usize;
    let (mut runs, mut marks) = (Vec::<Usual>::new(), BTreeMap::new());
    let (mut calm, mut paths, mut reach_varies) = (0, HashSet::new(), false);
    let can_afford_more = |runs: &[Usual]| {
        runs.len() < MAX_RUNS && runs.iter().map(|it| it.steps).sum::<u64>() < MAX_STEPS_IN_ALL_RUNS
    };
    // One run more for a test that varies, as its runs stand in for the cells that are skipped.
    while runs.len() < wanted + usize::from(paths.len() > 1 || reach_varies)
        || (reach_varies && calm < CALM_RUNS && can_afford_more(&runs))
    {
        let seen = match earlier.take() {
            Some(seen) => seen,
            None => best_run(runner, test, runs.len()).await?,
        };
        let known = marks.len();
        for &(slot, bits) in &seen.marks {
            *marks.entry(slot).or_insert(0) |= bits;
        }
        reach_varies |= !runs.is_empty() && (marks.len() > known || marks.len() > seen.marks.len());
        calm = if marks.len() > known { 0 } else { calm + 1 };
        test.baseline.hashes |= seen.hashes;
        (test.baseline.read_sources).extend(seen.read_sources.iter().cloned());
        test.baseline.ignores_examples = (runs.is_empty() || test.baseline.ignores_examples)
            && (seen.ignores_examples || seen.end == End::NotStarted);
        test.isolation().is_contained |= runs.is_empty() && seen.is_contained;
        if runs.is_empty() {
            test.baseline.operands.clone_from(&seen.operands);
        }
        paths.insert((seen.steps, seen.looks));
        runs.push(Usual {
            steps: seen.steps,
            stretch: seen.stretch,
            time: seen.took,
            spent: Some(seen.spent),
        });
        test.baseline.marks = marks.iter().map(|(&slot, &bits)| (slot, bits)).collect();
        let may_stop = runs.len() == 1 && runner.options.repeat <= 1;
        let is_plain = !(test.baseline.varies || test.isolation().leaves_traces());
        if seen.failure.is_some() || seen.end == End::NotStarted {
            break;
        } else if may_stop && is_plain && thoroughness.defers {
            test.baseline.is_deferred = true;
            test.recheck = Some(Recheck {
                first_run: Some(Observation {
                    output: String::new(),
                    ..seen
                }),
                ..Recheck::default()
            });
            break;
        } else if may_stop && !thoroughness.is_near(&test.baseline) {
            break;
        }
    }
    let varies = test.baseline.varies || reach_varies || paths.len() > 1;
    test.baseline.operands.retain(|_| !varies);
    let most = |count: fn(&Usual) -> u64| runs.iter().map(count).max().unwrap_or_default();
    let times = || runs.iter().map(|it| it.time);
    let least = times().min().unwrap_or_default();
    let usual = Usual {
        steps: most(|it| it.steps),
        stretch: most(|it| it.stretch),
        // A test that does the same each time was only held up by the machine in its slower runs.
        time: times().max().filter(|_| varies).unwrap_or(least),
        spent: (runs.iter().filter_map(|it| it.spent)).max_by_key(|it| it.cpu + it.idle),
    };
    test.set_baseline(TestBaseline {
        micros: least.as_micros() as u64,
        usual,
        varies,
        reach_varies,
        ..test.baseline.clone()
    });
    Ok(())
}

/// One run, made in the way that suits the test best. `number` counts from 0.
async fn best_run(runner: &Runner<'_>, test: &mut SuiteTest, number: usize) -> Result<Observation> {
    let mut seen = observe(runner, test, false, number).await?;
    // A test that is near the limit passes on some runs, and would look flaky.
    if seen.ran_out_of_memory && test.baseline.needs.memory == Needs::default().memory {
        test.baseline.needs.memory = MORE_MEMORY;
        seen = observe(runner, test, false, number).await?;
    }
    if seen.failure.is_some() {
        test.failed_beside_kept_builds |= seen.has_kept_builds;
        seen = recover(runner, test, seen, number > 0).await?;
    }
    if seen.only_took_a_port && seen.failure.is_none() && number == 0 {
        seen = try_own_network(runner, test).await?.unwrap_or(seen);
    }
    Ok(seen)
}

/// Looks for a way in which a test that has just failed passes.
async fn recover(
    runner: &Runner<'_>,
    test: &mut SuiteTest,
    failed: Observation,
    has_passed: bool,
) -> Result<Observation> {
    // It may have waited for something that another test held.
    let is_hopeless = match failed.end {
        End::OverLimit if failed.had_company => {
            observe(runner, test, true, 0).await?.end == End::OverLimit
        }
        end => matches!(end, End::OverLimit | End::NotStarted),
    };
    if !is_hopeless {
        let mut passing = Vec::new();
        for retry in 0..RETRIES {
            let seen = observe(runner, test, true, retry).await?;
            passing.extend(seen.failure.is_none().then_some(seen));
        }
        if has_passed || !passing.is_empty() {
            test.baseline.flaky |= !failed.had_company || passing.len() < RETRIES;
            test.baseline.varies = true;
            test.isolation().alone |= failed.had_company;
            test.isolation().may_share |= !test.baseline.flaky;
            return Ok(passing.pop().unwrap_or(failed));
        }
        if let Some(seen) = grant_more(runner, test).await? {
            return Ok(seen);
        }
    }
    test.broken = Some(failed.clone());
    Ok(failed)
}

/// With one, a test that takes fixed ports need not wait for any other.
async fn try_own_network(runner: &Runner<'_>, test: &mut SuiteTest) -> Result<Option<Observation>> {
    (test.baseline.needs.own_network, test.isolation().outward) = (true, false);
    let seen = observe(runner, test, false, 0).await?;
    let suits = seen.failure.is_none() && seen.is_contained && !test.baseline.needs.system_temp;
    test.baseline.needs.own_network = suits;
    test.isolation().outward = !suits;
    Ok(suits.then_some(seen))
}

/// Finds the least that a test must be given. Most fail whatever they get, so all is tried first.
async fn grant_more(runner: &Runner<'_>, test: &mut SuiteTest) -> Result<Option<Observation>> {
    let (own, usual, unlimited) = (test.baseline.needs, Needs::default().memory, 0);
    let can_share = (test.start()).is_some_and(|it| it.program.harness == HarnessKind::Libtest);
    let apart = [
        (unlimited, true),
        (MORE_MEMORY, false),
        (unlimited, false),
        (usual, true),
    ];
    let together = [(unlimited, true), (usual, false)];
    let ways = [(false, &apart[..]), (true, &together[..])];
    for (shares_a_process, grants) in ways.into_iter().take(1 + usize::from(can_share)) {
        let mut least = None;
        for (index, &(memory, system_temp)) in grants.iter().enumerate() {
            let needs = Needs {
                shares_a_process,
                memory,
                system_temp,
                own_network: false,
            };
            test.baseline.needs = needs;
            let seen = observe(runner, test, true, 0).await?;
            let passes = seen.failure.is_none();
            if passes {
                least = Some((needs, seen));
            }
            // The first grant is everything. After it, the first that suffices will do.
            let is_settled = if index == 0 { !passes } else { passes };
            if is_settled {
                break;
            }
        }
        if let Some((needs, seen)) = least {
            debug!(test = test.test.name, ?needs, "passes with more");
            test.baseline.needs = needs;
            test.isolation().outward |= needs.system_temp;
            return Ok(Some(seen));
        }
    }
    test.baseline.needs = own;
    Ok(None)
}

async fn observe(
    runner: &Runner<'_>,
    test: &SuiteTest,
    alone: bool,
    seed: usize,
) -> Result<Observation> {
    let setup = Setup {
        mode: OBSERVE,
        seed: seed as u32,
        // A test that has yet to run may take the same port, and holds no lock on it.
        alone: alone || test.isolation().outward,
        ..Setup::new(NONE, Limits::of_baseline(runner.options.timeout))
    };
    let (seen, name) = (runner.run(test, setup).await?, &test.test.name);
    ensure!(
        seen.end != End::NoSuchTest,
        "`{name}` is listed as a test, but does not start when it is named"
    );
    if seen.failure.is_some() {
        debug!(test = name, alone, "fails with no fault:\n{}", seen.output);
    }
    Ok(seen)
}
