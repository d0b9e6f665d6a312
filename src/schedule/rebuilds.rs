//! Shares out the faults that need a build of their own among the build folders.

use super::baseline::recheck;
use super::binaries::Binaries;
use super::build::{BuildRequest, Targets};
use super::cell::Dir;
use super::event::Phase;
use super::forecast::{self, Planned};
use super::judging::Judging;
use super::queue::Claim;
use super::rebuild::{Rebuild, Undecided, batches};
use super::scheduler::{Port, all};
use super::task::Task;
use crate::model::Engine;
use anyhow::Result;
use std::collections::{BTreeSet, HashMap};

/// Faults that make the same program, so that one build serves them all.
type Group = Vec<usize>;

/// Tells whether the guarded build is still there afterwards.
pub async fn judge_rebuilt(
    judging: &Judging<'_>,
    guarded: &Binaries,
    faults: &[usize],
    max_spares: usize,
) -> Result<bool> {
    let (port, tests) = (judging.port, judging.tests);
    forecast::announce(
        judging,
        faults.iter().map(|&it| Planned::rebuilt(judging, it)),
    );
    port.enter(Phase::Rebuild);
    let mut groups = groups_of(judging, faults);
    let [others, doctests] = &batches(judging);
    let open = |group: &Group| judging.fault_run(group[0]).open_tests(&[others, doctests]);
    let open = BTreeSet::from_iter(groups.iter().flat_map(open));
    let on = &judging.runner(guarded);
    let rechecks = Vec::from_iter(open.iter().map(|&test| recheck(on, &tests[test as usize])));
    all(rechecks).await?;

    let mut template = guarded.request.clone();
    let mut targets = judging
        .plan
        .project
        .packages
        .iter()
        .flat_map(|it| &it.targets);
    if targets.any(|it| it.kind == "example") && tests.iter().all(|it| it.baseline.ignores_examples)
    {
        template.config.targets = Targets::Tests(guarded.build.doctested.clone());
    }
    // The oracle takes no shortcut.
    if template.config.is_guarded && max_spares > 0 {
        // A test that leaves things behind may pass, or be quick, only where its runs with no fault were.
        let leaves_traces = tests.iter().any(|it| it.isolation().leaves_traces());
        let wanted = if leaves_traces {
            0
        } else {
            max_spares.min(groups.len())
        };
        let (spares, _) = port
            .ask(Claim::Everything, |it| Task::OpenSpares(wanted, it))
            .await?;
        if spares > 0 {
            groups = judge_in(judging, &template, (1..=spares).map(Dir).collect(), groups).await?;
        }
    }
    let is_intact = groups.is_empty();
    template.config.has_own_caches = template.config.is_guarded;
    judge_in(judging, &template, vec![Dir::MAIN], groups).await?;
    Ok(is_intact)
}

fn groups_of(judging: &Judging, faults: &[usize]) -> Vec<Group> {
    let (mut groups, mut by_program) = (Vec::<Group>::new(), HashMap::new());
    for &fault in faults {
        let program = judging.plan.program_of(fault);
        let shared = program.map(|it| *by_program.entry(it).or_insert(groups.len()));
        match shared.and_then(|group| groups.get_mut(group)) {
            Some(group) => group.push(fault),
            None => groups.push(vec![fault]),
        }
    }
    groups
}

/// Gives the groups that these folders could not decide.
async fn judge_in(
    judging: &Judging<'_>,
    template: &BuildRequest,
    dirs: Vec<Dir>,
    groups: Vec<Group>,
) -> Result<Vec<Group>> {
    let dirs = &dirs;
    let judge = |port: Port, lane: usize, group: Group| async move {
        if port.is_out_of_time() {
            return Ok(None);
        }
        let rebuild = Rebuild {
            judging,
            port,
            template: BuildRequest {
                dir: dirs[lane],
                ..template.clone()
            },
            fault: group[0],
        };
        match rebuild.outcome().await {
            Err(error) if error.is::<Undecided>() => {
                let fault = &judging.plan.faults[group[0]].id;
                tracing::info!(%fault, "is built again in the main folder: {error}");
                Ok(Some(group))
            }
            outcome => {
                let outcome = outcome?;
                for fault in group {
                    judging.record(fault, Engine::Rebuild, outcome.clone());
                }
                Ok(None)
            }
        }
    };
    let undecided = judging.port.in_lanes(|| dirs.len(), groups, judge).await?;
    Ok(undecided.into_iter().flatten().collect())
}
