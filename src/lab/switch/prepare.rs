//! Gets to a build that compiles and whose tests pass with no fault on, giving up as little as possible.

use crate::instrument::Plan;
use crate::instrument::Sources;
use crate::instrument::Unit;
use crate::instrument::blame;
use crate::lab::Phase;
use crate::lab::baseline::{self, Profile};
use crate::lab::build::{Build, CompileError, Flavour, Launch, Rejection};
use crate::lab::earlier::{Earlier, StillKnown};
use crate::lab::listing;
use crate::lab::workshop::Workshop;
use crate::model::{Stop, Test};
use anyhow::Result;

/// After this many searches, all that is still suspect is left alone at once.
const MAX_SEARCHES: usize = 6;

pub struct Prepared {
    pub flavour: Flavour,
    pub sources: Sources,
    pub profiles: Vec<Profile>,
    pub left_out: Vec<(String, String)>,
    /// All that rustdoc found, each with whether it is ignored.
    pub doctests: Vec<(Test, bool)>,
    warnings: Vec<CompileError>,
}

/// Which tests an attempt runs.
#[derive(Clone, Copy)]
enum Tests<'a> {
    /// But for those that an earlier run stands for.
    All(Option<&'a Earlier>),
    /// By their keys.
    Only(&'a [String]),
}

enum Attempt {
    Passed(Prepared),
    /// rustc's errors pointed at nothing that could be withdrawn.
    Rejected(Rejection),
    Failed(Vec<Profile>),
}

pub fn prepare(
    workshop: &mut Workshop,
    plan: &mut Plan,
    mut earlier: Option<&Earlier>,
) -> Result<Prepared> {
    let mut first_plan = plan.clone();
    let (mut plain_passes, mut searches) = (false, 0);
    loop {
        // After a setback the build may be another than the earlier run had.
        let setback = match attempt(workshop, plan, Tests::All(earlier.take()))? {
            Attempt::Passed(prepared) => {
                plan.read_previews(&prepared.sources, &prepared.warnings);
                return Ok(prepared);
            }
            setback if workshop.give_up_shortcuts() => {
                // What a shortcut broke says nothing about any fault.
                if matches!(setback, Attempt::Rejected(_)) {
                    *plan = first_plan.clone();
                }
                continue;
            }
            setback if plan.probes.units().is_empty() => {
                return Err(broken_project(workshop, setback));
            }
            setback => setback,
        };
        let failing: Vec<String> = match &setback {
            Attempt::Failed(broken) => broken.iter().map(|profile| profile.test.key()).collect(),
            _ => Vec::new(),
        };
        let all = plan.probes.units();
        if !plain_passes {
            match attempt(workshop, &mut without(plan, &all), Tests::Only(&failing))? {
                Attempt::Passed(_) => plain_passes = true,
                setback => return Err(broken_project(workshop, setback)),
            }
        }
        // One test at a time, since each may have its own reason.
        let failing = &failing[..failing.len().min(1)];
        let mut passes_without = |units: &[Unit]| {
            Ok(matches!(
                attempt(workshop, &mut without(plan, units), Tests::Only(failing))?,
                Attempt::Passed(_)
            ))
        };
        let ran = suspects(plan, &setback);
        let suspects = if !ran.is_empty() && passes_without(&ran)? {
            ran
        } else {
            all
        };
        searches += 1;
        let culprits = if searches <= MAX_SEARCHES {
            last_culprit(&suspects, passes_without)?
        } else {
            suspects
        };
        workshop.job.notice(explain(plan, &setback, &culprits));
        plan.leave_alone(&culprits);
        first_plan.leave_alone(&culprits);
        // The setback was none of their doing.
        workshop.take_shortcuts();
    }
}

fn without<'a>(plan: &Plan<'a>, units: &[Unit]) -> Plan<'a> {
    let mut plan = plan.clone();
    plan.leave_alone(units);
    plan
}

/// Finds by halving the shortest start of `suspects` that must be left alone, and gives its last.
fn last_culprit(
    suspects: &[Unit],
    mut passes_without: impl FnMut(&[Unit]) -> Result<bool>,
) -> Result<Vec<Unit>> {
    let (mut too_few, mut enough) = (0, suspects.len());
    while too_few + 1 < enough {
        let middle = too_few.midpoint(enough);
        if passes_without(&suspects[..middle])? {
            enough = middle;
        } else {
            too_few = middle;
        }
    }
    Ok(vec![suspects[enough - 1]])
}

/// What the first failing test ran.
fn suspects(plan: &Plan, setback: &Attempt) -> Vec<Unit> {
    let Attempt::Failed(broken) = setback else {
        return Vec::new();
    };
    broken[0]
        .marks
        .iter()
        .filter_map(|&(slot, _)| plan.probes.unit_in(slot))
        .collect()
}

