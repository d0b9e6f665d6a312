//! The compiler would have evaluated each late constant, and rejected a fault with which that fails.
//! So before such a fault faces any test, a cell evaluates them all with it, and runs nothing else.

use super::binaries::Binaries;
use super::cell::{
    CellRequest, End, HarnessKind, Needs, Observation, Program, Selector, Setup, Start,
};
use super::judging::Judging;
use super::limits::{Limits, MIN_STEPS};
use super::queue::{Claim, Room};
use super::scheduler::all;
use super::task::Task;
use crate::model::{Cause, Engine, Fault, Outcome, Test};
use crate::runtime::layout::{CONSTANTS, NONE};
use anyhow::Result;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

/// rustc gives up on a constant after two million calls and turns of loops, and a fault may reach several.
const TOO_MANY_STEPS: u64 = 10_000_000;
/// For a copy, which counts no steps. It is far more than that many take.
const TOO_MUCH_TIME: Duration = Duration::from_secs(1);

/// The constants of one test binary, with no fault on.
struct Usual<'a> {
    program: &'a Arc<Program>,
    seen: Observation,
    entered: BTreeSet<usize>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Viability {
    Viable,
    /// Only rustc can tell.
    InDoubt,
    Unviable(String),
}

/// Records the faults that are unviable. Gives those that stay switched, and those that need a rebuild.
pub async fn screen(
    judging: &Judging<'_>,
    guarded: &Binaries,
    faults: Vec<usize>,
) -> Result<(Vec<usize>, Vec<usize>)> {
    let (plan, late) = (judging.plan, judging.plan.late_constants());
    let is_suspect = |fault: &usize| {
        let mut functions = plan.functions_of(*fault).into_iter();
        functions.any(|it| plan.survey.function(it).1.is_const)
    };
    if late.is_empty() || !faults.iter().any(is_suspect) {
        return Ok((faults, Vec::new()));
    }
    let usual = &usual(judging, guarded).await?;
    let is_unseen = |constant: &usize| usual.iter().all(|it| !it.entered.contains(constant));
    // The compiler checks for overflow whatever the profile says.
    let is_exact = guarded.build.facts.has_all_checks;
    let doubted = late.iter().copied().filter(|it| !is_exact || is_unseen(it));
    let doubted = &plan.constants.perhaps_needed_by(doubted);

    let viability = |fault: usize| async move {
        let functions = plan.functions_of(fault);
        if functions.iter().any(|it| doubted.contains(it)) {
            return Ok(Viability::InDoubt);
        }
        let mut worst = Viability::Viable;
        for it in usual
            .iter()
            .filter(|it| functions.iter().any(|own| it.entered.contains(own)))
        {
            let limits = Limits {
                steps: it.seen.steps + TOO_MANY_STEPS,
                cpu: it.seen.took * 10 + TOO_MUCH_TIME,
                ..Limits::of_baseline(None)
            };
            let seen = evaluate(judging, guarded, it.program, plan.slots.of(fault), limits).await?;
            let is_associated = |&function: &usize| {
                let constant = &plan.survey.function(function).1.constant;
                constant.as_ref().is_some_and(|it| it.owner.is_some())
            };
            // An associated constant may fail as long as nothing uses it. Those are evaluated last.
            let is_sure = !entered(judging, &seen).iter().any(is_associated)
                && !guarded.build.facts.has_long_constants;
            worst = worst.max(Viability::of(&seen, it.seen.steps, is_sure));
            if matches!(worst, Viability::Unviable(_)) {
                break;
            }
        }
        Ok(worst)
    };
    let found = all(faults.iter().map(|&fault| viability(fault)).collect()).await?;
    let (mut switched, mut rebuilt) = (Vec::new(), Vec::new());
    for (fault, viability) in faults.into_iter().zip(found) {
        match viability {
            Viability::Viable => switched.push(fault),
            Viability::Unviable(why) => {
                judging.record(fault, Engine::Switch, Outcome::Unviable(why))
            }
            Viability::InDoubt => {
                let Fault { id, name, .. } = plan.faults[fault];
                tracing::info!(fault = %id, "`{name}` is rebuilt, since rustc may reject a constant");
                rebuilt.push(fault);
            }
        }
    }
    Ok((switched, rebuilt))
}

impl Viability {
    /// With `is_sure`, rustc would have evaluated all that the cell began, and with its usual limit.
    pub(super) fn of(seen: &Observation, usual_steps: u64, is_sure: bool) -> Viability {
        let unviable = |why: &str| Viability::Unviable(why.into());
        let panic = (seen.failure.as_ref())
            .filter(|it| matches!(it.cause, Cause::Panic | Cause::Assertion));
        match (seen.end, panic.and_then(|it| it.message.as_ref())) {
            (End::Success, _) if seen.steps <= usual_steps + MIN_STEPS => Viability::Viable,
            (End::OverLimit, _) if is_sure => unviable("a constant takes too long to evaluate"),
            (End::Error, Some(why)) if is_sure => {
                unviable(&format!("a constant cannot be evaluated: {why}"))
            }
            _ => Viability::InDoubt,
        }
    }
}

/// Each binary counts, since a constant may have another value under `cfg(test)`.
async fn usual<'a>(judging: &Judging<'_>, guarded: &'a Binaries) -> Result<Vec<Usual<'a>>> {
    let limits = Limits::of_baseline(judging.options.timeout);
    let programs = guarded.build.programs.iter();
    // A binary with no runtime in it goes on to `main`, and only libtest then runs nothing.
    let programs = programs.filter(|it| it.harness == HarnessKind::Libtest);
    let look = |program| async move {
        let seen = evaluate(judging, guarded, program, NONE, limits).await?;
        let entered = entered(judging, &seen);
        Ok(Usual {
            program,
            seen,
            entered,
        })
    };
    let found = all(programs.map(look).collect()).await?;
    let passed = found.into_iter().filter(|it| it.seen.end == End::Success);
    Ok(passed.collect())
}

fn entered(judging: &Judging, seen: &Observation) -> BTreeSet<usize> {
    let function = |&(slot, _): &(u32, u8)| judging.plan.probes.function_in(slot);
    seen.marks.iter().filter_map(function).collect()
}

async fn evaluate(
    judging: &Judging<'_>,
    guarded: &Binaries,
    program: &Arc<Program>,
    active: u32,
    limits: Limits,
) -> Result<Observation> {
    let request = CellRequest {
        dir: guarded.request.dir,
        test: Arc::new(Test {
            name: "no such test".into(),
            ..Test::default()
        }),
        start: Start {
            program: program.clone(),
            selector: Selector::Name(Arc::default()),
            must_fail: false,
            group: None,
        },
        setup: Setup {
            mode: CONSTANTS,
            ..Setup::new(active, limits)
        },
        needs: Needs::default(),
        resets: false,
        patch: Arc::default(),
        input: None,
    };
    let claim = Claim::Cell(usize::MAX, Room::Usual, Vec::new());
    Ok(judging
        .port
        .ask(claim, |reply| Task::Cell(request, reply))
        .await?
        .0)
}
