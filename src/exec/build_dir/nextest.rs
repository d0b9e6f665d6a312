//! Learns from cargo-nextest which tests it would run, and how.
//!
//! nextest runs for real, setup scripts and all, with a shim in the place of each test.

use super::cargo::Cargo;
use crate::exec::process::run_tool;
use crate::exec::shim::{self, Shim};
use crate::model::Stop;
use crate::schedule::{BuildConfig, Program};
use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};
use std::process::Command;

/// The number of a test among those that run at once. Tests take ports and databases by it.
pub const SLOT_VARIABLE: &str = "NEXTEST_TEST_GLOBAL_SLOT";
const GROUP_SLOT_VARIABLE: &str = "NEXTEST_TEST_GROUP_SLOT";
const NO_GROUP: &str = "@global";
/// Cargo's own value suits each build of a program.
const LIBRARY_PATHS: [&str; 2] = ["LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];

/// By package, kind of target and target.
#[derive(Default)]
pub struct NextestRun(HashMap<[String; 3], Suite>);

/// `None` stands for a test that is left out.
struct Suite {
    is_left_out: bool,
    tests: HashMap<String, Option<Started>>,
}

/// How nextest starts a test.
#[derive(Clone, Default)]
pub struct Started {
    /// Those that it adds to its own environment.
    pub variables: BTreeMap<String, String>,
    pub is_ignored: bool,
    /// The tests of one group run one at a time.
    pub group: Option<u16>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct List {
    rust_suites: BTreeMap<String, ListedSuite>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct ListedSuite {
    package_name: String,
    kind: String,
    binary_name: String,
    binary_path: Utf8PathBuf,
    status: String,
    testcases: BTreeMap<String, ListedTest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct ListedTest {
    ignored: bool,
    filter_match: FilterMatch,
}

#[derive(Deserialize)]
struct FilterMatch {
    status: String,
}

impl NextestRun {
    /// The build must be done. `arguments` are the user's, for `cargo nextest run`.
    pub(super) fn ask(cargo: &Cargo, config: &BuildConfig, arguments: &[String]) -> Result<Self> {
        let (mut run, mut groups) = (NextestRun::default(), HashMap::new());
        for for_cargo in cargo.project.commands() {
            let binaries = cargo.folder.records().join("nextest-binaries.json");
            let mut command = cargo.building(&["nextest", "list"], config, for_cargo)?;
            command.args(["--list-type=binaries-only", "--message-format=json"]);
            fs_err::write(&binaries, output(cargo, &mut command)?)?;

            let reusing = |action| -> Result<Command> {
                let mut command = cargo.reusing_a_build(&["nextest", action], config);
                command.arg("--binaries-metadata").arg(&binaries);
                command.args(["--config", &runner(cargo)?]);
                Ok(command)
            };
            let for_list = (arguments.iter()).filter(|it| !it.starts_with("--test-threads="));
            let mut command = reusing("list")?;
            command.arg("--message-format=json").args(for_list);
            let list: List = serde_json::from_str(&output(cargo, &mut command)?)
                .context("cannot read the list of tests that cargo-nextest prints")?;

            shim::take_record(cargo.folder, shim::COMMANDS_RECORD)?;
            let mut command = reusing("run")?;
            output(cargo, command.arg("--no-tests=pass").args(arguments))?;
            run.add(cargo, list, &mut groups)?;
        }
        Ok(run)
    }

    /// `None` for a test that nextest leaves out. One that was written after it ran is taken as it is.
    pub fn start_of(&self, program: &Program, test: &str) -> Option<Started> {
        let key = [&program.package, &program.target_kind, &program.target];
        match self.0.get(&key.map(String::clone)) {
            Some(suite) if suite.is_left_out => None,
            suite => (suite.and_then(|it| it.tests.get(test).cloned()))
                .unwrap_or(Some(Started::default())),
        }
    }

    fn add(&mut self, cargo: &Cargo, list: List, groups: &mut HashMap<String, u16>) -> Result<()> {
        let mut records = HashMap::new();
        for recorded in shim::take_commands(cargo.folder)? {
            // The program comes before this flag, and the test's name after it.
            let mut words = recorded.arguments.windows(3);
            if let Some([program, _, name]) = words.find(|it| it[1] == "--exact") {
                records.insert((program.clone(), name.clone()), recorded.environment);
            }
        }
        for suite in list.rust_suites.into_values() {
            let mut tests = HashMap::new();
            for (name, test) in suite.testcases {
                let is_taken = test.filter_match.status == "matches";
                let environment = records.remove(&(suite.binary_path.to_string(), name.clone()));
                ensure!(
                    environment.is_some() || !is_taken,
                    "cargo-nextest runs `{name}` through a wrapper script, which Touchstone cannot follow\nhelp: use a profile without it, or pass `--test-tool cargo`"
                );
                let started = environment.map(|it| Started::new(it, test.ignored, groups));
                tests.insert(name, started);
            }
            let is_left_out = suite.status != "listed";
            let key = [suite.package_name, suite.kind, suite.binary_name];
            self.0.insert(key, Suite { is_left_out, tests });
        }
        Ok(())
    }
}

impl Started {
    fn new(
        mut variables: BTreeMap<String, String>,
        is_ignored: bool,
        groups: &mut HashMap<String, u16>,
    ) -> Self {
        let has_one_thread = (variables.get("NEXTEST_TEST_THREADS")).is_some_and(|it| it == "1");
        let own = variables.get("NEXTEST_TEST_GROUP").cloned();
        let own = own.filter(|it| it != NO_GROUP);
        if own.is_some() {
            variables.insert(GROUP_SLOT_VARIABLE.into(), "0".into());
        }
        let group = has_one_thread.then(|| NO_GROUP.to_owned()).or(own);
        let group = group.map(|name| {
            let next = groups.len() as u16;
            *groups.entry(name).or_insert(next)
        });
        variables.retain(|name, value| {
            !LIBRARY_PATHS.contains(&name.as_str()) && std::env::var(name).as_ref() != Ok(value)
        });
        Started {
            variables,
            is_ignored,
            group,
        }
    }
}

/// The setting that puts the shim before the user's own runner, if there is one.
fn runner(cargo: &Cargo) -> Result<String> {
    let config = &cargo.project.cargo_config;
    let shim = Shim::RecordNextest.path(cargo.folder).into_string();
    let words = serde_json::to_string(&[&[shim], &config.runner[..]].concat())?;
    Ok(format!("target.\"{}\".runner={words}", config.triple))
}

fn output(cargo: &Cargo, command: &mut Command) -> Result<String> {
    let finished = run_tool(command, cargo.folder, None, |_| false)?;
    let said = finished.stderr.trim_end();
    ensure!(
        finished.succeeded(),
        Stop::Baseline(format!(
            "cargo-nextest fails before any fault is applied\n\n{said}"
        ))
    );
    Ok(finished.stdout)
}
