//! `evidence.json`. What was not measured is `null`, never zero or an empty list.

use super::{BranchEntry, Findings, RuleEntry};
use crate::model::config::Campaign;
use crate::model::{
    Cause, CheckKind, Claims, Engine, FileEntry, FormerId, Span, TestKind, Text, Verdict,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const EVIDENCE_FILE: &str = "evidence.json";

/// The version of the format that is written.
pub const FORMAT: u32 = 1;

/// The kill matrix, and what follows from it. Paths are relative to the workspace root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub format: u32,
    /// A hash of the sources, lockfile, toolchain, features, flags, config and seeds.
    pub fingerprint: String,
    /// Every fault that this run planned has its verdict. `scope` says what it did not plan.
    pub complete: bool,
    pub scope: Scope,
    /// In cargo's order.
    pub tests: Vec<TestEntry>,
    /// Named faults in the config's order, then generated ones by file and place.
    pub faults: Vec<FaultEntry>,
    /// By file and place.
    pub assertions: Vec<AssertionEntry>,
    pub rules: Vec<RuleEntry>,
    /// The specs that the rules come from, and tags that name no rule.
    #[serde(default)]
    pub specs: crate::model::Specs,
    pub files: Vec<FileEntry>,
    /// By file and place. A filter or a diff keeps those of the functions that it takes faults from.
    #[serde(default)]
    pub branches: Vec<BranchEntry>,
    pub campaigns: Vec<Campaign>,
    pub findings: Findings,
    /// What a reader should know about this run. It may vary between runs.
    pub notices: Vec<String>,
}

/// What was run, and what was left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scope {
    /// The packages that got generated faults.
    pub packages: Vec<String>,
    pub families: Vec<String>,
    /// That of the release which found the faults; 0 in the first release's evidence.
    pub catalogue: u32,
    /// The families that `--families` left out. What is said of tests holds for the others alone.
    pub other_families: Vec<String>,
    /// The packages, features, targets and profile that `cargo test` was given.
    pub cargo_arguments: Vec<String>,
    pub test_arguments: Vec<String>,
    /// Present if nextest chose the tests, with the arguments that only it was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nextest_arguments: Option<Vec<String>>,
    pub doctests: bool,
    pub first_kill: bool,
    /// `--only` named the faults, so each must be caught.
    pub only: bool,
    /// The first line of `rustc -vV`.
    pub toolchain: String,
    /// A hash of the project's files alone, which tells whether the evidence is of these sources.
    pub sources: String,
    pub shard: Option<super::Shard>,
    /// Where a shard's faults stand in the whole run.
    pub shard_plan: Option<super::ShardPlan>,
    /// The variables that seed random tests, as the tests saw them.
    pub seeds: std::collections::BTreeMap<String, String>,
    /// The test command of each run that `merge --union` joined. Empty for one run.
    pub joined: Vec<String>,
    /// A sentence for each filter, diff, shard or budget that left faults out. Empty for a full run.
    pub left_out: Vec<String>,
    pub tests_left_out: Vec<LeftOutTest>,
}

/// A test that did not run.
#[derive(
    Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct LeftOutTest {
    pub name: String,
    pub reason: String,
}

impl LeftOutTest {
    /// The user left it out, with `skip` or `--skip-test`. `schedule::Listing` gives the reasons.
    pub fn is_skipped(&self) -> bool {
        self.reason == "skipped"
    }
}

