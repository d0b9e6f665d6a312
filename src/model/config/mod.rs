//! `mutants.toml`, as written.

mod fault;
mod gate;
mod specs;

pub use fault::*;
pub use gate::*;
pub use specs::*;

use super::Text;
use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

/// A config with the text that its spans point into.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    /// Absolute. The file need not exist; `text` is then empty.
    pub path: Utf8PathBuf,
    pub text: Text,
    pub config: Config,
}

/// Touchstone's settings. Every key is optional.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The version of this file's format. Only 1 exists.
    pub format: Option<u32>,
    /// The package or workspace to judge, relative to this file.
    #[schemars(with = "Option<String>")]
    pub target: Option<Utf8PathBuf>,
    /// Where the evidence is written, relative to this file.
    #[schemars(with = "Option<String>")]
    pub out: Option<Utf8PathBuf>,
    pub generate: GenerateConfig,
    pub tests: TestsConfig,
    pub files: FilesConfig,
    /// Named faults.
    pub fault: Vec<FaultConfig>,
    /// Families of your own.
    pub pattern: Vec<PatternConfig>,
    /// Words for the evidence document about a group of named faults.
    pub campaign: Vec<Campaign>,
    pub specs: Option<SpecsConfig>,
    pub gate: GateConfig,
}

/// Which faults are generated.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GenerateConfig {
    /// The families to judge when `--families` is not given. Default: all.
    pub families: Option<Vec<String>>,
    /// Globs of the only files that get faults.
    pub files: Vec<String>,
    /// Globs of files that get no faults.
    pub exclude_files: Vec<String>,
    /// Regular expressions, one of which a fault's `PATH:LINE:COL: NAME` must match.
    pub names: Vec<String>,
    /// Regular expressions for faults to leave out.
    pub exclude_names: Vec<String>,
    /// Expressions that functions returning `Result` also get as `Err(..)`.
    pub error_values: Vec<String>,
    /// Functions and methods whose arguments get no faults.
    pub skip_calls: Vec<String>,
    /// Whether those of `with_capacity` get none either. Only cargo-mutants' key and flag say so.
    #[serde(skip)]
    pub skip_calls_defaults: Option<bool>,
}

/// How tests are run.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TestsConfig {
    /// Tests that cannot run here, by the end of their path. `*` matches any text.
    pub skip: Vec<String>,
    /// Groups of tests that must not run at the same time, named as in `skip`.
    pub serial: Vec<Vec<String>>,
    /// A program and its arguments, run before each test of a serial group (before every test, if there are no groups).
    pub reset: Vec<String>,
    /// Arguments for every test.
    pub args: Vec<String>,
    /// Arguments as for `cargo test`, such as `--lib` or `--release`. With nextest they are as for `cargo nextest run`.
    pub cargo_args: Vec<String>,
    /// The program whose choice of tests is followed. Default: `cargo`.
    pub tool: Option<TestTool>,
    /// If that is nextest, all the arguments that only it can read.
    #[serde(skip)]
    pub nextest: Option<Vec<String>>,
    /// More macros that count as a test's own check. `*` matches any text.
    pub assertion_macros: Vec<String>,
    /// More crates whose failures count as a test's own check, as those of a dev-dependency do.
    pub assertion_crates: Vec<String>,
    /// Do not watch which checks run, fail or are masked. Verdicts and killers stay as they are.
    pub no_assertion_coverage: bool,
    /// Stop generated faults at their first killer. Named faults keep the full matrix.
    pub first_kill_for_generated: bool,
    /// The seconds after which a test counts as hanging. Default: from its own time without faults.
    pub timeout: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum TestTool {
    Cargo,
    Nextest,
}

/// What builds and tests may do with files, and what a rerun need not heed.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FilesConfig {
    /// Files and folders that builds and tests may change for good. They are absolute, start with `~`, or are relative to this file.
    #[schemars(with = "Vec<String>")]
    pub writable: Vec<Utf8PathBuf>,
    /// Globs of paths from the workspace root, and of variables as `$NAME`, whose changes discard no results.
    pub ignore: Vec<String>,
    /// Run builds and tests with no supervisor, as tests that need `sudo` must. Nothing is then protected.
    pub unsupervised: bool,
}

/// Words for the evidence document about a group of named faults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Campaign {
    /// What its faults give as their `campaign`.
    pub name: String,
    /// What its faults have in common.
    pub about: String,
}

/// A family made by structural find and replace.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PatternConfig {
    /// The family's name. Several patterns may share one.
    #[schemars(with = "String")]
    pub family: Spanned<String>,
    /// An expression or a statement with `$name` holes.
    #[schemars(with = "String")]
    pub find: Spanned<String>,
    /// What it becomes; it may use the same holes.
    #[schemars(with = "String")]
    pub replace: Spanned<String>,
}
