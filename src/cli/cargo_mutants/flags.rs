//! The flags of cargo-mutants 27.1 that Touchstone does not have under the same name.

use anyhow::{Result, bail};
use clap::{Arg, ArgAction, ArgMatches, Args, ValueEnum, parser::ValueSource};

/// Those that keep their meaning.
#[derive(Args, Default)]
#[command(next_help_heading = "As in cargo-mutants")]
pub struct Flags {
    /// Print each fault's name, and judge nothing
    #[arg(long, hide_short_help = true)]
    pub list: bool,
    /// Print the files that get faults, and judge nothing
    #[arg(long, hide_short_help = true)]
    pub list_files: bool,
    /// Print those lists as the JSON of cargo-mutants
    #[arg(long, hide_short_help = true)]
    pub json: bool,
    /// With --list, print each fault's diff too
    #[arg(long = "diff", hide_short_help = true)]
    pub shows_diffs: bool,
    /// With --list, print each fault's line and column [default: true]
    #[arg(long, value_name = "BOOL", hide_short_help = true)]
    pub line_col: Option<bool>,
    /// Do not read .cargo/mutants.toml
    #[arg(long, hide_short_help = true)]
    pub no_config: bool,
    /// Make no faults in the arguments of these functions
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        hide_short_help = true
    )]
    pub skip_calls: Vec<String>,
    /// Make none in those of `with_capacity` [default: true]
    #[arg(long, value_name = "BOOL", hide_short_help = true)]
    pub skip_calls_defaults: Option<bool>,
    /// When to write annotations and a step summary for GitHub
    #[arg(
        long,
        value_name = "KIND",
        default_value = "auto",
        hide_short_help = true
    )]
    pub annotations: Annotations,
    /// Print the version
    #[arg(long = "version", hide_short_help = true)]
    pub shows_version: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Annotations {
    /// In GitHub Actions
    #[default]
    Auto,
    None,
    #[value(alias = "git-hub")]
    Github,
}

impl Flags {
    pub fn annotates(&self) -> Option<bool> {
        (self.annotations != Annotations::Auto).then_some(self.annotations == Annotations::Github)
    }
}

const COPY: &str =
    "Touchstone works in a copy that has what the tests need, and never writes your sources";
const ORDER: &str =
    "named faults go first, then the cheapest, then the rest in an order that looks random";
const LIMIT: &str = "each test gets a limit from its own time with no fault; `--timeout` sets one";
const LOG: &str = "every run leaves a log in target/touchstone, and `-v` shows its main lines";
const EVERY_FAULT: &str = "`--format mutants-out` lists the caught and the unviable faults; of `-vV`, `-V` does nothing here and `-v` shows the log";
const JOBS: &str = "`-j` bounds all the work";

/// How each is written, and why it is not needed.
const UNNEEDED: [(&str, &str); 22] = [
    ("in-place", COPY),
    ("copy-target=", COPY),
    ("no-copy-target", COPY),
    ("copy-vcs=", COPY),
    ("gitignore=", COPY),
    ("leak-dirs", "`replay ID --keep` leaves a patched copy"),
    ("shuffle", ORDER),
    ("no-shuffle", ORDER),
    ("sharding=", "a fault's id decides its shard"),
    (
        "baseline=",
        "the tests always run with no fault, to see what each reaches; shards can share that with `--baseline-from`",
    ),
    (
        "iterate",
        "a run reuses what it still can, unless you give `--fresh`",
    ),
    ("cap-lints=", "lints are capped already"),
    ("timeout-multiplier=", LIMIT),
    ("minimum-test-timeout=", LIMIT),
    (
        "build-timeout-multiplier=",
        "a build gets a limit from the first one's time; `--build-timeout` sets one",
    ),
    ("jobserver=", JOBS),
    ("jobserver-tasks=", JOBS),
    ("level=", LOG),
    ("all-logs", LOG),
    (
        "no-times",
        "results hold no times unless you give `--timings`",
    ),
    ("caught", EVERY_FAULT),
    ("unviable", EVERY_FAULT),
];
/// How each is written, and what to write in its place.
const REFUSED: [(&str, &str); 4] = [
    (
        "check",
        "Touchstone has no run that only builds; `cargo touchstone list` shows the faults, and `mutate --first-kill` judges them soonest",
    ),
    ("completions=", "write `cargo touchstone completions SHELL`"),
    ("emit-schema=", "write `cargo touchstone schema config`"),
    ("Zmutate-file=", "write `cargo touchstone list --file FILE`"),
];

/// Adds the flags that are not needed, and those that are refused, so that each can get its answer.
pub fn with_unneeded(mutate: clap::Command) -> clap::Command {
    let argument = |(written, _): &(&'static str, &str)| {
        let name = written.trim_end_matches('=');
        let flag = Arg::new(name)
            .long(name)
            .hide(true)
            .action(match *written == name {
                true => ArgAction::Count,
                false => ArgAction::Append,
            });
        match name {
            "unviable" => flag.short('V'),
            "level" => flag.short('L').env("CARGO_MUTANTS_TRACE_LEVEL"),
            "minimum-test-timeout" => flag.env("CARGO_MUTANTS_MINIMUM_TEST_TIMEOUT"),
            "copy-vcs" => flag.alias("copy_git"),
            _ => flag,
        }
    };
    mutate.args(UNNEEDED.iter().chain(&REFUSED).map(argument))
}

/// A note for each flag that is not needed, or an error for one that is refused.
pub fn answer(mutate: &ArgMatches) -> Result<Vec<String>> {
    let given = |&(written, words): &(&'static str, &'static str)| {
        let name = written.trim_end_matches('=');
        let source = mutate.value_source(name)?;
        (source != ValueSource::DefaultValue).then_some((name, words))
    };
    if let Some((name, instead)) = REFUSED.iter().find_map(given) {
        bail!(
            "`--{name}` is a flag of cargo-mutants that Touchstone does not have\nhelp: {instead}"
        );
    }
    let note = |(name, why)| format!("`--{name}` is not needed: {why}");
    Ok(UNNEEDED.iter().filter_map(given).map(note).collect())
}
