//! A whole run: the guarded build and the baseline, then each engine's faults.

use super::advice::Shares;
use super::baseline::StaleBaseline;
use super::binaries::Binaries;
use super::build::Build;
use super::cached_baseline::CachedBaseline;
use super::cell::Launch;
use super::event::{Event, Phase};
use super::fault_run::ChecksSeenFailing;
use super::forecast::{self, Planned};
use super::judging::Judging;
use super::listing::Listing;
use super::macros::judge_in_macros;
use super::notices::notices;
use super::prepare::{Preparation, Prepared};
use super::queue::Claim;
use super::reach::Reach;
use super::rebuilds::judge_rebuilt;
use super::scheduler::Port;
use super::self_check::self_check;
use super::shared_baseline::{SharedBaseline, outcome_of};
use super::switch::judge_switched;
use super::task::{SuiteRecord, Task};
use crate::instrument::{Instrumentation, Placement};
use crate::model::{Engine, Fault, Judgement, Known, Outcome, RunOptions, Suite};
use anyhow::{Result, ensure};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub struct Assignment<'a> {
    pub plan: Instrumentation<'a>,
    pub options: &'a RunOptions,
    /// It stands in for all runs with no fault.
    pub shared: Option<&'a SharedBaseline>,
    pub cached: Option<CachedBaseline>,
    /// Why an earlier start of this run was given up.
    pub stale: Option<StaleBaseline>,
    /// The faults that are known not to compile, with the engine that found it and the compiler's complaint.
    pub unviable: HashMap<usize, (Engine, String)>,
    /// How many spare build folders the project may have.
    pub max_spares: usize,
}

/// Emits a judgement for each fault that there is time for.
pub async fn judge(port: Port, mut work: Assignment<'_>) -> Result<()> {
    let Prepared {
        mut binaries,
        mut listing,
        longest_build,
    } = prepare(&port, &mut work).await?;
    let record = Box::new(SuiteRecord {
        suite: suite(&mut work, &mut listing, &binaries.build),
        withdrawals: work.plan.withdrawals(),
        baseline: CachedBaseline::of(&work.plan, &listing),
    });
    // The probes are final, and now know the suite's functions.
    binaries.request.probes = Arc::new(work.plan.probes.clone());
    let (known, _) = port
        .ask(Claim::Everything, |it| Task::RecordSuite(record, it))
        .await?;
    let mut judging = Judging {
        port: &port,
        options: work.options,
        plan: &work.plan,
        tests: &listing.tests,
        known: Vec::new(),
        seen_failing: ChecksSeenFailing::default(),
        rebuild: binaries.build.facts.rebuild_time(),
    };
    let open = take_known(&mut judging, &work, &binaries.build, known);
    look_ahead(&judging, &open);

    // A rebuild may take the place of the guarded build, so only a budget is worth a second round.
    let is_named = |fault: &usize| work.plan.faults[*fault].claims.is_some();
    let is_rebuilt = |fault: &usize| work.plan.placements[*fault].is_rebuild();
    let is_in_macro = |fault: &usize| work.plan.is_in_macro(*fault);
    let is_urgent = |fault: &usize| work.options.deadline.is_some() && is_named(fault);
    let rounds = match open
        .iter()
        .any(|it| is_urgent(it) && (is_rebuilt(it) || is_in_macro(it)))
    {
        true => open.into_iter().partition(is_named),
        false => (open, Vec::new()),
    };
    check_guards(&judging, &binaries).await?;
    let mut is_intact = true;
    for faults in <[_; 2]>::from(rounds) {
        if faults.is_empty() || port.is_out_of_time() {
            break;
        }
        if !is_intact {
            port.enter(Phase::Build);
            binaries = Binaries::build_again(&port, binaries.request).await?;
            check_guards(&judging, &binaries).await?;
        }
        let (mut rebuilt, switched): (Vec<_>, Vec<_>) = faults.into_iter().partition(is_rebuilt);
        let (in_macros, switched): (Vec<_>, Vec<_>) = switched.into_iter().partition(is_in_macro);
        rebuilt
            .extend(judge_switched(&judging, &mut binaries, &switched, Some(longest_build)).await?);
        let left = judge_in_macros(&mut judging, &mut binaries, &in_macros).await?;
        rebuilt.extend(&left);
        is_intact = in_macros.is_empty();
        if !rebuilt.is_empty() && !port.is_out_of_time() {
            is_intact &= judge_rebuilt(&judging, &binaries, &rebuilt, work.max_spares).await?;
        }
    }
    Ok(())
}

/// Runs the tests with no fault, and judges nothing.
pub async fn record_baseline(port: Port, mut work: Assignment<'_>) -> Result<SharedBaseline> {
    let Prepared {
        binaries, listing, ..
    } = prepare(&port, &mut work).await?;
    Ok(SharedBaseline::new(
        &work.plan,
        &binaries.request.config,
        &listing.tests,
    ))
}

