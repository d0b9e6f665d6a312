//! The commands, each with the arguments that are its own.

use super::cargo_mutants;
use super::options::{How, Where, Which, WhichTests, duration};
use crate::report::Format;
use camino::Utf8PathBuf;
use clap::{
    ArgMatches, Args, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum,
};
use std::num::NonZero;
use std::time::Duration;

const OUT_VARIABLE: &str = "CARGO_MUTANTS_OUTPUT";

const EXAMPLES: &str = "\
Examples:
  cargo touchstone mutate                      Judge every fault, write the evidence, apply the gate
  cargo touchstone mutate -f src/parse.rs      Judge the faults of one file
  cargo touchstone explain 3f9a1c07d2          Show one fault, with its killers or why it survived
  cargo touchstone suggest | git apply         Add tests that are proved to kill survivors
  cargo touchstone accept                      Let only new survivors fail the gate
  cargo touchstone report --format html --open Explore the results in a browser

Exit codes: 0 the gate holds; 1 bad usage, config or input, or nothing to judge; 2 the gate fails;
4 the project does not build or pass without faults; 70 a bug in Touchstone; 130 interrupted.";

/// Mutation testing that records every test, and every assertion, that kills each fault
#[derive(Parser)]
#[command(name = "cargo-touchstone", bin_name = "cargo touchstone", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print results and errors only
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Show the main lines of the log; with -vv the log also gets every run of a test
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    pub verbose: u8,
    /// When to use colour [default: CARGO_TERM_COLOR, else auto]
    #[arg(long, alias = "colors", global = true, value_name = "WHEN")]
    pub color: Option<ColorChoice>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge the faults, write the evidence and apply the gate
    Mutate(Box<Mutate>),
    /// List the faults and the account of files, with no build
    List(List),
    /// Check the config, the specs and every anchor, with no build
    Check(Where),
    /// Show one fault, test, rule or family
    Explain(Explain),
    /// Print a diff with tests that are proved to kill survivors
    Suggest(Suggest),
    /// Make reports from stored evidence
    Report(Report),
    /// Apply the gate to stored evidence
    Gate(Gate),
    /// Show each rule with its code, faults, tests and assertions
    Specs(Specs),
    /// Rank the tests by the faults that they kill
    Tests(Tests),
    /// Record survivors, so that only new ones fail the gate
    Accept(Accept),
    /// Join the shards of a run, or runs of different features, and apply the gate
    Merge(Merge),
    /// Apply one fault's plain patch to a fresh copy, and compare its tests with the stored result
    Replay(Replay),
    /// Judge faults with both engines, and report where they differ
    Verify(Verify),
    /// Write a short, commented mutants.toml for this project
    Init(Where),
    /// Print the JSON Schema of a file, or of what a command prints
    Schema { of: SchemaOf },
    /// Print a shell's completions for `cargo-touchstone`
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaOf {
    /// mutants.toml
    Config,
    /// evidence.json
    Evidence,
    /// A line of `mutate --message-format json`
    Message,
    /// `explain --json`
    Explain,
    /// `suggest --json`
    Suggest,
    /// `gate --json`
    Gate,
    /// `specs --json`
    Specs,
    /// `tests --json`
    Tests,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    /// Text for people
    Human,
    /// One JSON object on each line of standard output, as cargo prints them
    Json,
    /// The same, with colours in each diagnostic's text
    JsonDiagnosticRenderedAnsi,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum EngineChoice {
    /// Switch what can be switched, and rebuild the rest
    Auto,
    /// Apply each patch, build, and run every test
    Rebuild,
}

#[derive(Args)]
pub struct Mutate {
    /// Where the evidence goes [default: the config's `out`, else under the target folder]
    #[arg(short, long, visible_alias = "output", value_name = "DIR", env = OUT_VARIABLE, hide_env = true)]
    pub out: Option<Utf8PathBuf>,
    /// More reports to write
    #[arg(long = "format", value_name = "FORMAT", value_delimiter = ',')]
    pub formats: Vec<Format>,
    /// What is printed on standard output
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// How faults are run
    #[arg(long, default_value = "auto")]
    pub engine: EngineChoice,
    /// Stop each fault at its first killer
    #[arg(long)]
    pub first_kill: bool,
    /// Reuse nothing from earlier runs
    #[arg(long)]
    pub fresh: bool,
    /// Judge named faults first and stop after this time, such as `10m`; the next run goes on
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub budget: Option<Duration>,
    /// Only run the tests with no fault, and record that in the output folder for shards to share
    #[arg(long, requires = "out", conflicts_with_all = ["baseline_from", "budget", "shard"])]
    pub baseline_only: bool,
    /// Take the runs with no fault from a folder that `--baseline-only` wrote
    #[arg(long, value_name = "DIR")]
    pub baseline_from: Option<Utf8PathBuf>,
    /// Show how long each phase took
    #[arg(long)]
    pub timings: bool,
    #[command(flatten)]
    pub which: Which,
    #[command(flatten)]
    pub tests: WhichTests,
    #[command(flatten)]
    pub how: How,
    #[command(flatten)]
    pub project: Where,
    #[command(flatten)]
    pub cargo_mutants: cargo_mutants::Flags,
}

#[derive(Args)]
pub struct Merge {
    /// The output folders of the runs
    #[arg(value_name = "DIR", required = true)]
    pub folders: Vec<Utf8PathBuf>,
    /// Where the merged evidence goes
    #[arg(short, long, visible_alias = "output", value_name = "DIR")]
    pub out: Utf8PathBuf,
    /// Join whole runs of different features or platforms: a fault is caught if any caught it
    #[arg(long)]
    pub union: bool,
    /// More reports to write
    #[arg(long = "format", value_name = "FORMAT", value_delimiter = ',')]
    pub formats: Vec<Format>,
    #[command(flatten)]
    pub project: Where,
}

#[derive(Args)]
pub struct Replay {
    /// A fault's id or name, or a file that --export wrote
    #[arg(value_name = "FAULT")]
    pub subject: String,
    /// Write all that another checkout needs to replay it, and run nothing
    #[arg(long, value_name = "FILE", conflicts_with = "keep")]
    pub export: Option<Utf8PathBuf>,
    /// Leave the patched copy, for a debugger
    #[arg(long)]
    pub keep: bool,
    /// The time after which a test is taken to hang [default: from its own time with no fault]
    #[arg(short, long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub stored: StoredEvidence,
}

#[derive(Args)]
pub struct Verify {
    /// Take this many faults, spread over every operator [default: all]
    #[arg(long, value_name = "N")]
    pub sample: Option<NonZero<usize>>,
    #[command(flatten)]
    pub which: Which,
    #[command(flatten)]
    pub tests: WhichTests,
    #[command(flatten)]
    pub how: How,
    #[command(flatten)]
    pub project: Where,
}

#[derive(Args)]
pub struct List {
    /// Print JSON with `faults`, `files` and `branches`
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub which: Which,
    #[command(flatten)]
    pub project: Where,
}

/// Evidence that a run has written.
#[derive(Args)]
pub struct StoredEvidence {
    /// The folder that holds the evidence [default: where the last run wrote it]
    #[arg(short, long, value_name = "DIR", env = OUT_VARIABLE, hide_env = true)]
    pub out: Option<Utf8PathBuf>,
    #[command(flatten)]
    pub project: Where,
}

#[derive(Args)]
pub struct Explain {
    /// A fault's id, name or `FILE:LINE`, a test, a rule, a family or an operator
    pub subject: String,
    /// Print JSON with `faults`, `tests`, `rules` and `operators`
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub stored: StoredEvidence,
}

#[derive(Args)]
pub struct Suggest {
    /// The survivors, by id or name [default: all]
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// Stop searching after this time, such as `2m`; what was found by then is still proved
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub budget: Option<Duration>,
    /// Another seed tries other inputs
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u64,
    /// How many tests run at once [default: the number of processors]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
    /// Print JSON with `diff`, `tests`, `left_open` and `possible_bugs`
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub stored: StoredEvidence,
}

#[derive(Args)]
pub struct Specs {
    /// Print JSON with `rules`
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub stored: StoredEvidence,
}

#[derive(Args)]
pub struct Report {
    /// The reports to make [default: terminal]
    #[arg(long = "format", value_name = "FORMAT", value_delimiter = ',')]
    pub formats: Vec<Format>,
    /// Open the web report in a browser
    #[arg(long)]
    pub open: bool,
    /// Fail if the Markdown documents are not what the evidence and today's sources give
    #[arg(long, conflicts_with_all = ["formats", "open", "against"])]
    pub check: bool,
    /// Say which survivors were closed or are new, and which faults lost killers, since older evidence
    #[arg(long, value_name = "OLD.json", conflicts_with_all = ["formats", "open"])]
    pub against: Option<Utf8PathBuf>,
    #[command(flatten)]
    pub stored: StoredEvidence,
}

#[derive(Args)]
pub struct Gate {
    /// Print JSON with `verdict` and `checks`
    #[arg(long)]
    pub json: bool,
    /// More reports to write
    #[arg(long = "format", value_name = "FORMAT", value_delimiter = ',')]
    pub formats: Vec<Format>,
    #[command(flatten)]
    pub stored: StoredEvidence,
}

#[derive(Args)]
pub struct Tests {
    /// Choose only as many tests as fit in this time, such as `30s`
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub budget: Option<Duration>,
    /// Print a cargo-nextest filter: for the tests within the budget, or else for a set that keeps every kill
    #[arg(long)]
    pub nextest: bool,
    /// Print the ranking as JSON
    #[arg(long, conflicts_with = "nextest")]
    pub json: bool,
    #[command(flatten)]
    pub stored: StoredEvidence,
}

#[derive(Args)]
pub struct Accept {
    /// The survivors to accept [default: all of today's]
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// Record why no test can see them, rather than record them as debt
    #[arg(long, value_name = "REASON", requires = "ids")]
    pub equivalent: Option<String>,
    /// Remove the entries of faults that are now killed or gone, and accept nothing
    #[arg(long, conflicts_with = "ids")]
    pub prune: bool,
    #[command(flatten)]
    pub stored: StoredEvidence,
}

impl Arguments {
    /// Cargo passes the subcommand's own name first.
    pub fn of_this_process() -> Result<(Arguments, ArgMatches), clap::Error> {
        let words = std::env::args_os()
            .enumerate()
            .filter(|(index, word)| *index != 1 || word != "touchstone");
        let matches = Arguments::definition().try_get_matches_from(words.map(|(_, word)| word))?;
        Ok((Arguments::from_arg_matches(&matches)?, matches))
    }

    pub fn definition() -> clap::Command {
        let all = Arguments::command().mut_subcommands(super::help::with_examples);
        all.mut_subcommands(|it| match it.get_name() {
            "mutate" => cargo_mutants::with_unneeded(it),
            _ => it,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definition_is_consistent() {
        Arguments::definition().debug_assert();
    }
}
