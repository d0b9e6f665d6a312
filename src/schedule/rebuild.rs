//! The rebuild engine: applies one patch, builds, and runs every test. Slow, and plainly right.

use super::binaries::{Binaries, ENDLESS_DOCTESTS};
use super::build::{BuildRequest, Rejection, Targets};
use super::cell::Dir;
use super::fault_run::FaultRun;
use super::judging::Judging;
use super::runner::Runner;
use super::scheduler::Port;
use crate::instrument::Sources;
use crate::model::{Compiled, Edit, Fault, Form, Item, Outcome, Role, Stop, Trial, Verdict};
use anyhow::{Result, ensure};
use std::sync::Arc;

/// The project has never been built in a spare folder with no fault, so a failure there may have another cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Undecided(String);

pub struct Rebuild<'a> {
    pub judging: &'a Judging<'a>,
    pub port: Port,
    /// All but its sources serve for each build.
    pub template: BuildRequest,
    pub fault: usize,
}

/// Doctests take longest to compile, so they come last and a first kill elsewhere spares them.
pub fn batches(judging: &Judging) -> [Vec<u32>; 2] {
    let is_doctest = |test: &u32| judging.tests[*test as usize].test.is_doctest();
    let (doctests, others) = (0..judging.tests.len() as u32).partition(is_doctest);
    [others, doctests]
}

