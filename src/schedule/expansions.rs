//! Has every compiler that the suite needs run once more, with proc macros that try out faults.

use super::binaries::Binaries;
use super::build::BuildRequest;
use super::cell::{End, Observation, Setup};
use super::compilation::Compilation;
use super::judging::Judging;
use super::limits::Limits;
use super::queue::Claim;
use super::scheduler::all;
use super::task::Task;
use crate::runtime::layout::{Candidate, NONE};
use anyhow::Result;
use camino::Utf8PathBuf;
use std::sync::Arc;

pub struct Expansions {
    /// Where the macros look for their orders.
    pub folder: Utf8PathBuf,
    /// Cargo's own.
    pub built: Vec<Compilation>,
    pub doctests: Vec<Compilation>,
    /// Those that tests start. A cargo keeps what it has built, so each may serve any such test.
    pub nested: Vec<Compilation>,
    /// By test.
    pub uses: Vec<Uses>,
}

/// What a test may depend on besides its own program.
#[derive(Clone, Copy, Debug, Default)]
pub struct Uses {
    pub programs: bool,
    pub examples: bool,
    pub compilers: bool,
}

/// Nothing has been learnt of the macros, for this reason.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unwatched(String);

/// Gives also the build that it has made, which takes the place of `guarded`.
pub async fn watch(
    judging: &Judging<'_>,
    guarded: &Binaries,
    candidates: Vec<Candidate>,
) -> Result<(Expansions, Binaries)> {
    let (port, plan, tests) = (judging.port, judging.plan, judging.tests);
    let give_up = |reason: &str| Err(Unwatched(reason.into()).into());
    let is_kept =
        |root: usize| !(guarded.build.regenerated).contains(&plan.survey.files[root].path);
    if !plan.macro_roots().all(|root| root.is_some_and(is_kept)) {
        return give_up("a proc macro's root file can hold no probe");
    }
    let count = candidates.len();
    let order = |reply| Task::WatchMacros(plan.slots.count(), candidates, reply);
    let (Some(folder), _) = port.ask(Claim::Everything, order).await? else {
        return give_up("macros cannot be watched on this system");
    };
    let mut request = BuildRequest {
        sources: Arc::new(plan.watched(&folder)),
        ..guarded.request.clone()
    };
    // It has no limit, since it has no fault and takes as long as its candidates do.
    request.config.first = None;
    request.config.has_own_caches = true;
    let mut watched = match Binaries::build(port, request).await? {
        Ok(binaries) => binaries,
        Err(rejection) => return give_up(&format!("the build fails: {}", rejection.summary())),
    };
    let built = take_compilations(judging, false).await?;
    if tests.iter().any(|it| it.test.is_doctest()) {
        watched.doctests(port).await?;
    }
    let doctests = take_compilations(judging, false).await?;
    let seen = run_with_no_fault(judging, &watched, 0..tests.len()).await?;
    let nested = take_compilations(judging, true).await?;

    let uses = Vec::from_iter(seen.iter().map(Uses::of));
    let is_broken =
        |&it: &usize| seen[it].failure.is_some() && (uses[it].compilers || !tests[it].test.flaky);
    if let Some(broken) = (0..tests.len()).find(is_broken) {
        return give_up(&format!(
            "`{}` fails while they are watched",
            tests[broken].test.name
        ));
    }
    if !(built.iter().chain(&doctests).chain(&nested)).all(|it| it.effects.len() == count) {
        return give_up("a compiler ended before its macro had reported");
    }
    watched.request.config.first = guarded.request.config.first;
    let expansions = Expansions {
        folder,
        built,
        doctests,
        nested,
        uses,
    };
    Ok((expansions, watched))
}

pub async fn take_compilations(judging: &Judging<'_>, is_last: bool) -> Result<Vec<Compilation>> {
    let task = |reply| Task::TakeCompilations { is_last, reply };
    Ok(judging.port.ask(Claim::Everything, task).await?.0)
}

async fn run_with_no_fault(
    judging: &Judging<'_>,
    watched: &Binaries,
    tests: impl Iterator<Item = usize>,
) -> Result<Vec<Observation>> {
    let on = judging.runner(watched);
    // The user's limit is for a test that has no faults to try out.
    let setup = Setup::new(NONE, Limits::of_baseline(None));
    all(tests.map(|it| on.run(&judging.tests[it], setup)).collect()).await
}

impl Uses {
    /// A cargo takes locks and a macro writes its report, so a test that runs either is not contained.
    fn of(seen: &Observation) -> Uses {
        let has_run = seen.end != End::NotStarted;
        Uses {
            programs: has_run && !seen.uses_one_program,
            examples: has_run && !seen.ignores_examples,
            compilers: has_run && !(seen.is_contained && seen.uses_one_program),
        }
    }
}
