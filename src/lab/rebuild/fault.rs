//! Builds one fault's patch, and runs every test against it.

use crate::lab::bench::Setup;
use crate::lab::build::{Build, DOC, Endless, Flavour, Launch, Rejection};
use crate::lab::cells::{Limits, Patience, unpoisoned};
use crate::lab::listing::of_doctest;
use crate::lab::process::check_interrupt;
use crate::lab::switch::{Owner, Plan, Prepared, Sources};
use crate::lab::trial::{Explained, Hearing};
use crate::lab::workshop::Workshop;
use crate::model::{Cell, Compiled, Edit, Form, Outcome, Role, Stop, Trial, Verdict};
use crate::runtime::layout::NONE;
use anyhow::Result;
use std::collections::HashMap;

pub struct Rebuild<'a> {
    pub plan: &'a Plan<'a>,
    pub prepared: &'a Prepared,
    pub explained: &'a Explained,
    pub fault: usize,
    pub known: Vec<Cell>,
    /// The project has never been built there with no fault, so a failed build may have another cause.
    pub is_annex: bool,
}

impl Rebuild<'_> {
    /// `None` if an annex cannot tell.
    pub fn outcome(&self, workshop: &mut Workshop) -> Result<Option<Outcome>> {
        let fault = workshop.job.faults[self.fault];
        // Probes count steps and name checks. They stay only while they cannot be what rustc objects to.
        let flavour = self.prepared.flavour;
        let mut sources = self.plan.patched(self.fault, flavour == Flavour::Guarded);
        let mut built = match workshop.build(&sources, flavour) {
            // Such as a compiler that ran out of memory beside the others.
            Err(_) if self.is_annex => return check_interrupt().map(|()| None),
            built => built?,
        };
        if built
            .as_ref()
            .is_err_and(|rejection| touches_a_probe(rejection, &sources))
        {
            sources = self.plan.patched(self.fault, false);
            built = workshop.build(&sources, flavour)?;
        }
        let build = match built {
            Ok(build) => build,
            Err(rejection) if self.is_annex && !rejection.names_a_place() => return Ok(None),
            Err(rejection) => return Ok(Some(Outcome::Unviable(rejection.summary()))),
        };
        let is_rust = |path| {
            workshop
                .job
                .project
                .file(path)
                .is_some_and(|file| file.role != Role::Data)
        };
        let must_compile = fault.compiled == Compiled::Yes
            && is_rust(&fault.file)
            && workshop.has_rewritten(&fault.file);
        if must_compile && !build.did_work && !self.is_left_out(workshop)? {
            return Err(Stop::Bug(format!(
                "cargo called the project fresh with the fault `{}` applied",
                fault.name
            ))
            .into());
        }
        if must_compile && !build.did_work {
            return Ok(Some(Outcome::NotCompiled));
        }
        let Some(mut trial) = self.trial(workshop, &build, &sources)? else {
            return Ok((!self.is_annex).then(|| Outcome::Unviable(Endless.to_string())));
        };
        self.control(workshop, &mut trial)?;
        let outcome = Outcome::Ran(trial);
        if fault.compiled == Compiled::Maybe
            && outcome.verdict() == Verdict::Survived
            && self.is_left_out(workshop)?
        {
            return Ok(Some(Outcome::NotCompiled));
        }
        Ok(Some(outcome))
    }

    /// `None` if the doctests never finish compiling, in an annex or with no kill by another test.
    fn trial(
        &self,
        workshop: &Workshop,
        build: &Build,
        sources: &Sources,
    ) -> Result<Option<Trial>> {
        let profiles = &self.prepared.profiles;
        let mut launches = build.launches(profiles);
        let is_doctest = |test: &u32| profiles[*test as usize].test.target_kind == DOC;
        let (doctests, others): (Vec<u32>, Vec<u32>) =
            (0..profiles.len() as u32).partition(is_doctest);
        let (mut cells, mut ready) = (Vec::new(), None);
        let unseen = self.plan.unseen_under(self.fault);
        // Doctests take longest to compile, so a first kill elsewhere spares them.
        for tests in [others, doctests]
            .into_iter()
            .filter(|tests| !tests.is_empty())
        {
            let is_known = |test: &u32| Cell::is_settled_in(&self.known, *test);
            if is_doctest(&tests[0]) && !tests.iter().all(is_known) {
                ready = None;
                if !self.add_doctests(workshop, build, &mut launches)? {
                    if cells.iter().any(Cell::is_kill) && !self.is_annex {
                        break;
                    }
                    return Ok(None);
                }
            }
            let (bench, _turn) = match &mut ready {
                Some(ready) => ready,
                None => {
                    let turn = unpoisoned(workshop.turns.write());
                    ready.insert((workshop.bench(self.plan, sources, build.flavour)?, turn))
                }
            };
            let fault = workshop.job.faults[self.fault];
            let hearing = Hearing {
                bench,
                profiles,
                launches: &launches,
                explained: self.explained,
                fault,
                active: NONE,
                known: &self.known,
                unseen: &unseen,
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
        Ok(Some(Trial {
            reached_by: None,
            differs_in: None,
            complete: cells.len() == profiles.len(),
            cells,
        }))
    }

    /// Tells whether they were compiled in time.
    fn add_doctests(
        &self,
        workshop: &Workshop,
        build: &Build,
        launches: &mut [Option<Launch>],
    ) -> Result<bool> {
        let _turn = unpoisoned(workshop.turns.read());
        let Some(doctests) = workshop.cargo.doctests_in_time(build)? else {
            return Ok(false);
        };
        let compiled = doctests.into_iter().map(of_doctest);
        let mut compiled: HashMap<_, _> = compiled
            .map(|(test, launch)| (test.key(), launch))
            .collect();
        for (profile, launch) in self.prepared.profiles.iter().zip(launches) {
            if profile.test.target_kind == DOC {
                *launch = compiled.remove(&profile.test.key()).flatten();
            }
        }
        Ok(true)
    }

    /// A test that still fails once the fault is gone was broken by leftovers, and is no killer.
    fn control(&self, workshop: &mut Workshop, trial: &mut Trial) -> Result<()> {
        let profile = |cell: &Cell| &self.prepared.profiles[cell.test as usize];
        let is_doubted = |cell: &&mut Cell| {
            cell.is_kill()
                && profile(cell).shares_state()
                && !self.known.iter().any(|known| known.test == cell.test)
        };
        let doubted: Vec<&mut Cell> = trial.cells.iter_mut().filter(is_doubted).collect();
        if doubted.is_empty() {
            return Ok(());
        }
        let flavour = self.prepared.flavour;
        let sources = self
            .plan
            .with_edits(self.fault, flavour == Flavour::Guarded, &[]);
        let build = workshop.build(&sources, flavour)?.map_err(|rejection| {
            Stop::Baseline(format!(
                "the project no longer builds with no fault:\n{}",
                rejection.report()
            ))
        })?;
        let mut launches = build.launches(&self.prepared.profiles);
        if doubted
            .iter()
            .any(|cell| profile(cell).test.target_kind == DOC)
            && !self.add_doctests(workshop, &build, &mut launches)?
        {
            return Err(Stop::Baseline(Endless.to_string()).into());
        }
        let _turn = unpoisoned(workshop.turns.write());
        let bench = workshop.bench(self.plan, &sources, flavour)?;
        for cell in doubted {
            let profile = profile(cell);
            if let (Some(launch), Some(failure)) =
                (&launches[cell.test as usize], &mut cell.failure)
            {
                let limits =
                    Limits::of_cell(Patience::Long, profile.usual, workshop.job.options.timeout);
                let setup = Setup {
                    alone: true,
                    ..Setup::new(NONE, limits)
                };
                let run = bench
                    .pool
                    .with_a_worker(|worker| bench.run(worker, profile, launch, setup))?;
                failure.unstable = run.failure.is_some();
            }
        }
        Ok(())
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
