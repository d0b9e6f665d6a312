//! The switch engine: all faults are in one build, and each faces the tests that reach it.

use super::baseline::settle;
use super::binaries::Binaries;
use super::constants;
use super::fault_run::FaultRun;
use super::forecast::{self, Planned};
use super::judging::Judging;
use super::optimise::{faster_programs, may_be_optimised};
use super::overflow;
use super::reach::Reach;
use super::runner::Runner;
use super::scheduler::Port;
use crate::model::{Engine, Outcome};
use anyhow::Result;
use async_lock::OnceCell;
use std::time::Duration;

/// With more faults under way than workers, one that waits for a lock leaves no worker idle.
const FAULTS_PER_WORKER: usize = 2;

/// Gives the faults that turn out to need a rebuild. With no `longest_build`, no build is optimised.
pub async fn judge_switched(
    judging: &Judging<'_>,
    guarded: &mut Binaries,
    faults: &[usize],
    longest_build: Option<Duration>,
) -> Result<Vec<usize>> {
    let (plan, tests) = (judging.plan, judging.tests);
    let reach = Reach::new(plan, tests);
    let planned = |&fault: &usize| Planned::switched(judging, &reach, fault);
    // A budget must not run out before the named faults. What no test need face is known at once.
    let is_first = |it: &&usize| plan.faults[**it].claims.is_some() || planned(it).cells.is_empty();
    let (first, faults): (Vec<_>, Vec<_>) = faults.iter().partition(is_first);
    let (first, mut doubted) = constants::screen(judging, guarded, first).await?;
    doubted.extend(judge_all(judging, &reach, guarded, first).await?);

    let (faults, in_doubt) = constants::screen(judging, guarded, faults).await?;
    doubted.extend(in_doubt);
    forecast::announce(
        judging,
        doubted.iter().map(|&it| Planned::rebuilt(judging, it)),
    );
    let (others, exact): (Vec<usize>, Vec<usize>) =
        (faults.iter()).partition(|&&fault| may_be_optimised(plan.faults[fault]));
    doubted.extend(judge_all(judging, &reach, guarded, exact).await?);
    if judging.port.is_out_of_time() {
        return Ok(doubted);
    }
    if let Some(longest_build) = longest_build {
        let mut cells = vec![0; tests.len()];
        for (test, _) in others.iter().flat_map(|it| planned(it).cells) {
            cells[test as usize] += 1;
        }
        let on = judging.runner(guarded);
        guarded.faster = faster_programs(&on, plan, tests, &cells, longest_build).await?;
    }
    if !guarded.faster.is_empty() {
        forecast::announce(judging, others.iter().map(planned));
    }
    doubted.extend(judge_all(judging, &reach, guarded, others).await?);
    guarded.faster.clear();
    Ok(doubted)
}

async fn judge_all<'a>(
    judging: &Judging<'a>,
    reach: &Reach<'a>,
    guarded: &Binaries,
    faults: Vec<usize>,
) -> Result<Vec<usize>> {
    let &Judging { options, plan, .. } = judging;
    let (settled, has_deferred) = (
        &OnceCell::new(),
        judging.tests.iter().any(|it| it.baseline.is_deferred),
    );
    let judge = |port: Port, _, fault| async move {
        if port.is_out_of_time() {
            return Ok(None);
        }
        let witness = plan.witness(fault);
        // A macro may be expanded in a doctest alone, which leaves no witness.
        if witness.is_some_and(|it| !guarded.build.witnesses.contains(&it))
            && reach.reached_by(fault).next().is_none()
        {
            judging.record(fault, Engine::Switch, Outcome::NotCompiled);
            return Ok(None);
        }
        let run = FaultRun {
            active: plan.slots.of(fault),
            ..judging.fault_run(fault)
        };
        let (mut reach, mut tests, mut cells) = (reach, reach.tests_to_run(fault), Vec::new());
        let on = Runner::new(&port, options, guarded);
        run.face(&on, &tests, &mut cells).await?;
        // A test may reach it only in some runs.
        if has_deferred && !run.is_over(&cells) {
            let after_all_runs = || async {
                settle(&on, plan, judging.tests).await?;
                anyhow::Ok(Reach::new(plan, judging.tests))
            };
            reach = settled.get_or_try_init(after_all_runs).await?;
            let mut more = reach.tests_to_run(fault);
            more.retain(|it| tests.binary_search(it).is_err());
            run.face(&on, &more, &mut cells).await?;
            tests.extend(more);
        }
        if overflow::is_in_doubt(&on, judging.tests, run.active, &cells).await? {
            let (id, name) = (&run.fault.id, &run.fault.name);
            tracing::info!(fault = %id, "`{name}` is rebuilt, since its guards may have filled the stack");
            return Ok(Some(fault));
        }
        cells.sort_by_key(|cell| cell.test);
        let complete = cells.len() == tests.len();
        judging.record(
            fault,
            Engine::Switch,
            Outcome::Ran(reach.trial(fault, cells, complete)),
        );
        Ok(None)
    };
    let lanes = judging
        .port
        .lanes_beside_sleepers(FAULTS_PER_WORKER * options.jobs);
    let cost = |fault| {
        (
            fault,
            Planned::switched(judging, reach, fault).cost().total(),
        )
    };
    let faults = forecast::in_order(judging, faults.into_iter().map(cost).collect());
    let doubted = judging.port.in_lanes(lanes, faults, judge).await?;
    Ok(doubted.into_iter().flatten().collect())
}
