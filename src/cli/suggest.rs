//! `suggest`: prints tests that are proved to kill survivors.

use super::arguments::Suggest;
use super::draft::Draft;
use super::options::{How, Which};
use super::output::Output;
use super::progress::Progress;
use super::session::Session;
use super::{Exit, console, incremental};
use crate::analysis::Review;
use crate::evidence::{Evidence, FaultEntry, SUGGESTIONS_FILE, Suggestions};
use crate::exec::{self, Lab};
use crate::faults;
use crate::model::{Fault, RunOptions};
use crate::report::{is_called, label, terminal};
use crate::run::Job;
use crate::suggest::Request;
use anyhow::{Result, bail, ensure};
use std::collections::HashSet;
use std::time::Instant;

const MAX_DOCUMENTS: usize = 500;

pub fn suggest(arguments: &Suggest) -> Result<Exit> {
    let start = Instant::now();
    exec::exit_on_interrupt()?;
    console::reserve_stdout();
    let mut session = Session::load(&arguments.stored.project)?;
    let output = Output::of_last_run(&session, &arguments.stored);
    let (evidence, out) = (output.read()?, output.folder().to_owned());
    let lab = session.lab(&out)?;
    // A test that was added since may have closed what this would claim.
    if let Some(stale) = output.staleness_in(&lab, &evidence) {
        bail!(stale);
    }
    let wanted = wanted(&session, &evidence, &arguments.ids)?;
    let mut chosen = session.choose(&Which::default(), None)?;
    let judged = HashSet::<_>::from_iter(evidence.faults.iter().map(|it| &it.id));
    chosen.found.faults.retain(|it| judged.contains(&it.id));
    let packages = evidence.tests.iter().map(|it| &*it.package);
    (session.project).build_as(&evidence.scope.cargo_arguments, packages.collect());
    session.test_as(
        &evidence.scope.test_arguments,
        &evidence.scope.nextest_arguments,
    );

    let (project, to_judge) = (&session.project, chosen.to_judge());
    let survivors: Vec<&Fault> = to_judge
        .iter()
        .copied()
        .filter(|it| wanted.contains(&it.id))
        .collect();
    let mut found = Suggestions {
        complete: true,
        ..Suggestions::of(&evidence)
    };
    if !survivors.is_empty() {
        let _lock = session.lock()?;
        let progress = Progress::new(start);
        let options = RunOptions {
            deadline: arguments.budget.and_then(|it| start.checked_add(it)),
            ..session.run_options(&how(arguments, &evidence))?
        };
        let job = Job {
            lab: &lab,
            project,
            faults: &to_judge,
            checks: &faults::checks(project, &session.config.config),
            branches: &chosen.found.branches,
            options: &options,
            on_event: &|event| progress.show(event),
        };
        let formatter = |file: &_, code: &str| project.format(file, code);
        let documents = documents(&session, &lab);
        let request = Request::new(
            project,
            &evidence,
            &survivors,
            &documents,
            std::env::home_dir().and_then(|it| it.try_into().ok()),
            arguments.seed,
            &formatter,
        );
        let answer = job.suggest(
            request,
            &incremental::open_store(&job, &session, &out, false)?,
        );
        console::warnings(progress.finish());
        found = answer?;
        Draft::of_text(
            &session.folder(),
            SUGGESTIONS_FILE,
            &serde_json::to_string(&found)?,
        )?
        .commit()?;
    }
    match arguments.json {
        true => console::print_json(&found)?,
        false => console::print_exactly(&found.diff),
    }
    console::print(&terminal::suggestions(&evidence, &found));
    Ok(Exit::Holds)
}

/// The ids of the survivors that are named, or else of all that nobody has called equivalent.
fn wanted(session: &Session, evidence: &Evidence, subjects: &[String]) -> Result<HashSet<String>> {
    let accepted = session.accepted()?;
    let review = Review::of(evidence, &accepted);
    let is_open = |it: &&FaultEntry| {
        it.verdict.is_survivor() && !it.is_equivalent() && review.argument(it).is_none()
    };
    if subjects.is_empty() {
        let open = evidence.faults.iter().filter(is_open);
        return Ok(open.map(|it| it.id.clone()).collect());
    }
    let mut all = Vec::new();
    for subject in subjects {
        let (survivors, others): (Vec<_>, Vec<_>) = (evidence.faults.iter())
            .filter(|it| is_called(it, subject))
            .partition(|it| it.verdict.is_survivor());
        if let ([], [other, ..]) = (&survivors[..], &others[..]) {
            bail!(
                "{} is no survivor: its verdict is `{}`",
                label(other),
                other.verdict.as_str()
            );
        }
        ensure!(
            !survivors.is_empty(),
            "no fault of the stored evidence is called `{subject}`"
        );
        all.extend(survivors);
    }
    Ok(all.into_iter().map(|it| it.id.clone()).collect())
}

fn how(arguments: &Suggest, evidence: &Evidence) -> How {
    let left_out = evidence.scope.tests_left_out.iter();
    let skipped = left_out.filter(|it| it.is_skipped());
    How {
        jobs: arguments.jobs,
        no_doctests: !evidence.scope.doctests,
        skip_tests: skipped.map(|it| it.name.clone()).collect(),
        ..How::default()
    }
}

/// The JSON files among the tests.
fn documents(session: &Session, lab: &Lab) -> Vec<String> {
    let is_one = |it: &camino::Utf8PathBuf| {
        it.extension() == Some("json") && it.iter().any(|it| it.starts_with("test"))
    };
    let paths = lab
        .file_hashes()
        .into_keys()
        .filter(is_one)
        .take(MAX_DOCUMENTS);
    let texts =
        paths.filter_map(|it| crate::project::read::prose(&session.project.root.join(it)).ok());
    texts.map(|it| it.as_str().to_owned()).collect()
}
