//! Reads arguments that are written for `cargo test`, or for `cargo nextest run`.

use crate::project::CargoOptions;
use crate::project::cargo::targets::{BY_NAME, WHOLE_KINDS};

/// They change only what the command prints, when it gives up, or how fast it builds.
const NEEDLESS: [&str; 15] = [
    "--no-fail-fast",
    "--fail-fast",
    "--nff",
    "--verbose",
    "-v",
    "-vv",
    "--quiet",
    "-q",
    "--timings",
    "--future-incompat-report",
    "--cargo-quiet",
    "--cargo-verbose",
    "--hide-progress-bar",
    "--no-input-handler",
    "--no-output-indent",
];
const NEEDLESS_WITH_VALUE: [&str; 15] = [
    "--jobs",
    "-j",
    "--color",
    "--message-format",
    "--target-dir",
    "--build-jobs",
    "--retries",
    "--flaky-result",
    "--max-fail",
    "--no-tests",
    "--failure-output",
    "--success-output",
    "--status-level",
    "--final-status-level",
    "--show-progress",
];
const OF_NEXTEST: [&str; 2] = ["--ignore-default-filter", "--override-version-check"];
const OF_NEXTEST_WITH_VALUE: [&str; 11] = [
    "--profile",
    "-P",
    "--filterset",
    "--filter-expr",
    "-E",
    "--run-ignored",
    "--partition",
    "--platform-filter",
    "--config-file",
    "--user-config-file",
    "--tool-config-file",
];
/// Each with what to write in its place.
const REFUSED: [(&str, &str); 5] = [
    ("--target", "set `CARGO_BUILD_TARGET`"),
    ("--config", "put the setting in `.cargo/config.toml`"),
    ("--manifest-path", "give it to Touchstone itself"),
    ("--no-run", "leave it out"),
    ("--archive-file", "Touchstone makes its own build"),
];
/// The short flags whose value may follow with no space.
const SHORT: [&str; 5] = ["-p", "-F", "-j", "-E", "-P"];

/// Takes in one list of arguments after another. Where only one value can hold, the first does.
pub struct TestCommand<'a> {
    pub options: &'a mut CargoOptions,
    /// Present if the arguments are nextest's. It gets those that only it can read.
    pub nextest: Option<Vec<String>>,
    pub test_arguments: Vec<String>,
}

/// What an unknown flag before `--` is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unknown {
    Mistake,
    /// The tests' own, unless a `--` sets theirs apart.
    ForTests,
}

impl TestCommand<'_> {
    /// Gives a sentence for each argument that cannot be honoured.
    pub fn read(&mut self, words: &[String], unknown: Unknown) -> Vec<String> {
        let end = words.iter().position(|it| it == "--");
        let is_lenient = unknown == Unknown::ForTests && end.is_none();
        let (own, for_tests) = words.split_at(end.unwrap_or(words.len()));
        let (mut rest, mut targets, mut complaints) = (own.iter(), Vec::new(), Vec::new());
        while let Some(word) = rest.next() {
            let (flag, attached) = split(word);
            let value = || attached.or_else(|| rest.next().map(String::as_str));
            if let Some((_, instead)) = REFUSED.iter().find(|it| it.0 == flag) {
                complaints.push(format!("`{flag}` has no meaning here; {instead}"));
                continue;
            }
            match self.take(flag, value, &mut targets) {
                Some(true) => {}
                // With no name, these two are libtest's.
                None if is_lenient && matches!(flag, "--test" | "--bench") => {
                    self.test_arguments.push(word.clone())
                }
                None => complaints.push(format!("`{flag}` needs a value")),
                Some(false) if is_lenient || !word.starts_with('-') => {
                    self.test_arguments.push(word.clone())
                }
                Some(false) => complaints.push(format!("`{word}` has no meaning here")),
            }
        }
        self.test_arguments
            .extend(for_tests.iter().skip(1).cloned());
        if self.options.targets.is_empty() {
            self.options.targets = targets;
        }
        complaints
    }

    /// Tells whether the flag is known. `None` if it lacks its value.
    fn take<'v>(
        &mut self,
        flag: &str,
        value: impl FnOnce() -> Option<&'v str>,
        targets: &mut Vec<String>,
    ) -> Option<bool> {
        let options = &mut *self.options;
        match (flag, &mut self.nextest) {
            (_, Some(own)) if OF_NEXTEST.contains(&flag) => own.push(flag.into()),
            (_, Some(own)) if OF_NEXTEST_WITH_VALUE.contains(&flag) => {
                own.push(format!("{flag}={}", value()?))
            }
            ("-j" | "--jobs" | "--test-threads", Some(own)) => {
                own.push(format!("--test-threads={}", value()?))
            }
            ("--no-capture" | "--nocapture", Some(own)) => own.push("--test-threads=1".into()),
            ("--profile", _) | ("--cargo-profile", Some(_)) => {
                _ = options.profile.get_or_insert(value()?.into())
            }
            ("--release" | "-r", _) => _ = options.profile.get_or_insert("release".into()),
            ("--features" | "-F", _) => options.features.push(value()?.into()),
            ("--all-features", _) => options.all_features = true,
            ("--no-default-features", _) => options.no_default_features = true,
            ("--locked", _) => options.locked = true,
            ("--offline", _) => options.offline = true,
            ("--frozen", _) => (options.locked, options.offline) = (true, true),
            ("--workspace" | "--all", _) => options.also_tested.push("*".into()),
            ("--package" | "-p", _) => options.also_tested.push(value()?.into()),
            ("--exclude", _) => options.not_tested.push(value()?.into()),
            _ if WHOLE_KINDS.contains(&flag) || BY_NAME.contains(&flag) => {
                let word = match BY_NAME.contains(&flag) {
                    true => format!("{flag}={}", value()?),
                    false => flag.into(),
                };
                targets.extend((!targets.contains(&word)).then_some(word));
            }
            _ if NEEDLESS_WITH_VALUE.contains(&flag) => _ = value()?,
            _ => return Some(NEEDLESS.contains(&flag)),
        }
        Some(true)
    }
}

