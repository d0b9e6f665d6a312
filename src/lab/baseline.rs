//! Runs each test with no fault: it must pass, and it tells what it reaches and what it needs.

use super::bench::{Bench, Run, Setup};
use super::build::{DOC, Launch, Selector};
use super::cells::{End, Habits, Limits, Ran, Usual, Worker};
use super::earlier::StillKnown;
use super::listing::matches;
use crate::model::Test;
use crate::runtime::layout::{NONE, OBSERVE};
use anyhow::Result;
use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::Ordering::Relaxed;

const USUAL_MEMORY: u64 = 2 << 30;
const MORE_MEMORY: [u64; 2] = [16 << 30, 0];
/// After a failure, this many runs alone tell a flaky test from one that only needs to be alone.
const RETRIES: usize = 3;
/// A test whose reach varies runs until this many runs in a row have shown nothing new.
const CALM_RUNS: usize = 6;
const MAX_RUNS: usize = 24;
const MAX_STEPS_IN_ALL_RUNS: u64 = 10_000_000;

/// A test and all that is known of it.
pub struct Profile {
    pub test: Test,
    pub launch: Launch,
    pub habits: Habits,
    /// The limit in bytes under which it passes, or 0 for none.
    pub memory: u64,
    /// It passes only with the system's own temp folder.
    pub system_temp: bool,
    pub usual: Usual,
    /// Each slot that it marks, with the bits of all its runs. Sorted.
    pub marks: Vec<(u32, u8)>,
    /// Its runs are not all alike, so one run proves little.
    pub varies: bool,
    pub reach_varies: bool,
    /// What it printed, if it never passes.
    pub broken: Option<String>,
    /// All this is from an earlier run, and the test has not run in this one.
    pub is_earlier: bool,
}

pub fn measure(
    bench: &Bench,
    tests: &[(Test, Launch)],
    earlier: &StillKnown,
) -> Result<Vec<Profile>> {
    let profiles = bench.pool.each(tests, |worker, (test, launch)| {
        if let Some(profile) = earlier.profile(bench, test, launch) {
            return Ok(profile);
        }
        let mut profile = Profile::new(bench, test, launch);
        profile.measure(bench, worker)?;
        Ok(profile)
    })?;
    // Of two tests that collide, only the one that lost is known.
    let may_share = profiles.iter().any(|it| it.habits.may_share.load(Relaxed));
    for profile in &profiles {
        profile.habits.may_share.store(may_share, Relaxed);
    }
    Ok(profiles)
}

