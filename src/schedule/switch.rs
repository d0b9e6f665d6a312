//! The switch engine: all faults are in one build, and each faces the tests that reach it.

use super::binaries::Binaries;
use super::fault_run::FaultRun;
use super::judging::Judging;
use super::optimise::{faster_programs, may_be_optimised};
use super::reach::Reach;
use super::runner::Runner;
use super::scheduler::Port;
use crate::model::{Engine, Outcome};
use anyhow::Result;
use std::time::Duration;

/// With more faults under way than workers, one that waits for a lock leaves no worker idle.
const FAULTS_PER_WORKER: usize = 2;

pub async fn judge_switched(
    judging: &Judging<'_>,
    guarded: &mut Binaries,
    faults: &[usize],
    build_time: Duration,
) -> Result<()> {
    let (plan, tests) = (judging.plan, judging.tests);
    let (reach, on) = (Reach::new(plan, tests), judging.runner(guarded));
    let (others, exact): (Vec<usize>, Vec<usize>) =
        (faults.iter()).partition(|&&fault| may_be_optimised(plan.faults[fault]));
    judge_all(judging, &reach, guarded, exact).await?;
    if judging.port.is_out_of_time() {
        return Ok(());
    }
    let mut cells = vec![0; tests.len()];
    for &fault in &others {
        let open = judging
            .fault_run(fault)
            .open_tests(&[&reach.tests_to_run(fault)]);
        open.into_iter().for_each(|test| cells[test as usize] += 1);
    }
    guarded.faster = faster_programs(&on, plan, tests, &cells, build_time).await?;
    judge_all(judging, &reach, guarded, others).await?;
    guarded.faster.clear();
    Ok(())
}

async fn judge_all(
    judging: &Judging<'_>,
    reach: &Reach<'_>,
    guarded: &Binaries,
    faults: Vec<usize>,
) -> Result<()> {
    let &Judging { options, plan, .. } = judging;
    let judge = |port: Port, _, fault| async move {
        if port.is_out_of_time() {
            return Ok(());
        }
        let witness = plan.witness(fault);
        if witness.is_some_and(|it| !guarded.build.witnesses.contains(&it)) {
            judging.record(fault, Engine::Switch, Outcome::NotCompiled);
            return Ok(());
        }
        let run = FaultRun {
            active: plan.slots.of(fault),
            ..judging.fault_run(fault)
        };
        let (tests, mut cells) = (reach.tests_to_run(fault), Vec::new());
        run.face(&Runner::new(&port, options, guarded), &tests, &mut cells)
            .await?;
        cells.sort_by_key(|cell| cell.test);
        let complete = cells.len() == tests.len();
        judging.record(
            fault,
            Engine::Switch,
            Outcome::Ran(reach.trial(fault, cells, complete)),
        );
        Ok(())
    };
    let lanes = FAULTS_PER_WORKER * options.jobs;
    judging.port.in_lanes(lanes, faults, judge).await.map(drop)
}