fn explain(plan: &Plan, setback: &Attempt, culprits: &[Unit]) -> String {
    let harm = match setback {
        Attempt::Failed(broken) => format!("`{}` fails", broken[0].test.name),
        _ => "the build fails".to_owned(),
    };
    match culprits {
        [Unit::Function(function)] => {
            let (file, function) = plan.survey.function(*function);
            format!(
                "{harm} with guards in `{}` ({}), so its faults are rebuilt one by one",
                function.name, file.path
            )
        }
        [Unit::Check(check)] => format!(
            "{harm} with a probe on a check in {}, so that check is not watched",
            plan.job.checks[*check].file
        ),
        _ => format!(
            "{harm} with guards in place, so {} functions and checks are left alone, and their faults are rebuilt one by one",
            culprits.len()
        ),
    }
}

/// Builds, and runs tests with no fault on.
fn attempt(workshop: &mut Workshop, plan: &mut Plan, tests: Tests) -> Result<Attempt> {
    let job = workshop.job;
    let flavour = if plan.probes.units().is_empty() {
        Flavour::Plain
    } else {
        Flavour::Guarded
    };
    job.enter(Phase::Build);
    let (sources, build) = match build(workshop, plan, flavour)? {
        Ok(built) => built,
        Err(rejection) => return Ok(Attempt::Rejected(rejection)),
    };
    job.enter(Phase::Doctests);
    let (only, mut known) = match tests {
        Tests::All(Some(earlier)) if flavour == Flavour::Guarded => {
            (None, earlier.still_known(plan))
        }
        Tests::All(_) => (None, StillKnown::default()),
        Tests::Only(keys) => (Some(keys), StillKnown::default()),
    };
    let needs_doctests = only.is_none_or(|keys| {
        keys.iter()
            .any(|key| key.contains(" - ") || key.contains(" doc "))
    });
    let doctests = match known.doctests.take() {
        Some(unbuilt) => unbuilt,
        None if needs_doctests => {
            let compiled = workshop.cargo.doctests(&build)?;
            compiled.into_iter().map(listing::of_doctest).collect()
        }
        None => Vec::new(),
    };

    let complaints = doctests.iter().filter_map(|(_, launch)| match launch {
        Some(Launch::Settled(complaint)) => complaint.as_deref(),
        _ => None,
    });
    if blame::withdraw_from_doctests(plan, &sources, &Vec::from_iter(complaints)) {
        return attempt(workshop, plan, tests);
    }

    let found = doctests
        .iter()
        .map(|(test, launch)| (test.clone(), launch.is_none()))
        .collect();

    if workshop.turns.try_write().is_err() {
        job.enter(Phase::EarlyRebuilds);
        drop(workshop.turns.write());
    }
    job.enter(Phase::Baseline);
    let (profiles, left_out) = {
        let bench = workshop.bench(plan, &sources, flavour)?;
        let mut listing = listing::list(&bench, &build.programs, doctests)?;
        listing
            .tests
            .retain(|(test, _)| only.is_none_or(|keys| keys.contains(&test.key())));
        let profiles = match &job.options.baseline {
            Some(recorded) => recorded.profiles(&bench, plan, &listing.tests)?,
            None => baseline::measure(&bench, &listing.tests, &known)?,
        };
        (profiles, listing.left_out)
    };
    if profiles.iter().any(|profile| profile.broken.is_some()) {
        return Ok(Attempt::Failed(
            profiles
                .into_iter()
                .filter(|profile| profile.broken.is_some())
                .collect(),
        ));
    }
    Ok(Attempt::Passed(Prepared {
        flavour,
        sources,
        profiles,
        left_out,
        doctests: found,
        warnings: build.warnings,
    }))
}

/// Builds again and again, each time without the faults that rustc rejects.
fn build(
    workshop: &mut Workshop,
    plan: &mut Plan,
    flavour: Flavour,
) -> Result<Result<(Sources, Build), Rejection>> {
    loop {
        let sources = plan.guarded();
        match workshop.build(&sources, flavour)? {
            Ok(build) => return Ok(Ok((sources, build))),
            Err(rejection) if !blame::withdraw(plan, &sources, &rejection.errors) => {
                return Ok(Err(rejection));
            }
            Err(_) => {}
        }
    }
}

fn broken_project(workshop: &Workshop, setback: Attempt) -> anyhow::Error {
    let arguments = &workshop.job.project.cargo_arguments;
    Stop::Baseline(match setback {
        Attempt::Failed(broken) => {
            let first = &broken[0];
            let others: Vec<&str> = broken[1..].iter().map(|profile| profile.test.name.as_str()).collect();
            let also = if others.is_empty() { String::new() } else { format!("\nnote: these fail too: {}", others.join(", ")) };
            format!(
                "`{}` fails before any fault is applied\n\n{}\n{also}\nhelp: reproduce it with `{}`\nhelp: if it cannot run here, leave it out with `--skip-test '{}'`",
                first.test.name,
                first.broken.as_deref().unwrap_or_default().trim(),
                first.reproduction(arguments),
                first.test.stable_name,
            )
        }
        Attempt::Rejected(rejection) => format!(
            "the project does not build before any fault is applied\n\n{}\n\nhelp: reproduce it with `cargo test {} --no-run`",
            rejection.report(),
            arguments.join(" "),
        ),
        Attempt::Passed(_) => String::new(),
    })
    .into()
}
