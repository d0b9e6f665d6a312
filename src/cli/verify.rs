//! `verify`: judges faults with both engines, and reports each difference.

use super::arguments::Verify;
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
use itertools::izip;
use std::time::Instant;

/// How often a kill must be seen before a difference is believed.
const REPEATS: u32 = 8;

pub fn verify(arguments: &Verify) -> Result<Exit> {
    let mut session = Session::load_for(
        &arguments.project,
        &arguments.which,
        &arguments.tests,
        false,
    )?;
    let chosen = session.choose(&arguments.which, None)?;
    let all = chosen.to_judge();
    ensure!(!all.is_empty(), chosen.nothing_to_judge());
    let faults = sample(&all, arguments.sample.map_or(all.len(), usize::from));

    let _lock = session.lock()?;
    let lab = session.lab(&session.full_out())?;
    let checks = faults::checks(&session.project, &session.config.config);
    let mut usual = session.run_options(&arguments.how)?;
    usual.tests.first_kill_for_generated = false;
    let judge = |faults: &[&Fault], options: &RunOptions| -> Result<Vec<Answer>> {
        let (mut store, progress) = (Store::in_memory(), Progress::new(Instant::now()));
        let job = Job {
            project: &session.project,
            faults,
            checks: &checks,
            branches: &[],
            options,
            lab: &lab,
            on_event: &|event| progress.show(event),
        };
        let judged = job.judge(&mut store, None);
        console::warnings(progress.finish());
        judged?;
        let (suite, judgements) = store.into_results();
        let answer = |fault: &&Fault| Answer::new(&suite, &judgements[&fault.id]);
        Ok(faults.iter().map(answer).collect())
    };
    let with_both_engines = |faults: &[&Fault], mut options: RunOptions| -> Result<_> {
        let switched = judge(faults, &options)?;
        options.rebuild_only = true;
        Ok((switched, judge(faults, &options)?))
    };
    let (switched, rebuilt) = with_both_engines(&faults, usual.clone())?;
    let through_switch = switched
        .iter()
        .filter(|it| it.engine == Engine::Switch)
        .count();
    let mut doubted = Vec::from_iter(izip!(faults.iter().copied(), switched, rebuilt));
    doubted.retain(|(_, switched, rebuilt)| !switched.agrees_with(rebuilt));

    // A test that fails by chance, or a stop that was not confirmed, is no difference between the engines.
    let (mut differing, mut settled) = (Vec::new(), Vec::new());
    if !doubted.is_empty() {
        let careful = RunOptions {
            confirm_every_stop: true,
            repeat: usual.repeat.max(REPEATS),
            ..usual
        };
        let faults = Vec::from_iter(doubted.iter().map(|&(fault, ..)| fault));
        let (switched, rebuilt) = with_both_engines(&faults, careful)?;
        for ((fault, first, first_rebuilt), switched, rebuilt) in izip!(doubted, switched, rebuilt)
        {
            if !switched.agrees_with(&rebuilt) {
                differing.push((fault, switched, rebuilt));
            } else if first.is_caught() == rebuilt.is_caught() {
                settled.push((fault, first, first_rebuilt));
            } else {
                differing.push((fault, first, rebuilt));
            }
        }
    }
    let (project, judged) = (&session.project, faults.len());
    let text = terminal::verification(project, &differing, &settled, judged, through_switch);
    console::print(&text);
    Ok(Exit::holds_if(differing.is_empty()))
}