/// Tells the user of tests that are judged in a special way.
pub fn notices(profiles: &[Profile]) -> Vec<String> {
    type Kind = (&'static str, fn(&Profile) -> bool);
    let kinds: [Kind; 5] = [
        ("are flaky, and never count as killers", |profile| {
            profile.test.flaky
        }),
        (
            "pass only in a process shared with other tests, and are judged that way",
            |profile| {
                matches!(
                    profile.launch,
                    Launch::Run {
                        selector: Selector::Among(_),
                        ..
                    }
                )
            },
        ),
        (
            "write in the project or fail beside other tests, and run one at a time",
            |profile| profile.habits.alone.load(Relaxed),
        ),
        (
            "take a fixed port or write outside the project, and run one at a time",
            |profile| profile.habits.outward.load(Relaxed),
        ),
        (
            "reach other code from run to run, so they may catch a fault only by chance",
            |profile| profile.reach_varies,
        ),
    ];
    let notice = |(what, applies): Kind| {
        let names: Vec<&str> = profiles
            .iter()
            .filter(|profile| applies(profile))
            .map(|profile| profile.test.name.as_str())
            .collect();
        let more = if names.len() > 5 {
            format!(" and {} more", names.len() - 5)
        } else {
            String::new()
        };
        (!names.is_empty()).then(|| {
            format!(
                "these tests {what}: {}{more}",
                names[..names.len().min(5)].join(", ")
            )
        })
    };
    kinds.into_iter().filter_map(notice).collect()
}

impl Profile {
    pub fn new(bench: &Bench, test: &Test, launch: &Launch) -> Profile {
        let config = &bench.job.options.tests;
        let is_in = |group: &usize| {
            config.serial[*group]
                .iter()
                .any(|pattern| matches(pattern, test))
        };
        let groups: Vec<usize> = (0..config.serial.len()).filter(is_in).collect();
        let needs_reset =
            !config.reset.is_empty() && (config.serial.is_empty() || !groups.is_empty());
        Profile {
            test: test.clone(),
            launch: launch.clone(),
            habits: Habits {
                groups,
                needs_reset,
                ..Habits::default()
            },
            memory: USUAL_MEMORY,
            system_temp: false,
            usual: Usual::default(),
            marks: Vec::new(),
            varies: false,
            reach_varies: false,
            broken: None,
            is_earlier: false,
        }
    }

    /// Whether something outside the lab could have made it fail.
    pub fn shares_state(&self) -> bool {
        self.habits.outward.load(Relaxed)
            || self.habits.needs_reset
            || !self.habits.groups.is_empty()
    }

    pub fn leaves_traces(&self) -> bool {
        self.shares_state() || self.habits.alone.load(Relaxed)
    }

    /// The command with which the user can see it fail.
    pub fn reproduction(&self, cargo_arguments: &[String]) -> String {
        let test = &self.test;
        let target = match test.target_kind.as_str() {
            DOC => "--doc".to_owned(),
            "lib" | "proc-macro" => "--lib".to_owned(),
            kind => format!("--{kind} {}", test.binary),
        };
        let filter = match &self.launch {
            Launch::Run {
                selector: Selector::Name(name) | Selector::Among(name),
                ..
            } => format!(" -- --exact {name}"),
            _ => test
                .stable_name
                .split_once(" - ")
                .and_then(|(_, item)| item.split(['#', ' ', '<']).next())
                .map_or(String::new(), |item| format!(" -- {item}")),
        };
        format!("cargo test {} {target}{filter}", cargo_arguments.join(" "))
    }

    fn measure(&mut self, bench: &Bench, worker: &mut Worker) -> Result<()> {
        let wanted = bench.job.options.repeat.max(2) as usize;
        let mut passes = Vec::new();
        let mut marks = BTreeMap::new();
        let (mut calm, mut paths) = (0, HashSet::new());
        let can_afford_more = |passes: &[Usual]| {
            passes.len() < MAX_RUNS
                && passes.iter().map(|pass| pass.steps).sum::<u64>() < MAX_STEPS_IN_ALL_RUNS
        };
        // One run more for a test that varies, as its runs stand in for the cells that are skipped.
        while passes.len() < wanted + usize::from(paths.len() > 1 || self.reach_varies)
            || (self.reach_varies && calm < CALM_RUNS && can_afford_more(&passes))
        {
            let mut run = self.run(bench, worker, false)?;
            // A test that is near the limit passes on some runs, and would look flaky.
            if self.memory == USUAL_MEMORY && run.ran.as_ref().is_some_and(Ran::ran_out_of_memory) {
                self.memory = MORE_MEMORY[0];
                run = self.run(bench, worker, false)?;
            }
            if run.failure.is_some() {
                run = self.recover(bench, worker, run, !passes.is_empty())?;
            }
            let known = marks.len();
            for &(slot, bits) in run.marks() {
                *marks.entry(slot).or_insert(0) |= bits;
            }
            self.reach_varies |=
                !passes.is_empty() && (marks.len() > known || marks.len() > run.marks().len());
            calm = if marks.len() > known { 0 } else { calm + 1 };
            paths.insert(
                run.ran
                    .as_ref()
                    .map(|ran| (ran.header.steps, ran.header.looks)),
            );
            passes.push(run.ran.as_ref().map_or(Usual::default(), |ran| {
                Usual {
                    steps: ran.header.steps,
                    stretch: ran
                        .header
                        .longest_stretch
                        .max(ran.header.steps.saturating_sub(ran.header.stretch_start)),
                    time: ran.took,
                }
            }));
            if run.failure.is_some() || run.ran.is_none() {
                break;
            }
        }
        self.marks = marks.into_iter().collect();
        self.varies |= self.reach_varies || paths.len() > 1;
        let most = |count: fn(&Usual) -> u64| passes.iter().map(count).max().unwrap_or_default();
        self.usual.steps = most(|pass| pass.steps);
        self.usual.stretch = most(|pass| pass.stretch);
        let times = || passes.iter().map(|pass| pass.time);
        let least = times().min().unwrap_or_default();
        // A test that does the same each time was only held up by the machine in its slower runs.
        self.usual.time = if self.varies {
            times().max().unwrap_or_default()
        } else {
            least
        };
        self.test.micros = least.as_micros() as u64;
        Ok(())
    }

    /// Looks for a way in which a test that has just failed passes.
    fn recover(
        &mut self,
        bench: &Bench,
        worker: &mut Worker,
        failed: Run,
        has_passed: bool,
    ) -> Result<Run> {
        let had_company = self.habits.had_company.load(Relaxed);
        let is_late = |run: &Run| run.ran.as_ref().is_some_and(|it| it.end == End::OverLimit);
        // It may have waited for something that another test held.
        let is_settled = failed.ran.is_none()
            || is_late(&failed) && (!had_company || is_late(&self.run(bench, worker, true)?));
        if !is_settled {
            let retries = (0..RETRIES)
                .map(|_| self.run(bench, worker, true))
                .collect::<Result<Vec<Run>>>()?;
            let mut passing: Vec<Run> = retries
                .into_iter()
                .filter(|run| run.failure.is_none())
                .collect();
            if has_passed || !passing.is_empty() {
                self.habits.alone.fetch_or(had_company, Relaxed);
                self.test.flaky |= !had_company || passing.len() < RETRIES;
                self.habits.may_share.fetch_or(!self.test.flaky, Relaxed);
                self.varies = true;
                return Ok(passing.pop().unwrap_or(failed));
            }
            if let Some(run) = self.try_other_settings(bench, worker)? {
                return Ok(run);
            }
        }
        self.broken = Some(match (&failed.ran, &self.launch) {
            (Some(ran), _) if !matches!(ran.end, End::Exited(_)) => {
                format!("{}\nthe test did not finish", ran.output)
            }
            (Some(ran), _) => ran.output.clone(),
            (None, Launch::Settled(complaint)) => complaint.clone().unwrap_or_default(),
            (None, _) => String::new(),
        });
        Ok(failed)
    }

    fn try_other_settings(&mut self, bench: &Bench, worker: &mut Worker) -> Result<Option<Run>> {
        let own = self.launch.clone();
        let shared = match &own {
            Launch::Run {
                program,
                selector: Selector::Name(name),
                ..
            } if program.uses_libtest => Some(Launch::Run {
                program: program.clone(),
                selector: Selector::Among(name.clone()),
                must_fail: false,
            }),
            _ => None,
        };
        // A test may need more than one of these, so the last try of each launch grants all.
        let [more, unlimited] = MORE_MEMORY;
        let grants = [
            (more, false),
            (unlimited, false),
            (USUAL_MEMORY, true),
            (unlimited, true),
        ];
        let mut settings =
            Vec::from(grants.map(|(memory, system_temp)| (memory, system_temp, own.clone())));
        if let Some(shared) = shared {
            settings.extend([
                (USUAL_MEMORY, false, shared.clone()),
                (unlimited, true, shared),
            ]);
        }
        for setting in settings {
            (self.memory, self.system_temp, self.launch) = setting;
            let run = self.run(bench, worker, true)?;
            if run.failure.is_none() {
                self.habits.outward.fetch_or(self.system_temp, Relaxed);
                return Ok(Some(run));
            }
        }
        (self.memory, self.system_temp, self.launch) = (USUAL_MEMORY, false, own);
        Ok(None)
    }

    fn run(&self, bench: &Bench, worker: &mut Worker, alone: bool) -> Result<Run> {
        let setup = Setup {
            active: NONE,
            mode: OBSERVE,
            limits: Limits::of_baseline(bench.job.options.timeout),
            alone,
        };
        let run = bench.run(worker, self, &self.launch, setup)?;
        if run.ran.as_ref().is_some_and(|ran| {
            ran.output.contains("running 0 tests") && !ran.output.contains("running 1 test")
        }) && matches!(
            self.launch,
            Launch::Run {
                selector: Selector::Name(_),
                ..
            }
        ) {
            anyhow::bail!(
                "`{}` is listed as a test, but does not start when it is named",
                self.test.name
            );
        }
        Ok(run)
    }
}
