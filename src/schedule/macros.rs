//! Judges the faults of proc macros by what they do to the expansions that the suite holds.
//!
//! One that changes none is switched, as in any library. Any other is turned on in the compiler,
//! which makes anew only what it changes. Neither needs another build of the macro.

use super::baseline::recheck;
use super::binaries::Binaries;
use super::build::MacroFault;
use super::cell::STACK_OVERFLOW;
use super::changes::Changes;
use super::expansions::{self, Expansions, Unwatched, take_compilations};
use super::judging::Judging;
use super::reach::Reach;
use super::rebuild::Rebuild;
use super::scheduler::all;
use super::suite_test::SuiteTest;
use super::switch::judge_switched;
use crate::instrument::{Instrumentation, Placement, Probed};
use crate::model::{Bits, Cell, Engine, Fault, Outcome};
use crate::runtime::layout::{Candidate, DIFFERS, REACHED, UNSEEN};
use anyhow::Result;
use tracing::{debug, info};

/// No fault of a round is judged until all are tried out, so a run that is cut short would lose that work.
const FAULTS_IN_A_ROUND: usize = 200;
const PANIC: &str = "a proc macro panicked";

/// Gives the faults that turn out to need a rebuild. Unless it is given none, the guarded build is gone afterwards.
pub async fn judge_in_macros(
    judging: &mut Judging<'_>,
    guarded: &mut Binaries,
    faults: &[usize],
) -> Result<Vec<usize>> {
    let (port, plan) = (judging.port, judging.plan);
    let (faults, mut rebuilt): (Vec<usize>, Vec<usize>) =
        faults.iter().partition(|&&it| plan.is_watched(it));
    log_rebuilds(plan, &rebuilt, "the compiler may have to evaluate it");
    for (number, round) in faults.chunks(FAULTS_IN_A_ROUND).enumerate() {
        if port.is_out_of_time() {
            break;
        }
        let on = &judging.runner(guarded);
        all(judging.tests.iter().map(|it| recheck(on, it)).collect()).await?;
        match judge_round(judging, guarded, round).await {
            Err(error) if error.is::<Unwatched>() => {
                info!("the faults in proc macros are rebuilt, since {error}");
                rebuilt.extend(&faults[number * FAULTS_IN_A_ROUND..]);
                break;
            }
            doubted => rebuilt.extend(doubted?),
        }
    }
    Ok(rebuilt)
}

async fn judge_round(
    judging: &mut Judging<'_>,
    guarded: &mut Binaries,
    faults: &[usize],
) -> Result<Vec<usize>> {
    let (port, plan) = (judging.port, judging.plan);
    let (mut listed, mut ranges) = (Vec::new(), Vec::new());
    for &fault in faults {
        let first = listed.len();
        listed.extend(candidates(plan, fault));
        ranges.push(first..listed.len());
    }
    let (seen, mut watched) = expansions::watch(judging, guarded, listed).await?;

    let reach = Reach::new(plan, judging.tests);
    let (mut switched, mut changing, mut rebuilt) = (Vec::new(), Vec::new(), Vec::new());
    for (&fault, candidates) in faults.iter().zip(ranges) {
        let (changes, running) = (Changes::of(&seen, candidates), reach.tests_to_run(fault));
        let compiles = |&test: &u32| !seen.nested.is_empty() && seen.uses[test as usize].compilers;
        let id = &plan.faults[fault].id;
        if changes.is_unknown() {
            log_rebuilds(
                plan,
                &[fault],
                "its macro may not end, or may do more than expand",
            );
            rebuilt.push(fault);
        } else if running.iter().any(compiles) {
            log_rebuilds(
                plan,
                &[fault],
                "a test that runs it may then compile something else",
            );
            rebuilt.push(fault);
        } else if changes.is_empty() {
            debug!(fault = %id, "changes no expansion");
            switched.push(fault);
        } else if changes.fail_the_build() {
            debug!(fault = %id, "is unviable: {PANIC}");
            judging.record(fault, Engine::Rebuild, Outcome::Unviable(PANIC.into()));
        } else {
            let mut spared = unchanged_tests(judging.tests, &changes, &seen, &watched);
            spared.retain(|it| !running.contains(&(it.id as u32)));
            add_passes(&mut judging.known[fault], &spared);
            changing.push((fault, changes));
        }
    }
    // An optimised build has a self-check, for which the watched sources have no guard.
    rebuilt.extend(judge_switched(judging, &mut watched, &switched, None).await?);

    // What one fault has changed is compiled again for the next, whether that changes it or not.
    changing.sort_by_cached_key(|(_, changes)| changes.outputs());
    for (fault, changes) in changing.iter().take_while(|_| !port.is_out_of_time()) {
        match outcome(judging, &watched, &seen, *fault, changes).await? {
            Ok(outcome) => judging.record(*fault, Engine::Rebuild, outcome),
            Err(reason) => {
                log_rebuilds(plan, &[*fault], reason);
                rebuilt.push(*fault);
            }
        }
    }
    Ok(rebuilt)
}

