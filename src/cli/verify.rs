//! `verify`: judges faults with both engines, and reports each difference.

use super::arguments::Verify;
use super::mutate::nothing_to_judge;
use super::progress::Progress;
use super::session::Session;
use super::{Exit, console};
use crate::analysis::{Answer, sample};
use crate::evidence::Store;
use crate::faults;
use crate::model::{Engine, Fault, RunOptions};
use crate::report::terminal;
use crate::run::Job;
use anyhow::{Result, ensure};
use std::time::Instant;

/// How often a kill must be seen before a difference is believed.
const REPEATS: u32 = 8;

pub fn verify(arguments: &Verify) -> Result<Exit> {
    let mut session = Session::load(&arguments.project)?;
    let chosen = session.choose(&arguments.which)?;
    let all: Vec<&Fault> = chosen
        .found
        .faults
        .iter()
        .filter(|fault| fault.needs_judging())
        .collect();
    ensure!(!all.is_empty(), nothing_to_judge(&chosen));
    let faults = sample(&all, arguments.sample.map_or(all.len(), usize::from));

    let _lock = session.lock()?;
    let lab = session.lab(&session.full_out())?;
    let checks = faults::checks(&session.project, &session.config.config);
    let mut usual = session.run_options(&arguments.how);
    usual.tests.first_kill_for_generated = false;
    let judge = |faults: &[&Fault], options: RunOptions| -> Result<Vec<Answer>> {
        let (mut store, progress) = (Store::in_memory(), Progress::new(Instant::now()));
        let job = Job {
            project: &session.project,
            faults,
            checks: &checks,
            options: &options,
            lab: &lab,
            on_event: &|event| progress.show(event),
        };
        let judged = job.judge(&mut store, None);
        progress
            .finish()
            .iter()
            .for_each(|notice| console::warning(notice));
        judged?;
        let (suite, judgements) = store.into_results();
        Ok(faults
            .iter()
            .map(|fault| Answer::new(&suite, &judgements[&fault.id]))
            .collect())
    };
    let switched = judge(&faults, usual.clone())?;
    let rebuilt = judge(
        &faults,
        RunOptions {
            rebuild_only: true,
            ..usual.clone()
        },
    )?;
    let through_switch = switched
        .iter()
        .filter(|answer| answer.engine == Engine::Switch)
        .count();
    let answers = faults
        .iter()
        .copied()
        .zip(switched)
        .zip(rebuilt)
        .map(|((fault, switched), rebuilt)| (fault, switched, rebuilt));
    let mut differing: Vec<(&Fault, Answer, Answer)> = answers
        .filter(|(_, switched, rebuilt)| !switched.agrees_with(rebuilt))
        .collect();

    // A test that fails by chance, or a stop that was not confirmed, is no difference between the engines.
    let mut settled = Vec::new();
    if !differing.is_empty() {
        let doubted: Vec<&Fault> = differing.iter().map(|&(fault, ..)| fault).collect();
        let careful = RunOptions {
            confirm_every_stop: true,
            repeat: usual.repeat.max(REPEATS),
            ..usual
        };
        let again = judge(&doubted, careful.clone())?.into_iter().zip(judge(
            &doubted,
            RunOptions {
                rebuild_only: true,
                ..careful
            },
        )?);
        for ((fault, first, first_rebuilt), (switched, rebuilt)) in
            std::mem::take(&mut differing).into_iter().zip(again)
        {
            if switched.agrees_with(&rebuilt) && first.is_caught() == rebuilt.is_caught() {
                settled.push((fault, first, first_rebuilt));
            } else if switched.agrees_with(&rebuilt) {
                differing.push((fault, first, rebuilt));
            } else {
                differing.push((fault, switched, rebuilt));
            }
        }
    }
    console::print(&terminal::verification(
        &session.project,
        &differing,
        &settled,
        faults.len(),
        through_switch,
    ));
    Ok(if differing.is_empty() {
        Exit::Holds
    } else {
        Exit::Fails
    })
}
