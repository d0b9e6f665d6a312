//! The examples that end each command's `--help`.

/// What follows `cargo touchstone`, and after two or more spaces what it does.
const EXAMPLES: &str = "\
mutate                                        Judge every fault
mutate -f src/parse.rs                        Judge the faults of one file
mutate --since main                           Judge the faults that your changes affect
mutate --families named                       Judge the faults in mutants.toml
mutate --first-kill                           Get the verdicts sooner, with no kill matrix
mutate --lib --test api                       Judge by these tests alone
mutate --test-tool nextest -- --profile ci    Run the tests that nextest would, as it would
mutate --only 3f9a1c07d2                      See whether a new test kills a survivor
mutate --message-format json                  Give each verdict to a program as it is found
list                                          Show every fault and every file
list --families classic -F parse              Show one family's faults whose names match
list --json                                   Give the same to a script, with the patches
check                                         Check mutants.toml
check --config other.toml                     Check another config
explain 3f9a1c07d2                            A fault: its killers, or why it survived
explain 3f9a1c07d2 --json                     The same for a program
explain src/lib.rs:42                         The faults of a line
explain tests::adds                           A test: what it kills
explain nan-zero                              A family: what it changes
suggest                                       Print a diff with tests for the survivors
suggest 3f9a1c07d2                            Print a test for one of them
suggest --budget 2m --json                    Search for two minutes, for a program
report                                        Print the last run's results again
report --format html --open                   Explore them in a browser
report --check                                Fail if the committed evidence.md is stale
gate                                          Gate the last run
gate --out target/evidence                    Gate the evidence in a folder
specs                                         Show which rules are enforced, and by what
tests                                         Rank every test
tests --budget 30s --nextest                  Print a filter for the best 30 seconds of tests
accept                                        Record today's survivors as debt
accept 3f9a1c07d2 --equivalent 'both give 0'  Say why no test can see one
accept --prune                                Forget those that are now killed or gone
merge shard-0 shard-1 --out merged            Join two shards
merge --union linux macos --out merged        Join two whole runs
verify --sample 20                            Compare the engines on 20 faults
verify --families named                       Compare them on every named fault
replay 3f9a1c07d2                             Patch a fresh copy and run its tests
replay 3f9a1c07d2 --keep                      Leave that copy for a debugger
init                                          Start a config for the project in this folder
schema config                                 Print the schema of mutants.toml
completions bash                              Print the completions for bash";

fn examples() -> impl Iterator<Item = (&'static str, &'static str)> {
    let halves = EXAMPLES.lines().filter_map(|line| line.split_once("  "));
    halves.map(|(line, about)| (line, about.trim_start()))
}

pub fn with_examples(command: clap::Command) -> clap::Command {
    let is_own = |(line, _): &(&str, &str)| line.split(' ').next() == Some(command.get_name());
    let own: Vec<_> = examples().filter(is_own).collect();
    let Some(width) = own.iter().map(|(line, _)| line.len()).max() else {
        return command;
    };
    let lines = own
        .iter()
        .map(|(line, about)| format!("\n  cargo touchstone {line:width$}  {about}"));
    command.after_help(format!("Examples:{}", lines.collect::<String>()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::arguments::Arguments;

    #[test]
    fn every_command_has_examples_that_parse() {
        for command in Arguments::definition().get_subcommands() {
            assert!(command.get_after_help().is_some(), "{command} has none");
        }
        assert_eq!(examples().count(), EXAMPLES.lines().count());
        for (line, _) in examples() {
            let words = shlex::split(&format!("cargo-touchstone {line}")).unwrap();
            if let Err(error) = Arguments::definition().try_get_matches_from(words) {
                panic!("{line}: {error}");
            }
        }
    }
}