impl Rebuild<'_> {
    pub async fn outcome(&self) -> Result<Outcome> {
        let plan = self.judging.plan;
        let fault = plan.faults[self.fault];
        // Probes count steps and name checks. They stay only while they cannot be what rustc objects to.
        let sources = Arc::new(self.sources(&fault.edits));
        let mut built = self.build(sources.clone()).await?;
        if built
            .as_ref()
            .is_err_and(|it| sources.blames_a_probe(&it.errors))
        {
            tracing::debug!(fault = %fault.id, "is built again with no probes, which rustc rejects");
            built = (self.build(Arc::new(plan.patched(self.fault, false, &fault.edits)))).await?;
        }
        let binaries = match built {
            Ok(binaries) => binaries,
            Err(rejection) => return Ok(Outcome::Unviable(rejection.summary())),
        };
        if binaries.build.undoes(fault) {
            return Ok(Outcome::NotCompiled);
        }
        let must_compile = fault.compiled == Compiled::Yes
            && (plan.project.file(&fault.file)).is_some_and(|it| it.role != Role::Data)
            && binaries.build.rewritten.contains(&fault.file);
        if must_compile && !binaries.build.did_work {
            let name = &fault.name;
            let bug = format!("cargo called the project fresh with the fault `{name}` applied");
            ensure!(self.is_left_out(fault).await?, Stop::Bug(bug));
            return Ok(Outcome::NotCompiled);
        }
        let outcome = self.run_tests(&binaries).await?;
        let is_left_out = fault.compiled == Compiled::Maybe
            && outcome.verdict() == Verdict::Survived
            && self.is_left_out(fault).await?;
        Ok(if is_left_out {
            Outcome::NotCompiled
        } else {
            outcome
        })
    }

    pub async fn run_tests(&self, binaries: &Binaries) -> Result<Outcome> {
        let &Judging {
            options,
            plan,
            tests,
            ..
        } = self.judging;
        let run = FaultRun {
            unseen: &plan.unseen_under(self.fault),
            ..self.judging.fault_run(self.fault)
        };
        let on = Runner::new(&self.port, options, binaries);
        let ([others, doctests], mut cells) = (batches(self.judging), Vec::new());
        run.face(&on, &others, &mut cells).await?;
        if !run.is_over(&cells) {
            let are_known = run.open_tests(&[&doctests]).is_empty();
            if are_known || binaries.compile_doctests(&self.port).await? {
                run.face(&on, &doctests, &mut cells).await?;
            } else if self.template.dir != Dir::MAIN {
                return Err(Undecided(ENDLESS_DOCTESTS.into()).into());
            } else if !cells.iter().any(|cell| cell.is_kill()) {
                return Ok(Outcome::Unviable(ENDLESS_DOCTESTS.into()));
            }
        }
        cells.sort_by_key(|cell| cell.test);

        let doubted = Vec::from_iter(cells.iter_mut().filter(|cell| run.needs_control(cell)));
        if !doubted.is_empty() {
            let mut request = self.template.clone();
            if request.config.macro_fault.take().is_none() {
                request = self.request(Arc::new(self.sources(&[])));
            }
            let unfaulted = Binaries::build_again(&self.port, request).await?;
            for cell in doubted {
                run.control(&Runner::new(&self.port, options, &unfaulted), cell)
                    .await?;
            }
        }
        Ok(Outcome::Ran(Trial {
            complete: cells.len() == tests.len(),
            cells,
            ..Trial::default()
        }))
    }

    /// Whether the project still builds with an error in the fault's place.
    async fn is_left_out(&self, fault: &Fault) -> Result<bool> {
        let sources = Arc::new(self.sources(&errors_in_place_of(fault)));
        Ok(self.build(sources).await?.is_ok())
    }

    async fn build(&self, sources: Arc<Sources>) -> Result<Result<Binaries, Rejection>> {
        match Binaries::build_patch(&self.port, self.request(sources)).await? {
            Err(rejection) if self.template.dir != Dir::MAIN && !rejection.names_a_place() => {
                Err(Undecided(rejection.summary()).into())
            }
            built => Ok(built),
        }
    }

    fn sources(&self, edits: &[Edit]) -> Sources {
        (self.judging.plan).patched(self.fault, self.template.config.is_guarded, edits)
    }

    fn request(&self, sources: Arc<Sources>) -> BuildRequest {
        let (plan, mut request) = (self.judging.plan, self.template.clone());
        let is_inside_a_body = |edit: &Edit| {
            let file = plan
                .project
                .file(&edit.file)
                .filter(|it| it.role == Role::Code && !it.runs_in_compiler);
            let item = file.and_then(|it| it.item_around(edit.span, Item::is_function));
            item.is_some_and(|Item { body, facts, .. }| {
                let shows = facts.is_const || facts.is_async || facts.returns_impl;
                let reaches_out = facts.declares_globals || facts.has_inline_const;
                body.is_some_and(|it| it.encloses(edit.span)) && !shows && !reaches_out
            })
        };
        // Any other edit may keep an example from compiling.
        if !plan.faults[self.fault].edits.iter().all(is_inside_a_body) {
            request.config.targets = Targets::All;
        }
        BuildRequest { sources, ..request }
    }
}

/// Code that is switched off must still parse, so each error takes the place of a whole node.
fn errors_in_place_of(fault: &Fault) -> Vec<Edit> {
    let error_at = |edit: &Edit, span, (before, after): (&str, &str)| Edit {
        file: edit.file.clone(),
        span,
        replacement: format!("{before}compile_error!(\"\"){after}"),
    };
    if let Form::Operator { right: span, .. }
    | Form::DropUnary { operand: span }
    | Form::Try { operand: span, .. }
    | Form::DropArm { pattern: span } = fault.form
    {
        return vec![error_at(&fault.edits[0], span, ("", ""))];
    }
    if let Form::Branch { body } = fault.form {
        return vec![error_at(&fault.edits[0], body, ("{ ", " }"))];
    }
    let around = |edit: &Edit| match edit.replacement.trim_end() {
        _ if edit.span.is_empty() && edit.replacement.starts_with(' ') => (" + ", ""),
        text if text.is_empty() || text.ends_with(';') => ("", ";"),
        _ => ("", ""),
    };
    Vec::from_iter(
        fault
            .edits
            .iter()
            .map(|it| error_at(it, it.span, around(it))),
    )
}