async fn prepare(port: &Port, work: &mut Assignment<'_>) -> Result<Prepared> {
    for (&fault, (_, error)) in &work.unviable {
        work.plan.placements[fault] = Placement::Rejected(error.clone());
    }
    let mut preparation = Preparation::new(port, work.options, work.shared, work.stale.as_ref());
    let prepared = preparation
        .run(&mut work.plan, work.cached.as_ref())
        .await?;
    let tests = &prepared.listing.tests;
    ensure!(
        !tests.is_empty(),
        "there are no tests to run, so nothing can be judged"
    );
    for notice in [prepared.listing.notices.clone(), notices(tests)].concat() {
        port.emit(Event::Notice(notice));
    }
    Ok(prepared)
}

/// Says what the open faults will cost, and what costs most.
fn look_ahead(judging: &Judging, faults: &[usize]) {
    let (reach, mut shares) = (Reach::new(judging.plan, judging.tests), Shares::default());
    let plan = |&fault: &usize| match judging.plan.placements[fault].is_rebuild() {
        true => Planned::rebuilt(judging, fault),
        false => Planned::switched(judging, &reach, fault),
    };
    let plans = faults.iter().map(plan);
    forecast::announce(judging, plans.inspect(|it| shares.add(judging, it)));
    for advice in shares.advice(judging.options.first_kill) {
        judging.port.emit(Event::Advice(advice));
    }
}

async fn check_guards(judging: &Judging<'_>, guarded: &Binaries) -> Result<()> {
    let (port, plan) = (judging.port, judging.plan);
    port.enter(Phase::Switch);
    if plan.placements.iter().any(Placement::is_switched)
        && let Some(notice) = self_check(&judging.runner(guarded), plan, judging.tests).await?
    {
        port.emit(Event::Notice(notice));
    }
    Ok(())
}

/// Fills in what each test ran.
fn suite(
    Assignment { plan, options, .. }: &mut Assignment,
    listing: &mut Listing,
    build: &Build,
) -> Suite {
    let functions = plan.probes.list_functions(plan.survey);
    let (probes, is_guarded) = (&plan.probes, plan.is_guarded());
    for it in listing.tests.iter_mut().filter(|_| is_guarded) {
        let (test, marks) = (Arc::make_mut(&mut it.test), &it.baseline.marks);
        test.functions = Some(probes.functions_in(marks).collect());
        let checks = marks.iter().filter_map(|&(slot, _)| probes.check_in(slot));
        test.checks = (!options.tests.no_assertion_coverage).then(|| checks.collect());
    }
    for it in &mut listing.tests {
        Arc::make_mut(&mut it.test).only_compiles = matches!(it.launch, Some(Launch::Compiled(_)));
    }
    let marks = listing.tests.iter().flat_map(|it| &it.baseline.marks);
    let (marked, mut branches) = (
        marks.map(|it| it.0).collect(),
        BTreeMap::<_, BTreeMap<_, _>>::new(),
    );
    for branch in plan.branches {
        let entry = plan.entry(branch, &marked, &build.witnesses);
        (branches.entry(branch.file.clone()).or_default()).insert(branch.start, entry);
    }
    let checks = (0..).zip(&probes.checks);
    Suite {
        branches,
        test_crates: plan.project.test_crates.named.clone(),
        tests: listing.tests.iter().map(|it| (*it.test).clone()).collect(),
        functions,
        watched_checks: checks
            .filter_map(|(it, &is_on)| is_on.then_some(it))
            .collect(),
        left_out: listing.left_out.clone(),
    }
}

/// Emits the plan, and the judgements that need no test. Gives the other faults.
fn take_known(
    judging: &mut Judging,
    work: &Assignment,
    build: &Build,
    known: Vec<Known>,
) -> Vec<usize> {
    let (port, plan) = (judging.port, judging.plan);
    let (mut judged, mut open) = (Vec::new(), Vec::new());
    for (fault, known) in known.into_iter().enumerate() {
        let placement = &plan.placements[fault];
        let (whole, cells) = match known {
            Known::Whole(judgement) => (Some(judgement), Vec::new()),
            Known::Cells(cells) => (None, cells),
        };
        judging.known.push(cells);
        let undone = build
            .undoes(plan.faults[fault])
            .then_some(Outcome::NotCompiled);
        if let Some(outcome) = undone.or_else(|| outcome_of(placement)) {
            let engine = work.unviable.get(&fault).map_or(Engine::Switch, |it| it.0);
            if whole.is_none() {
                port.advance();
            }
            judged.push(Event::Judged(fault, Judgement { engine, outcome }));
        } else if let Some(judgement) = whole {
            if let Outcome::Ran(trial) = &judgement.outcome {
                trial
                    .kills()
                    .for_each(|(_, kill)| judging.seen_failing.note(fault, kill));
            }
            judged.push(Event::Judged(fault, judgement));
        } else {
            if let Placement::Rebuild(reason) = placement {
                let Fault { id, name, .. } = plan.faults[fault];
                tracing::info!(fault = %id, "`{name}` is rebuilt, since {reason}");
            }
            open.push(fault);
        }
    }
    port.emit(Event::Planned {
        faults: plan.faults.len(),
        tests: judging.tests.len(),
    });
    judged.into_iter().for_each(|event| port.emit(event));
    open
}
