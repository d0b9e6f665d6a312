//! Judges faults through the store, and says what was reused and what is left.

use super::progress::Progress;
use super::session::Session;
use super::{Exit, console};
use crate::evidence::{Fingerprint, InputState, Reuse, Snapshot, Store};
use crate::model::{Fault, Judgement, Suite};
use crate::report::words::{count, printable_line};
use crate::run::Job;
use crate::schedule::SharedBaseline;
use anyhow::Result;
use std::collections::HashMap;

#[derive(Default)]
pub struct Judged {
    pub suite: Suite,
    /// By fault id. Some are missing if the run was stopped.
    pub judgements: HashMap<String, Judgement>,
    pub notices: Vec<String>,
    pub reuse: Reuse,
    pub is_interrupted: bool,
}

/// With nothing changed and nothing left to judge, the lab is not entered.
pub fn judge(
    job: &Job,
    session: &Session,
    out: &camino::Utf8Path,
    shared: Option<&SharedBaseline>,
    fresh: bool,
    progress: &Progress,
) -> Result<Judged> {
    let (project, faults) = (job.project, job.faults);
    let mut store = open_store(job, session, out, fresh)?;
    store.set_muted_runs(!job.options.is_narrowed);
    store.set_test_crates(&project.test_crates.named);
    let recalled = store.recall(faults, job.branches)?;
    let outcome = match recalled {
        Some(_) => Ok(()),
        None => job.judge(&mut store, shared),
    };
    let (notices, reuse) = (progress.finish(), store.reuse());
    let is_interrupted = outcome
        .as_ref()
        .is_err_and(|it| Exit::after(it) == Exit::Interrupted);
    if !is_interrupted {
        outcome?;
    }
    if !is_interrupted && recalled.is_none() && reuse.faults == faults.len() {
        store.finish(&notices)?;
    }
    let (suite, judgements) = store.into_results();
    Ok(Judged {
        suite,
        judgements,
        notices: recalled.unwrap_or(notices),
        reuse,
        is_interrupted,
    })
}

pub fn open_store<'a>(
    job: &Job<'a>,
    session: &'a Session,
    out: &camino::Utf8Path,
    fresh: bool,
) -> Result<Store<'a>> {
    let project = job.project;
    let files = &session.config.config.files;
    let own = [
        session.config.path.clone(),
        session.accepted_path(),
        session.full_out(),
        out.into(),
    ];
    let mut settings = Fingerprint::of_settings(project, job.options);
    // What tests may write decides whether they pass.
    if files.unsupervised || !files.writable.is_empty() {
        let rights = format!("{settings}{:?}{}", files.writable, files.unsupervised);
        settings = blake3::hash(rights.as_bytes()).to_hex()[..settings.len()].to_owned();
    }
    let (store, damage) = Store::open(
        &session.folder().join("journals"),
        &settings,
        Snapshot::new(&project.files, job.checks, &project.packages),
        InputState::new(project, &files.ignore, &own)?,
        fresh,
    )?;
    console::warnings(damage);
    Ok(store)
}

/// Why a run stopped early, and how to go on. `None` if it has judged every fault.
pub fn what_is_left(all: &[&Fault], judged: &Judged, fresh: bool) -> Option<String> {
    let left = all
        .iter()
        .filter(|it| !judged.judgements.contains_key(&it.id));
    let named = left.clone().filter(|it| it.claims.is_some()).count();
    let left = Some(left.count()).filter(|&it| it > 0)?;
    let cause = match judged.is_interrupted {
        true => "The run was interrupted",
        false => "The budget ran out",
    };
    let all = count(all.len(), "fault");
    let without = if fresh { ", without --fresh," } else { "" };
    Some(format!(
        "{cause} with {left} of {all} left, {named} of them named.\nRun the same command again{without} to go on."
    ))
}

/// Empty for a first run.
pub fn reuse_line(reuse: &Reuse) -> String {
    match &reuse.discarded_by {
        Some(cause) => format!(
            "Reused nothing: any result may depend on what changed in {}.",
            printable_line(cause)
        ),
        None if reuse.reused_faults + reuse.reused_cells == 0 => String::new(),
        None => format!(
            "Reused {} of {}, and {} of {} in full.",
            reuse.reused_cells,
            count(reuse.cells, "cell"),
            reuse.reused_faults,
            count(reuse.faults, "fault"),
        ),
    }
}