/// With the fault on in the compiler. An inner error says why only its patch can tell.
async fn outcome(
    judging: &Judging<'_>,
    watched: &Binaries,
    seen: &Expansions,
    fault: usize,
    changes: &Changes<'_>,
) -> Result<Result<Outcome, &'static str>> {
    let (port, plan) = (judging.port, judging.plan);
    let mut template = watched.request.clone();
    let outputs = changes.outputs();
    let names = Vec::from_iter(outputs.iter().filter_map(|it| it.file_name()));
    debug!(fault = %plan.faults[fault].id, "is turned on in the compiler, for {names:?}");
    template.config.macro_fault = Some(MacroFault {
        slot: plan.slots.of(fault),
        folder: seen.folder.clone(),
        outputs,
    });
    let binaries = match Binaries::build_patch(port, template.clone()).await? {
        Ok(binaries) => binaries,
        Err(rejection) => {
            let mut places = rejection.errors.iter().flat_map(|it| &it.places);
            let is_in_doubt = template.sources.blames_a_probe(&rejection.errors)
                || places.any(|(path, _)| plan.project.file(path).is_some_and(|it| it.is_in_macro));
            return Ok(match is_in_doubt {
                true => Err("rustc may object to a guard or a probe"),
                false => Ok(Outcome::Unviable(rejection.summary())),
            });
        }
    };
    let compiled = take_compilations(judging, false).await?;
    if !(changes.built_outputs()).all(|path| compiled.iter().any(|it| it.output == *path)) {
        return Ok(Err("what it changes was not compiled again"));
    }
    let rebuild = Rebuild {
        judging,
        port: port.clone(),
        template,
        fault,
    };
    let outcome = rebuild.run_tests(&binaries).await?;
    let overflows = matches!(&outcome, Outcome::Ran(trial)
        if trial.failures().any(|(_, it)| it.message.as_deref() == Some(STACK_OVERFLOW)));
    Ok(match overflows {
        true => Err("its guards may have filled the stack"),
        false => Ok(outcome),
    })
}

/// A compilation must try a fault on the same terms on which a test must face it.
fn candidates(plan: &Instrumentation, fault: usize) -> Vec<Candidate> {
    let active = plan.slots.of(fault);
    let when = |slot, bits: u8| Candidate {
        active,
        slot,
        bits: bits.into(),
    };
    let entry = |function| when(plan.probes.slot(Probed::Function(function)), REACHED);
    match &plan.placements[fault] {
        Placement::Guard(guard) if guard.shape.proves_sameness() => {
            vec![when(active, DIFFERS | UNSEEN)]
        }
        Placement::Guard(_) => vec![when(active, REACHED)],
        _ => plan.functions_of(fault).into_iter().map(entry).collect(),
    }
}

fn unchanged_tests<'t>(
    tests: &'t [SuiteTest],
    changes: &Changes,
    seen: &Expansions,
    watched: &Binaries,
) -> Vec<&'t SuiteTest> {
    let programs = Vec::from_iter(watched.build.programs.iter().map(|it| &*it.path));
    let is_unchanged = |test: &&SuiteTest| {
        let own = watched.program_of(test).map(|it| &*it.path);
        !changes.reach(own, seen.uses[test.id], &programs)
    };
    tests.iter().filter(is_unchanged).collect()
}

/// Such a test runs as it does with no fault. As a cell, that holds only until an edit reaches the test.
fn add_passes(known: &mut Vec<Cell>, tests: &[&SuiteTest]) {
    known.extend(tests.iter().map(|it| Cell {
        test: it.id as u32,
        failure: None,
        more_functions: it.test.functions.as_ref().map(|_| Vec::new()),
        missed: Bits::default(),
        enters_the_same: None,
    }));
    known.sort_by_key(|it| it.test);
    known.dedup_by_key(|it| it.test);
}

fn log_rebuilds(plan: &Instrumentation, faults: &[usize], reason: &str) {
    for Fault { id, name, .. } in faults.iter().map(|&it| plan.faults[it]) {
        info!(fault = %id, "`{name}` is rebuilt, since {reason}");
    }
}