impl From<(String, String)> for LeftOutTest {
    fn from((name, reason): (String, String)) -> LeftOutTest {
        LeftOutTest { name, reason }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestEntry {
    /// What libtest or rustdoc prints.
    pub name: String,
    /// The cargo target's name.
    pub binary: String,
    /// The name with no line number: `src/lib.rs - Tank::fill#2` for an item's second doctest.
    pub stable_name: String,
    pub package: String,
    /// `lib`, `bin`, `test`, `example` and so on, or `doc`.
    pub target_kind: String,
    pub kind: TestKind,
    /// Where it is written, unless a macro makes it.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Its doc comment: what it guards.
    pub doc: Option<String>,
    /// How long it takes with no fault.
    pub seconds: f64,
    /// It both passed and failed with no fault, and so is never a killer.
    pub flaky: bool,
    /// The checks that it runs, as indexes into `assertions`; `null` where they cannot be seen.
    pub assertions: Option<Vec<u32>>,
    /// It may ask a dev-dependency to check something, which shows only when that fails.
    #[serde(default)]
    pub uses_test_crates: bool,
    /// It is a doctest that is compiled and not run.
    #[serde(default)]
    pub only_compiles: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FaultEntry {
    // The first release wrote no `former_id` and no `undecided`, so the schema does not require them.
    /// It does not change when lines move or other functions are edited.
    pub id: String,
    /// Leads from files that the first release stored to a generated fault of today.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub former_id: Option<FormerId>,
    pub name: String,
    pub family: String,
    /// Other families that give the same patch.
    pub also_in: Vec<String>,
    pub operator: String,
    /// The first catalogue that has it.
    #[serde(default = "first_catalogue")]
    pub catalogue: u32,
    pub function: Option<String>,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    /// Exclusive.
    pub end_column: u32,
    /// A unified diff that `git apply` takes at the workspace root.
    pub patch: String,
    /// What must hold to get here, outermost first.
    pub conditions: Vec<String>,
    /// It is in a macro's body, and so changes every expansion at once.
    pub in_macro_body: bool,
    /// The run's diff changes the code that it is in.
    #[serde(default)]
    pub in_changed_code: bool,
    /// It replaces its function's whole body.
    pub whole_body: bool,
    /// A hash of its function's tokens, less the function's name: it outlasts moves and renames.
    pub function_hash: Option<String>,
    /// What `mutants.toml` says of a named fault.
    pub claims: Option<Claims>,
    pub engine: Option<Engine>,
    pub verdict: Verdict,
    /// Why it is excluded, or the compiler's error if it is unviable.
    pub reason: Option<String>,
    /// Why it is likely noise, should it survive.
    pub noise: Option<String>,
    /// Indexes into `tests`.
    pub reached_by: Option<Vec<u32>>,
    /// Those of `reached_by` in which it changes a value, where that could be seen.
    pub differs_in: Option<Vec<u32>>,
    /// What was seen if `differs_in` is empty, such as "`len` was never equal to `limit` here".
    pub never_seen: Option<String>,
    /// For a survivor, what the test that came closest showed of it.
    #[serde(default)]
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub sighting: Option<SightingEntry>,
    /// From the last `suggest`, which keeps it in a file of its own.
    #[serde(skip)]
    pub suggestion: Option<SuggestedTest>,
    /// No other test can be a killer. It is false after a first kill, and while a test is undecided.
    pub killers_complete: Option<bool>,
    pub killers: Option<Vec<Killer>>,
    /// Tests that failed, but not every time or not only with the fault.
    pub unstable: Option<Vec<u32>>,
    /// Tests that were stopped at a first limit, and may have been merely slow; `null` after a first kill.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub undecided: Option<Vec<u32>>,
}

/// It pins what the code does today, which a person must check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SuggestedTest {
    /// What libtest calls it.
    pub name: String,
    pub file: String,
    /// False for an assertion that is added to a test which is there.
    pub is_new: bool,
    /// The test, or that assertion.
    pub code: String,
    /// The ids of the survivors that it was seen to kill. Each survivor is under one test.
    pub closes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SightingEntry {
    /// An index into `tests`.
    pub test: u32,
    /// It follows the test's name, as in "gets no closer than `9 < 10`".
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Killer {
    /// An index into `tests`.
    pub test: u32,
    pub cause: Cause,
    /// `file:line`.
    pub at: Option<String>,
    pub message: Option<String>,
    /// The check that failed, as an index into `assertions`.
    pub assertion: Option<u32>,
    /// The checks that fail as well once earlier failures are muted; `null` if not looked at.
    pub also_fails: Option<Vec<u32>>,
    /// The first release listed undecided tests as killers with this mark.
    #[serde(default, skip_serializing)]
    pub unconfirmed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AssertionEntry {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub kind: CheckKind,
    /// Its source on one line.
    pub text: String,
    /// The test, helper or macro that holds it.
    pub function: Option<String>,
    /// Whether any test runs it with no fault; `null` where that cannot be seen.
    pub ran: Option<bool>,
    pub status: Option<AssertionStatus>,
    /// Indexes into `faults`: those it kills if it fires. If it is masked, some that it would kill.
    pub faults: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AssertionStatus {
    Fires,
    /// It would fail too, but an earlier one always does first.
    Masked,
    /// It runs, and no fault makes it fail.
    Inert,
    NeverRan,
}

fn first_catalogue() -> u32 {
    1
}

impl Scope {
    /// `cargo test --all-features -- --include-ignored`.
    pub fn test_command(&self) -> String {
        let mut words = vec!["cargo", "test"];
        words.extend(self.cargo_arguments.iter().map(String::as_str));
        if let Some(own) = &self.nextest_arguments {
            words[1] = "nextest run";
            (words.iter_mut().filter(|it| **it == "--profile"))
                .for_each(|it| *it = "--cargo-profile");
            words.extend(own.iter().map(String::as_str));
        }
        words.extend((!self.test_arguments.is_empty()).then_some("--"));
        words.extend(self.test_arguments.iter().map(String::as_str));
        words.join(" ")
    }
}

impl FaultEntry {
    /// Its place in the text of its file. `None` if that text has no such columns.
    pub fn span_in(&self, text: &Text) -> Option<Span> {
        let offset = |line: u32, column: u32| {
            let line = text.visible_line(line);
            let starts = text[line].char_indices().map(|(at, _)| line.start + at);
            (starts.chain([line.end])).nth(column.checked_sub(1)? as usize)
        };
        let start = offset(self.line, self.column)?;
        Some(Span::new(start, offset(self.end_line, self.end_column)?))
    }

    /// Its killers; none if it was not run.
    pub fn kills(&self) -> &[Killer] {
        self.killers.as_deref().unwrap_or_default()
    }

    pub fn undecided(&self) -> &[u32] {
        self.undecided.as_deref().unwrap_or_default()
    }

    /// It was run, and did not stop at a first kill.
    pub fn faced_every_test(&self) -> bool {
        self.killers_complete == Some(true) || !self.undecided().is_empty()
    }

    /// Keeps `killers_complete` in step. There is no list after a first kill.
    pub fn set_undecided(&mut self, tests: Option<Vec<u32>>) {
        self.killers_complete = Some(tests.as_ref().is_some_and(Vec::is_empty));
        self.undecided = tests;
    }

    /// Brings an entry of the first release up to date.
    pub fn upgrade(&mut self) {
        if let (Some(killers), None) = (&mut self.killers, &self.undecided) {
            let stops = killers.extract_if(.., |killer| killer.unconfirmed);
            let tests = Vec::from_iter(stops.map(|killer| killer.test));
            self.set_undecided(self.faced_every_test().then_some(tests));
        }
    }

    /// The id that it has, or would have, in the first release's evidence of the same sources.
    pub fn oldest_id(&self) -> &str {
        self.former_id.as_ref().map_or(&self.id, |it| &it.id)
    }

    /// Declared equivalent in `mutants.toml`, so that it counts in no score and no rule.
    pub fn is_equivalent(&self) -> bool {
        self.claims
            .as_ref()
            .is_some_and(|claims| claims.equivalent.is_some())
    }

    /// It is not caught, and should be.
    pub fn is_open(&self) -> bool {
        self.verdict.is_missed() && !self.is_equivalent()
    }

    pub fn is_unreached(&self) -> bool {
        self.verdict == Verdict::Unreached
    }

    /// It is a survivor, and this test reaches it.
    pub fn survives_in(&self, test: u32) -> bool {
        let is_reached = self.reached_by.iter().any(|tests| tests.contains(&test));
        is_reached && self.verdict.is_survivor() && !self.is_equivalent()
    }

    pub fn is_caught_by_a_check(&self) -> bool {
        self.kills()
            .iter()
            .any(|killer| killer.cause == Cause::Assertion)
    }
}

impl AssertionEntry {
    /// Whether the function that holds it has this test's name. Another file may have a namesake.
    pub fn is_in(&self, test: &str) -> bool {
        // The function's path starts at its file, so modules may come before it.
        let modules = self.function.as_ref().and_then(|it| test.strip_suffix(it));
        modules.is_some_and(|it| it.is_empty() || it.ends_with("::"))
    }
}

impl TestEntry {
    /// Tells it from every other test of the project, and outlasts edits.
    pub fn key(&self) -> String {
        format!(
            "{} {} {} {}",
            self.package, self.target_kind, self.binary, self.stable_name
        )
    }

    /// Whether `name` is the end of its path, as `killed_by` and `explain` name a test.
    pub fn is_named(&self, name: &str) -> bool {
        crate::model::names_test(name, &self.binary, &self.stable_name)
    }
}

#[cfg(test)]
mod tests {
    use crate::evidence::sample::fault;

    #[test]
    fn a_stored_stop_that_was_not_confirmed_becomes_undecided() {
        let mut stored = serde_json::json!(fault("f").killed_by(&[0, 1]));
        stored.as_object_mut().unwrap().remove("undecided");
        stored["killers"][1]["unconfirmed"] = true.into();
        let mut read: super::FaultEntry = serde_json::from_value(stored).unwrap();
        read.upgrade();
        assert_eq!(read.kills(), fault("f").killed_by(&[0]).kills());
        assert_eq!(read.undecided(), [1]);
        assert_eq!(read.killers_complete, Some(false));
        assert!(read.faced_every_test());
    }
}
