//! A test, as it behaves with no fault.

use super::{Branch, Entry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum TestKind {
    #[default]
    Unit,
    Integration,
    Doctest,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Test {
    /// What libtest or rustdoc prints.
    pub name: String,
    /// The name with no line number: `src/lib.rs - Tank::fill#2` for an item's second doctest.
    pub stable_name: String,
    pub package: String,
    /// The cargo target's name.
    pub binary: String,
    /// The target's kind: `lib`, `bin`, `test`, `example` and so on, or `doc`.
    pub target_kind: String,
    pub kind: TestKind,
    pub micros: u64,
    /// It both passed and failed with no fault, and so is never a killer.
    pub flaky: bool,
    /// It is a doctest that is compiled and not run.
    #[serde(default)]
    pub only_compiles: bool,
    /// The functions that it enters, as indexes into [`Suite::functions`]. Sorted.
    pub functions: Option<Vec<u32>>,
    /// The checks that it runs, as indexes into the run's checks. Sorted.
    pub checks: Option<Vec<u32>>,
}

impl Test {
    pub fn is_doctest(&self) -> bool {
        self.kind == TestKind::Doctest
    }

    /// Whether a name from the config, where `*` is any text, is the end of its path.
    pub fn matches(&self, pattern: &str) -> bool {
        if !pattern.contains('*') {
            return names_test(pattern, &self.binary, &self.stable_name) || pattern == self.name;
        }
        let path = format!("{}::{}", self.binary, self.stable_name);
        matches_stars(pattern, &path)
    }

    /// The file and line that a doctest's name gives.
    pub fn doctest_place(&self) -> Option<(camino::Utf8PathBuf, u32)> {
        let (file, rest) = self.name.split_once(" - ").filter(|_| self.is_doctest())?;
        let line = rest.rsplit_once("(line ")?.1.trim_end_matches(')');
        Some((file.into(), line.parse().ok()?))
    }

    /// Tells it from every other test of the project, and outlasts edits.
    pub fn key(&self) -> String {
        format!(
            "{} {} {} {}",
            self.package, self.target_kind, self.binary, self.stable_name
        )
    }
}

/// Every test that runs, in cargo's order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// The functions whose entry is observed, in test code too.
    pub functions: Vec<Function>,
    /// The checks that are observed when they run. Sorted.
    pub watched_checks: Vec<u32>,
    /// For each file, the branches that were asked about, by their starts.
    #[serde(default)]
    pub branches: BTreeMap<camino::Utf8PathBuf, BTreeMap<usize, Entry>>,
    /// The crates whose failures were taken for checks.
    #[serde(default)]
    pub test_crates: BTreeSet<String>,
    /// Tests that did not run: their names, and why.
    pub left_out: Vec<(String, String)>,
}

impl Suite {
    pub fn entry(&self, branch: &Branch) -> Option<Entry> {
        self.branches.get(&branch.file)?.get(&branch.start).copied()
    }
}

/// A function's body, by its file and the bytes of its block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    pub file: camino::Utf8PathBuf,
    pub start: usize,
    pub end: usize,
}

/// Whether `name` is the end of a test's path, which starts with its binary.
pub fn names_test(name: &str, binary: &str, stable_name: &str) -> bool {
    let path = format!("{binary}::{stable_name}");
    let before = path.strip_suffix(name);
    before.is_some_and(|before| {
        before.is_empty() || before.ends_with("::") || before.ends_with(" - ")
    })
}

/// As [`names_test`], for a pattern with a `*`. A regex would be compiled again for every test.
fn matches_stars(pattern: &str, path: &str) -> bool {
    let mut pieces = pattern.split('*');
    let first = pieces.next().unwrap_or_default();
    let head = pieces.next_back().and_then(|last| path.strip_suffix(last));
    let head = pieces.rfold(head, |head, piece| Some(head?.rsplit_once(piece)?.0));
    head.is_some_and(|head| {
        let follows = |separator: &str| head.contains(&format!("{separator}{first}"));
        head.starts_with(first) || follows("::") || follows(" - ")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_the_end_of_a_path() {
        let test = Test {
            stable_name: "db::connects".into(),
            binary: "api".into(),
            ..Test::default()
        };
        for (pattern, expected) in [
            ("connects", true),
            ("api::db::connects", true),
            ("db::*", true),
            ("nects", false),
            ("b::*", false),
            ("*", true),
            ("a*::**n*s", true),
            ("*db", false),
            ("db*db*", false),
            ("connects*s", false),
        ] {
            assert_eq!(test.matches(pattern), expected, "{pattern}");
        }
    }
}
