//! The groups of options that several commands share.

use crate::evidence::Shard;
use crate::model::config::TestTool;
use camino::Utf8PathBuf;
use clap::Args;
use std::num::NonZero;
use std::time::Duration;

/// The project, and cargo's own options.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Project")]
pub struct Where {
    /// The Cargo.toml of the package or workspace
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<Utf8PathBuf>,
    /// The folder of the package or workspace
    #[arg(short, long, value_name = "DIR", conflicts_with = "manifest_path")]
    pub dir: Option<Utf8PathBuf>,
    /// The config [default: mutants.toml here, or beside the manifest]
    #[arg(long, value_name = "FILE")]
    pub config: Option<Utf8PathBuf>,
    /// A package that gets faults
    #[arg(short, long = "package", value_name = "SPEC")]
    pub packages: Vec<String>,
    /// Give every member of the workspace faults
    #[arg(long)]
    pub workspace: bool,
    /// Run the tests of these packages only
    #[arg(long = "test-package", value_name = "SPEC", value_delimiter = ',')]
    pub test_packages: Vec<String>,
    /// Run the tests of every member, or only those of the packages that get faults [default: also their dependants']
    #[arg(long, value_name = "BOOL")]
    pub test_workspace: Option<bool>,
    /// Features to turn on, split by commas or spaces
    #[arg(long)]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    pub no_default_features: bool,
    /// Build with this profile
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Require that Cargo.lock stays as it is
    #[arg(long)]
    pub locked: bool,
    /// Use no network
    #[arg(long)]
    pub offline: bool,
}

/// Which faults.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Faults")]
pub struct Which {
    /// The families to take, such as `named,classic` [default: all]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    pub families: Option<Vec<String>>,
    /// Only faults in files that match
    #[arg(short, long = "file", value_name = "GLOB")]
    pub files: Vec<String>,
    /// No faults in files that match
    #[arg(short, long = "exclude", value_name = "GLOB")]
    pub exclude_files: Vec<String>,
    /// Only faults whose `PATH:LINE:COL: NAME` matches
    #[arg(
        short = 'F',
        long = "re",
        aliases = ["regex", "examine-regex", "examine-re"],
        value_name = "REGEX",
        allow_hyphen_values = true
    )]
    pub names: Vec<String>,
    /// No faults whose `PATH:LINE:COL: NAME` matches
    #[arg(
        short = 'E',
        long = "exclude-re",
        alias = "exclude-regex",
        value_name = "REGEX",
        allow_hyphen_values = true
    )]
    pub exclude_names: Vec<String>,
    /// Only these faults, by id or name; `mutate` then fails if any is not caught
    #[arg(long, value_name = "ID", num_args = 1..)]
    pub only: Vec<String>,
    /// Also make functions that return a `Result` give `Err(EXPR)`
    #[arg(long = "error", value_name = "EXPR")]
    pub error_values: Vec<String>,
    /// Only faults that this diff affects; `-` reads standard input
    #[arg(short = 'D', long, value_name = "FILE", group = "diff")]
    pub in_diff: Option<Utf8PathBuf>,
    /// Only faults that the changes since the merge base with REV affect, committed or not
    #[arg(long, value_name = "REV", group = "diff")]
    pub since: Option<String>,
    /// The evidence that tells which faults a changed test killed [default: that of the last whole run]
    #[arg(long, value_name = "DIR", requires = "diff")]
    pub earlier: Option<Utf8PathBuf>,
    /// Only one of N parts of the faults, with K from 0; `merge` joins the parts
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
}

/// How tests are run.
#[derive(Args, Clone)]
#[command(next_help_heading = "Tests")]
pub struct How {
    /// How many tests run at once [default: the number of processors]
    #[arg(
        short,
        long,
        value_name = "N",
        env = "CARGO_MUTANTS_JOBS",
        hide_env = true
    )]
    pub jobs: Option<NonZero<usize>>,
    /// Leave out the doctests
    #[arg(long)]
    pub no_doctests: bool,
    /// Leave out a test, by the end of its path; `*` matches any text
    #[arg(long = "skip-test", value_name = "NAME")]
    pub skip_tests: Vec<String>,
    /// Run each test this often with no fault, and see each kill this often, to find flaky tests
    #[arg(long, value_name = "N", default_value = "1")]
    pub repeat: NonZero<u32>,
    /// The time after which a test is taken to hang [default: from its own time with no fault]
    #[arg(short, long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// The time after which a fault's build is taken never to end [default: from the first build]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub build_timeout: Option<Duration>,
}

impl Default for How {
    fn default() -> How {
        How {
            jobs: None,
            no_doctests: false,
            skip_tests: Vec::new(),
            repeat: NonZero::<u32>::MIN,
            timeout: None,
            build_timeout: None,
        }
    }
}

/// Which tests run, in the words of `cargo test`.
#[derive(Args)]
#[command(next_help_heading = "Which tests")]
pub struct WhichTests {
    /// The unit tests of libraries
    #[arg(long)]
    lib: bool,
    /// The unit tests of all binaries
    #[arg(long)]
    bins: bool,
    /// The unit tests of this binary
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// All unit and integration tests
    #[arg(long)]
    tests: bool,
    /// This integration test
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// The tests of every target, examples and benches too, but no doctests
    #[arg(long)]
    all_targets: bool,
    /// Build with the release profile
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    /// The program whose choice of tests is followed [default: cargo]
    #[arg(long, value_name = "TOOL")]
    pub test_tool: Option<TestTool>,
    /// One more argument as for `cargo test`, or for `cargo nextest run`
    #[arg(short = 'C', long, value_name = "ARG", allow_hyphen_values = true)]
    cargo_arg: Vec<String>,
    #[arg(long, allow_hyphen_values = true, hide = true)]
    cargo_test_arg: Vec<String>,
    /// More such arguments, or those for every test
    #[arg(last = true, value_name = "ARGS")]
    pub last_arguments: Vec<String>,
}

impl WhichTests {
    pub fn cargo_arguments(&self) -> Vec<String> {
        let flags = [
            ("--lib", self.lib),
            ("--bins", self.bins),
            ("--tests", self.tests),
            ("--all-targets", self.all_targets),
            ("--release", self.release),
        ];
        let mut all = Vec::from_iter(flags.iter().filter(|it| it.1).map(|it| it.0.to_owned()));
        all.extend(self.bin.iter().map(|name| format!("--bin={name}")));
        all.extend(self.test.iter().map(|name| format!("--test={name}")));
        [&all[..], &self.cargo_arg, &self.cargo_test_arg].concat()
    }
}

/// `90`, `1.5`, `30s` or `1h 10m`.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| text.parse::<jiff::SignedDuration>().ok()?.try_into().ok());
    time.filter(|time| !time.is_zero())
        .ok_or_else(|| "expected a time above zero, such as `30s` or `10m`".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_seconds_or_has_units() {
        assert_eq!(duration("1.5"), Ok(Duration::from_millis(1500)));
        assert_eq!(duration("1h 10m"), Ok(Duration::from_secs(4200)));
        assert!(
            ["0", "-3s", "soon", "inf"]
                .iter()
                .all(|text| duration(text).is_err())
        );
    }
}
