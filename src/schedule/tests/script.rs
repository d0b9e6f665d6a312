//! A short way to write what tests do against one fault, and what came of it.
//!
//! A test is `baseline/fault`, each a letter for every run, the last of which repeats. `P` passes,
//! `F` fails, `H` is stopped at its limit, `D` deadlocks, `M` runs out of memory, `V` passes with
//! other values each time, `W` passes and writes in the copy, and `O` passes and takes a port.
//! Earlier tests take fewer steps.

use super::world::{Call, Seen, World, fails, is_stopped, passes};
use crate::model::{Cause, Failure, Outcome};
use crate::runtime::layout::OBSERVE;
use crate::schedule::{End, Observation};
use anyhow::Result;
use std::collections::HashMap;

pub const SWITCHED: &str = "replace + with - in f";

pub struct Played {
    pub seen: Seen,
    /// By test.
    pub baseline_runs: Vec<usize>,
    /// Each run after the baseline: its test, then `+` for the long limit or `++` for the longest,
    /// `!` if it was alone, and `?` if no fault was on.
    pub runs: String,
}

pub fn world(tests: &str) -> World {
    World::new(&[SWITCHED], tests.split(' ').count())
}

pub fn play(world: &mut World, tests: &str) -> Result<Played> {
    let scripts = Vec::from_iter(
        tests
            .split(' ')
            .map(|it| it.split_once('/').unwrap_or(("P", it))),
    );
    let (mut turns, mut runs) = (HashMap::new(), Vec::new());
    let mut baseline_runs = vec![0; scripts.len()];
    let seen = world.run(
        |&Call {
             test, fault, cell, ..
         }| {
            let turn = turns
                .entry((test, fault))
                .and_modify(|it| *it += 1)
                .or_insert(0);
            let script = if fault.is_some() {
                scripts[test].1
            } else {
                scripts[test].0
            };
            let letter = script.chars().nth(*turn).or(script.chars().last()).unwrap();
            if cell.setup.mode & OBSERVE != 0 {
                baseline_runs[test] += 1;
            } else {
                let limit = match cell.setup.limits.cpu.as_secs() {
                    0 => "",
                    1..5 => "+",
                    _ => "++",
                };
                let alone = if cell.setup.alone { "!" } else { "" };
                let control = if fault.is_none() { "?" } else { "" };
                runs.push(format!("{test}{limit}{alone}{control}"));
            }
            let seen = match letter {
                'F' => fails(Cause::Panic),
                'M' => fails(Cause::Memory),
                'H' => is_stopped(),
                'D' => Observation {
                    end: End::Deadlocked,
                    failure: Some(Failure::new(Cause::Hang, Some("every thread waits"))),
                    ..fails(Cause::Hang)
                },
                _ => passes(),
            };
            Observation {
                steps: test as u64 + 1,
                looks: if letter == 'V' { *turn as u64 } else { 0 },
                ran_out_of_memory: letter == 'M',
                copy_changed: letter == 'W',
                went_outward: Some(letter == 'O'),
                ..seen
            }
        },
    )?;
    let runs = runs.join(" ");
    Ok(Played {
        seen,
        baseline_runs,
        runs,
    })
}

impl Played {
    /// The verdict, then each failing test, with `~` if it is unstable and `?` if it is unconfirmed.
    /// `...` ends a row with tests left.
    pub fn row(&self) -> String {
        let outcome = self.seen.outcome(0);
        let mut words = vec![outcome.verdict().as_str().to_owned()];
        if let Outcome::Ran(trial) = outcome {
            words.extend(trial.failures().map(|(test, failure)| match failure {
                _ if failure.unstable => format!("{test}~"),
                _ if failure.unconfirmed => format!("{test}?"),
                _ => test.to_string(),
            }));
            words.extend((!trial.complete).then(|| "...".to_owned()));
        }
        words.join(" ")
    }
}

/// Each row is the tests, the runs that they get, and the result. Both engines must agree.
#[track_caller]
pub fn check(adjust: impl Fn(&mut World), rows: &[(&str, &str, &str)]) {
    for (&(tests, runs, row), rebuild_only) in rows.iter().flat_map(|it| [(it, false), (it, true)])
    {
        let mut world = world(tests);
        world.options.rebuild_only = rebuild_only;
        adjust(&mut world);
        let played = play(&mut world, tests).unwrap();
        let found = (played.runs.as_str(), played.row());
        assert_eq!(
            found,
            (runs, row.into()),
            "`{tests}`, rebuilt: {rebuild_only}"
        );
    }
}
