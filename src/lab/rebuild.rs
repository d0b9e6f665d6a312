//! The rebuild engine: applies one patch, builds, and runs every test. Slow, and plainly right.

use super::build::{Build, DOC, Flavour, Launch, Rejection};
use super::listing::of_doctest;
use super::runtime::layout::NONE;
use super::switch::{Owner, Placement, Plan, Prepared, Sources};
use super::trial::{Explained, Hearing};
use super::workshop::Workshop;
use crate::model::{Cell, Compiled, Edit, Engine, Form, Outcome, Role, Stop, Trial, Verdict};
use anyhow::Result;
use std::collections::HashMap;

pub fn judge(
    workshop: &mut Workshop,
    plan: &Plan,
    prepared: &Prepared,
    explained: &Explained,
) -> Result<()> {
    let job = workshop.job;
    for fault in
        (0..job.faults.len()).filter(|&fault| matches!(plan.placements[fault], Placement::Rebuild))
    {
        if let Some(known) = job.still_to_judge(fault, explained)? {
            let outcome = Rebuild {
                plan,
                prepared,
                explained,
                fault,
                known,
            }
            .outcome(workshop)?;
            job.record(fault, Engine::Rebuild, outcome)?;
        }
    }
    Ok(())
}

struct Rebuild<'a> {
    plan: &'a Plan<'a>,
    prepared: &'a Prepared,
    explained: &'a Explained,
    fault: usize,
    known: Vec<Cell>,
}

impl Rebuild<'_> {
    fn outcome(&self, workshop: &mut Workshop) -> Result<Outcome> {
        let fault = workshop.job.faults[self.fault];
        // Probes count steps and name checks. They stay only while they cannot be what rustc objects to.
        let flavour = self.prepared.flavour;
        let mut sources = self.plan.patched(self.fault, flavour == Flavour::Guarded);
        let mut built = workshop.build(&sources, flavour)?;
        if built
            .as_ref()
            .is_err_and(|rejection| touches_a_probe(rejection, &sources))
        {
            sources = self.plan.patched(self.fault, false);
            built = workshop.build(&sources, flavour)?;
        }
        let build = match built {
            Ok(build) => build,
            Err(rejection) => return Ok(Outcome::Unviable(rejection.summary())),
        };
        let is_rust = |path| {
            workshop
                .job
                .project
                .file(path)
                .is_some_and(|file| file.role != Role::Data)
        };
        let must_compile =
            fault.compiled == Compiled::Yes && is_rust(&fault.file) && workshop.sources_changed;
        if must_compile && !build.did_work && !self.is_left_out(workshop)? {
            return Err(Stop::Bug(format!(
                "cargo called the project fresh with the fault `{}` applied",
                fault.name
            ))
            .into());
        }
        if must_compile && !build.did_work {
            return Ok(Outcome::NotCompiled);
        }
        let outcome = Outcome::Ran(self.trial(workshop, &build, &sources)?);
        if fault.compiled == Compiled::Maybe
            && outcome.verdict() == Verdict::Survived
            && self.is_left_out(workshop)?
        {
            return Ok(Outcome::NotCompiled);
        }
        Ok(outcome)
    }

    fn trial(&self, workshop: &Workshop, build: &Build, sources: &Sources) -> Result<Trial> {
        let profiles = &self.prepared.profiles;
        let mut launches = build.launches(profiles);
        let is_doctest = |test: &u32| profiles[*test as usize].test.target_kind == DOC;
        let (doctests, others): (Vec<u32>, Vec<u32>) =
            (0..profiles.len() as u32).partition(is_doctest);
        let mut cells = Vec::new();
        // Doctests take longest to compile, so a first kill elsewhere spares them.
        for tests in [others, doctests]
            .into_iter()
            .filter(|tests| !tests.is_empty())
        {
            let is_known = |test: &u32| self.known.iter().any(|cell| cell.test == *test);
            if is_doctest(&tests[0]) && !tests.iter().all(is_known) {
                let compiled = workshop.cargo.doctests(build)?.into_iter().map(of_doctest);
                let mut compiled: HashMap<String, Option<Launch>> = compiled
                    .map(|(test, launch)| (test.key(), launch))
                    .collect();
                for &test in &tests {
                    launches[test as usize] = compiled
                        .remove(&profiles[test as usize].test.key())
                        .flatten();
                }
            }
            let bench = workshop.bench(self.plan, sources, build.flavour)?;
            let fault = workshop.job.faults[self.fault];
            let hearing = Hearing {
                bench: &bench,
                profiles,
                launches: &launches,
                explained: self.explained,
                fault,
                active: NONE,
                known: &self.known,
            };
            if hearing.stops_at_first_kill() {
                cells.extend(
                    bench
                        .pool
                        .with_a_worker(|worker| hearing.run_all(worker, &tests))?
                        .0,
                );
                if cells.iter().any(Cell::is_kill) {
                    break;
                }
            } else {
                let settled = cells.len();
                cells.extend(
                    bench
                        .pool
                        .each(&tests, |worker, &test| hearing.first_look(worker, test))?,
                );
                bench
                    .pool
                    .with_a_worker(|worker| hearing.settle(worker, &mut cells, settled))?;
            }
        }
        cells.sort_by_key(|cell| cell.test);
        Ok(Trial {
            reached_by: None,
            differs_in: None,
            complete: cells.len() == profiles.len(),
            cells,
        })
    }

    /// Whether the project still builds with an error in the fault's place.
    fn is_left_out(&self, workshop: &mut Workshop) -> Result<bool> {
        let fault = workshop.job.faults[self.fault];
        let error_at = |edit: &Edit, span, end: &str| Edit {
            file: edit.file.clone(),
            span,
            replacement: format!("compile_error!(\"\"){end}"),
        };
        // Code that is switched off must still parse, so the error takes the place of a whole node.
        let edits: Vec<Edit> = match fault.form {
            Form::Operator { right: span, .. }
            | Form::DropUnary { operand: span }
            | Form::DropArm { pattern: span, .. } => vec![error_at(&fault.edits[0], span, "")],
            _ => {
                let error = |edit: &Edit| match edit.replacement.trim_end() {
                    _ if edit.span.is_empty() && edit.replacement.starts_with(' ') => Edit {
                        replacement: " + compile_error!(\"\")".to_owned(),
                        ..edit.clone()
                    },
                    text if text.is_empty() || text.ends_with(';') => {
                        error_at(edit, edit.span, ";")
                    }
                    _ => error_at(edit, edit.span, ""),
                };
                fault.edits.iter().map(error).collect()
            }
        };
        let sources = self.plan.with_edits(
            self.fault,
            self.prepared.flavour == Flavour::Guarded,
            &edits,
        );
        Ok(workshop.build(&sources, self.prepared.flavour)?.is_ok())
    }
}

fn touches_a_probe(rejection: &Rejection, sources: &Sources) -> bool {
    let places = rejection.errors.iter().flat_map(|error| &error.places);
    let mut owners = places
        .filter_map(|(file, span)| Some(sources.get(file)?.owners_in(*span)))
        .flatten();
    owners.any(|owner| matches!(owner, Owner::Function(_) | Owner::Check(_)))
}
