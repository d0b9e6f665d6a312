//! A test with all that is known of it.

use super::cell::{End, Launch, Listed, Needs, Observation, Selector, Start};
use super::isolation::Isolation;
use super::limits::Usual;
use super::lock::unpoisoned;
use crate::model::config::TestsConfig;
use crate::model::{Operands, Test};
use crate::project::chooses_targets;
use async_lock::OnceCell;
use camino::Utf8PathBuf;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

pub struct SuiteTest {
    /// Its place among the tests that run.
    pub id: usize,
    pub test: Arc<Test>,
    /// In the build that listed it.
    pub launch: Option<Launch>,
    pub baseline: TestBaseline,
    /// Its first failure, if it never passes.
    pub broken: Option<Observation>,
    /// It failed with no fault while a nested build of an earlier cell was there.
    pub failed_beside_kept_builds: bool,
    /// Present if the baseline is deferred, or is the last run's.
    pub recheck: Option<Recheck>,
    /// What it takes in the optimised build that its cells use.
    pub optimised_time: Mutex<Option<Duration>>,
    isolation: Mutex<Isolation>,
}

/// The runs with no fault that a test has yet to make before its first cell.
#[derive(Default)]
pub struct Recheck {
    /// If it was made in this run.
    pub first_run: Option<Observation>,
    pub found: OnceCell<TestBaseline>,
}

/// What a test's runs with no fault have shown. Shared and cached baselines store it as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TestBaseline {
    pub key: String,
    pub micros: u64,
    pub flaky: bool,
    pub alone: bool,
    pub outward: bool,
    #[serde(default)]
    pub is_contained: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_share: bool,
    #[serde(flatten)]
    pub needs: Needs,
    #[serde(flatten)]
    pub usual: Usual,
    /// Each slot that it marks, with the bits of all its runs. Sorted.
    pub marks: Vec<(u32, u8)>,
    /// What its first run noted for each fault of an operator. Sorted, and empty if it varies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<(u32, Operands)>,
    /// Its runs are not all alike, so one run proves little.
    pub varies: bool,
    pub reach_varies: bool,
    /// It makes hash maps, so another seed may give another result.
    #[serde(default)]
    pub hashes: bool,
    #[serde(default)]
    pub ignores_examples: bool,
    /// It is of one run, and the others wait until a verdict hangs on them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_deferred: bool,
    /// The sources whose text it reads. It faces every fault in them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub read_sources: BTreeSet<Utf8PathBuf>,
}

impl SuiteTest {
    pub fn new(id: usize, Listed { test, launch, .. }: Listed, config: &TestsConfig) -> SuiteTest {
        let is_in = |group: &usize| config.serial[*group].iter().any(|it| test.matches(it));
        let mut groups: Vec<usize> = (0..config.serial.len()).filter(is_in).collect();
        let resets = !config.reset.is_empty() && (config.serial.is_empty() || !groups.is_empty());
        if let Some(Launch::Run(start)) = &launch {
            groups.extend(start.group.map(|it| config.serial.len() + usize::from(it)));
        }
        SuiteTest {
            id,
            launch,
            baseline: TestBaseline::default(),
            broken: None,
            failed_beside_kept_builds: false,
            recheck: None,
            optimised_time: Mutex::default(),
            isolation: Mutex::new(Isolation {
                resets,
                groups,
                ..Isolation::default()
            }),
            test: Arc::new(test),
        }
    }

    pub fn set_baseline(&mut self, baseline: TestBaseline) {
        let test = Arc::make_mut(&mut self.test);
        (test.micros, test.flaky) = (baseline.micros, baseline.flaky);
        self.isolation().alone |= baseline.alone;
        self.isolation().outward |= baseline.outward;
        self.isolation().is_contained |= baseline.is_contained;
        self.isolation().may_share |= baseline.may_share;
        if baseline.is_deferred {
            self.recheck.get_or_insert_default();
        }
        self.baseline = baseline;
    }

    /// With the runs that were deferred, once they have been made.
    pub fn settled(&self) -> &TestBaseline {
        let found = self.recheck.as_ref().and_then(|it| it.found.get());
        found.unwrap_or(&self.baseline)
    }

    /// In the form in which it is stored.
    pub fn stored_baseline(&self) -> TestBaseline {
        let isolation = self.isolation();
        TestBaseline {
            key: self.test.key(),
            alone: isolation.alone,
            outward: isolation.outward,
            is_contained: isolation.is_contained,
            may_share: isolation.may_share,
            ..self.baseline.clone()
        }
    }

    pub fn isolation(&self) -> MutexGuard<'_, Isolation> {
        unpoisoned(&self.isolation)
    }

    pub fn shares_state(&self) -> bool {
        self.isolation().shares_state()
    }

    /// How the build that listed it starts it.
    pub fn start(&self) -> Option<&Start> {
        match &self.launch {
            Some(Launch::Run(start)) => Some(start),
            _ => None,
        }
    }

    /// What it printed, if it never passes.
    pub fn complaint(&self) -> Option<String> {
        self.broken.as_ref().map(|seen| match seen.end {
            End::OverLimit | End::Deadlocked => format!("{}\nthe test did not finish", seen.output),
            _ => seen.output.clone(),
        })
    }

    /// The command with which the user can see it fail.
    pub fn reproduction(&self, cargo_arguments: &[String]) -> String {
        let test = &self.test;
        let target = match test.target_kind.as_str() {
            _ if test.is_doctest() => "--doc".to_owned(),
            "lib" | "proc-macro" => "--lib".to_owned(),
            kind => format!("--{kind} {}", test.binary),
        };
        let filter = match self.start().map(|start| &start.selector) {
            Some(Selector::Name(_)) => format!(" -- --exact {}", test.name),
            _ => test
                .stable_name
                .split_once(" - ")
                .and_then(|(_, item)| item.split(['#', ' ', '<']).next())
                .map_or(String::new(), |item| format!(" -- {item}")),
        };
        let mut others = cargo_arguments.iter().filter(|it| !chooses_targets(it));
        format!("cargo test {} {target}{filter}", others.join(" "))
    }
}

impl TestBaseline {
    /// With each mark under another number. Those that get none are dropped.
    pub fn renumbered(mut self, number: impl Fn(u32) -> Option<u32>) -> TestBaseline {
        let mark = |&(slot, bits): &(u32, u8)| Some((number(slot)?, bits));
        self.marks = self.marks.iter().filter_map(mark).collect();
        self.marks.sort_unstable();
        let operands = |&(slot, operands): &(u32, Operands)| Some((number(slot)?, operands));
        self.operands = self.operands.iter().filter_map(operands).collect();
        self.operands.sort_unstable_by_key(|it| it.0);
        self
    }
}
