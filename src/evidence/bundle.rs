//! All that is needed to replay one fault, and the file that carries it to another checkout.

use super::{Evidence, FaultEntry, TestEntry};
use crate::model::{Cause, Verdict};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const FORMAT: u64 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bundle {
    pub id: String,
    pub name: String,
    pub patch: String,
    pub verdict: Verdict,
    pub tests: Vec<Expected>,
    pub seeds: BTreeMap<String, String>,
    pub toolchain: String,
    pub cargo_arguments: Vec<String>,
    pub test_arguments: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nextest_arguments: Option<Vec<String>>,
    /// The hash of the sources that the run judged.
    pub sources: String,
}

/// A test, and what it did under the fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expected {
    /// Its package, kind of target, target and stable name.
    pub key: String,
    pub name: String,
    pub is_doctest: bool,
    /// `None` if it passed.
    pub fails: Option<Cause>,
}

impl Bundle {
    /// A caught fault brings its killers; a survivor, the tests that reach it, or else all.
    pub fn of(evidence: &Evidence, fault: &FaultEntry) -> Result<Bundle> {
        let scope = &evidence.scope;
        ensure!(
            scope.joined.is_empty(),
            "this evidence joins several runs, each with settings of its own\nhelp: name the folder of one of them with --out"
        );
        let test = |index: u32| &evidence.tests[index as usize];
        let tests = match fault.verdict {
            Verdict::Killed | Verdict::Timeout => {
                let kills = fault.kills().iter();
                Vec::from_iter(kills.map(|kill| Expected::new(test(kill.test), Some(kill.cause))))
            }
            Verdict::Survived | Verdict::Unreached => {
                let reaching = fault.reached_by.clone().filter(|tests| !tests.is_empty());
                let all = reaching.unwrap_or_else(|| (0..evidence.tests.len() as u32).collect());
                let steady = all.into_iter().map(test).filter(|test| !test.flaky);
                steady.map(|test| Expected::new(test, None)).collect()
            }
            Verdict::Unviable => Vec::new(),
            Verdict::NotCompiled | Verdict::Excluded | Verdict::Flaky => bail!(
                "`{}` is {}, so there is no steady result to replay",
                fault.name,
                fault.verdict.as_str()
            ),
        };
        Ok(Bundle {
            id: fault.id.clone(),
            name: fault.name.clone(),
            patch: fault.patch.clone(),
            verdict: fault.verdict,
            tests,
            seeds: scope.seeds.clone(),
            toolchain: scope.toolchain.clone(),
            cargo_arguments: scope.cargo_arguments.clone(),
            test_arguments: scope.test_arguments.clone(),
            nextest_arguments: scope.nextest_arguments.clone(),
            sources: scope.sources.clone(),
        })
    }

    pub fn print(&self) -> String {
        let replay = json!(self);
        let file = json!({ "format": FORMAT, "checksum": checksum(&replay), "replay": replay });
        format!("{file:#}\n")
    }

    /// `name` is only for messages.
    pub fn parse(name: &str, text: &str) -> Result<Bundle> {
        let damaged = || format!("`{name}` is cut short or damaged, or is not a replay bundle");
        let file: Value = serde_json::from_str(text).with_context(damaged)?;
        let format = file["format"].as_u64().with_context(damaged)?;
        ensure!(
            format == FORMAT,
            "`{name}` has format {format}, and this Touchstone reads format {FORMAT}\nhelp: use the version of Touchstone that wrote it"
        );
        let replay = file.get("replay").with_context(damaged)?;
        ensure!(
            file["checksum"] == checksum(replay),
            "`{name}` was changed after it was written: its checksum does not match\nhelp: export it again"
        );
        Bundle::deserialize(replay).with_context(damaged)
    }
}

impl Expected {
    fn new(test: &TestEntry, fails: Option<Cause>) -> Expected {
        Expected {
            key: test.key(),
            name: test.name.clone(),
            is_doctest: test.kind == crate::model::TestKind::Doctest,
            fails,
        }
    }

    /// Causes agree if they are of one kind: a plain build cannot always tell a check from another
    /// panic, and which limit ends a runaway test is a race.
    pub fn agrees_with(&self, seen: Option<Cause>) -> bool {
        let kind = |cause| match cause {
            Cause::Assertion => Cause::Panic,
            _ if Cause::is_runaway(cause) => Cause::Hang,
            _ => cause,
        };
        self.fails.map(kind) == seen.map(kind)
    }
}

/// Of the compact JSON with sorted keys, so that layout and line ends do not matter.
fn checksum(replay: &Value) -> String {
    let mut sorted = replay.clone();
    sorted.sort_all_objects();
    blake3::hash(sorted.to_string().as_bytes()).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::{evidence, fault};

    const STORED: &str = include_str!("../../tests/stored/v1/replay.json");

    #[test]
    fn a_bundle_of_format_1_opens() {
        let bundle = Bundle::parse("x", STORED).unwrap();
        assert_eq!(bundle.name, "replace >= with < in is_adult");
        assert_eq!(bundle.verdict, Verdict::Killed);
        assert_eq!(bundle.tests[0].fails, Some(Cause::Assertion));
        assert_eq!(bundle.seeds["PROPTEST_RNG_SEED"], "7");
        assert!(bundle.patch.contains("+    age < 18"));
        let windows = bundle.print().replace('\n', "\r\n");
        assert_eq!(Bundle::parse("x", &windows).unwrap(), bundle);
    }

    #[test]
    fn no_part_of_a_bundle_and_no_other_format_opens() {
        for end in 0..STORED.trim_end().len() {
            assert!(Bundle::parse("x", &STORED[..end]).is_err(), "{end}");
        }
        let later = STORED.replace("\"format\": 1", "\"format\": 2");
        let error = Bundle::parse("x", &later).unwrap_err().to_string();
        assert!(error.contains("has format 2"), "{error}");
    }

    #[test]
    fn the_verdict_decides_which_tests_run() {
        let mut run = evidence(&["a", "b", "flaky"], []);
        run.tests[2].flaky = true;
        for (entry, expected) in [
            (fault("f").killed_by(&[1]), Some(vec!["b"])),
            (fault("f"), Some(vec!["a"])),
            (
                fault("f").with_verdict(Verdict::Unreached),
                Some(vec!["a", "b"]),
            ),
            (fault("f").with_verdict(Verdict::Unviable), Some(vec![])),
            (fault("f").with_verdict(Verdict::Flaky), None),
        ] {
            let tests = Bundle::of(&run, &entry).ok().map(|bundle| bundle.tests);
            let names = tests.as_ref().map(|it| it.iter().map(|it| &*it.name));
            assert_eq!(names.map(Vec::from_iter), expected);
        }
    }
}
