//! Cargo's flags that choose which targets are tested, such as `--lib` and `--test=NAME`.

use super::selection::matches_glob;
use super::{Member, kind_of};
use anyhow::{Result, ensure};
use cargo_metadata::Target;

const DOC: &str = "--doc";
/// Those that take no name.
pub const WHOLE_KINDS: [&str; 7] = [
    "--lib",
    "--bins",
    "--tests",
    "--examples",
    "--benches",
    "--all-targets",
    DOC,
];
/// Each is followed by a name or a glob.
pub const BY_NAME: [&str; 4] = ["--bin", "--test", "--example", "--bench"];

/// One of these flags is one word, with `=` before its name.
pub fn chooses_targets(word: &str) -> bool {
    let named = word.split_once('=');
    WHOLE_KINDS.contains(&word) || named.is_some_and(|(flag, _)| BY_NAME.contains(&flag))
}

/// Whether `cargo test` with these arguments runs doctests.
pub fn takes_doctests(arguments: &[String]) -> bool {
    let mut flags = arguments.iter().filter(|it| chooses_targets(it));
    flags.all(|it| it == DOC)
}

/// Whether `cargo test` with these flags builds a target as a test, and runs it.
pub(super) fn is_tested(flags: &[String], target: &Target) -> bool {
    match flags {
        [] => target.test,
        _ => flags.iter().any(|it| it != DOC && names(it, target)),
    }
}

fn names(flag: &str, target: &Target) -> bool {
    let kind = kind_of(target);
    let is_library = matches!(kind, "lib" | "proc-macro");
    match flag {
        "--lib" | DOC => is_library,
        "--bins" => kind == "bin",
        "--tests" => target.test,
        "--examples" => kind == "example",
        // `cargo metadata` does not tell which targets have `bench = false`.
        "--benches" => is_library || matches!(kind, "bin" | "bench"),
        "--all-targets" => kind != "custom-build" && (kind != "test" || target.test),
        _ => flag.split_once('=').is_some_and(|(flag, name)| {
            flag.strip_prefix("--") == Some(kind) && matches_glob(name, &target.name)
        }),
    }
}

/// Cargo refuses a flag that names nothing in the packages of its command.
pub(super) fn found_in(flags: &[String], members: &[&Member]) -> Vec<String> {
    let targets = || members.iter().flat_map(|it| &it.about.targets);
    let is_found = |flag: &&String| targets().any(|target| names(flag, target));
    flags.iter().filter(is_found).cloned().collect()
}

/// A flag that names nothing would leave tests out without a word.
pub(super) fn check(flags: &[String], tested: &[&Member]) -> Result<()> {
    ensure!(
        flags.len() < 2 || !flags.iter().any(|it| it == DOC),
        "cargo cannot take `{DOC}` with other flags that choose targets"
    );
    let found = found_in(flags, tested);
    // As with cargo, a package need not have targets of every kind.
    let is_missing =
        |flag: &&String| found.is_empty() || flag.contains('=') && !found.contains(flag);
    match flags.iter().find(is_missing) {
        Some(flag) => Err(anyhow::anyhow!(
            "`{flag}` names no target of the packages whose tests run"
        )),
        None => Ok(()),
    }
}