/// A flag, and the value that is written in the same word.
fn split(word: &str) -> (&str, Option<&str>) {
    match (word.split_at_checked(2), word.split_once('=')) {
        (Some((flag, value)), _) if SHORT.contains(&flag) && !value.is_empty() => {
            (flag, Some(value.strip_prefix('=').unwrap_or(value)))
        }
        (_, Some((flag, value))) if flag.starts_with("--") => (flag, Some(value)),
        _ => (word, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The targets, the profile, nextest's arguments, the tests' and the complaints.
    fn read(is_nextest: bool, unknown: Unknown, lists: &[&str]) -> String {
        let mut options = CargoOptions::default();
        let mut command = TestCommand {
            options: &mut options,
            nextest: is_nextest.then(Vec::new),
            test_arguments: Vec::new(),
        };
        let complaints =
            (lists.iter()).flat_map(|it| command.read(&shlex::split(it).unwrap(), unknown));
        let complaints = Vec::from_iter(complaints);
        let (nextest, tests) = (command.nextest.unwrap_or_default(), command.test_arguments);
        let profile = Vec::from_iter(options.profile);
        let parts = [options.targets, profile, nextest, tests, complaints];
        parts.map(|it| it.join(" ")).join("|")
    }

    #[test]
    fn each_argument_goes_to_the_program_that_reads_it() {
        for (line, expected) in [
            ("--lib --test api --lib -r", "--lib --test=api|release|||"),
            ("parse --no-fail-fast -j4 -- --lib", "|||parse --lib|"),
            (
                "--skip db --test-threads 1",
                "|||--skip db --test-threads 1|",
            ),
            ("-- --skip adds", "|||--skip adds|"),
            ("--nope -- x", "|||x|`--nope` has no meaning here"),
            ("--test", "|||--test|"),
            ("--bin", "||||`--bin` needs a value"),
        ] {
            assert_eq!(read(false, Unknown::ForTests, &[line]), expected, "{line}");
        }
    }

    #[test]
    fn nextest_has_a_profile_of_its_own() {
        let line = "--profile ci --cargo-profile=fast -E 'test(=a)' --retries 2 -j1";
        assert_eq!(
            read(true, Unknown::Mistake, &[line]),
            "|fast|--profile=ci -E=test(=a) --test-threads=1||"
        );
    }

    #[test]
    fn the_first_list_chooses_the_targets_and_the_profile() {
        let lists = ["--lib --profile a", "--all-targets --release"];
        assert_eq!(read(false, Unknown::Mistake, &lists), "--lib|a|||");
    }
}
