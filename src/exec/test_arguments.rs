//! The user's arguments for tests, as libtest reads them.

use std::collections::BTreeMap;

const THREADS: &str = "--test-threads";
const WITH_VALUE: [&str; 4] = ["--color", "--logfile", "--shuffle-seed", "-Z"];

#[derive(Clone, Default)]
pub struct TestArguments {
    /// As the user gave them.
    pub all: Vec<String>,
    wanted: Vec<String>,
    skipped: Vec<String>,
    exact: bool,
    pub only_ignored: bool,
    pub also_ignored: bool,
    threads: Option<String>,
    /// Those that each test gets.
    pub others: Vec<String>,
}

impl TestArguments {
    pub fn of(arguments: &[String]) -> TestArguments {
        let mut read = TestArguments {
            all: arguments.to_vec(),
            ..TestArguments::default()
        };
        let mut words = arguments.iter().cloned();
        while let Some(word) = words.next() {
            read.only_ignored |= word == "--ignored";
            read.also_ignored |= word == "--include-ignored";
            let (name, joined) = match word.split_once('=') {
                Some((name, value)) => (name, Some(value.to_owned())),
                None => (word.as_str(), None),
            };
            let value = || joined.or_else(|| words.next());
            match name {
                "--skip" => read.skipped.extend(value()),
                // With no value it stays a mistake, which the listing reports.
                THREADS => read.threads = Some(value().unwrap_or_default()),
                "--exact" => read.exact = true,
                // Nobody sees a cell's output, and verdicts are read from its usual form.
                "--format" => drop(value()),
                "-q" | "--quiet" | "--nocapture" | "--no-capture" => {}
                _ if WITH_VALUE.contains(&name) => {
                    read.others.push(name.to_owned());
                    read.others.extend(value());
                }
                _ if word.starts_with('-') => read.others.push(word),
                _ => read.wanted.push(word),
            }
        }
        read
    }

    /// The user's number of threads as an argument, if there is one.
    pub fn threads(&self) -> Option<String> {
        Some(format!("{THREADS}={}", self.threads.as_ref()?))
    }

    /// Whether libtest would run one test at a time.
    pub fn asks_for_one_thread(&self, environment: &BTreeMap<String, String>) -> bool {
        let threads = self
            .threads
            .as_ref()
            .or(environment.get("RUST_TEST_THREADS"));
        threads.is_some_and(|number| number.parse() == Ok(1))
    }

    pub fn for_listing(&self) -> Vec<String> {
        let skips = self.skipped.iter().flat_map(|name| ["--skip", name]);
        let words = self.wanted.iter().chain(&self.others).map(String::as_str);
        let words = words.chain(skips).chain(self.exact.then_some("--exact"));
        words.map(str::to_owned).chain(self.threads()).collect()
    }

    pub fn admits(&self, name: &str) -> bool {
        let is_named = |word: &String| name == word || !self.exact && name.contains(word);
        (self.wanted.is_empty() || self.wanted.iter().any(is_named))
            && !self.skipped.iter().any(is_named)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> TestArguments {
        TestArguments::of(&Vec::from_iter(line.split_whitespace().map(String::from)))
    }

    #[test]
    fn filters_choose_tests_and_other_arguments_reach_them() {
        let arguments = read("slow --skip db --test-threads 1 --color never --include-ignored");
        assert_eq!(arguments.others, ["--color", "never", "--include-ignored"]);
        let admitted = ["slow_sum", "slow_db", "sum"].map(|name| arguments.admits(name));
        assert_eq!(admitted, [true, false, false]);
    }

    #[test]
    fn an_argument_for_threads_overrides_the_variable() {
        for (line, variable, expected) in [
            ("--test-threads 1", None, true),
            ("--test-threads=1", Some("4"), true),
            ("--test-threads=12", None, false),
            ("--test-threads 4", Some("1"), false),
            ("--skip --test-threads=1", None, false),
            ("", Some("1"), true),
            ("", None, false),
        ] {
            let variable = variable.map(|it| ("RUST_TEST_THREADS".into(), it.into()));
            let is_one = read(line).asks_for_one_thread(&variable.into_iter().collect());
            assert_eq!(is_one, expected, "{line}");
        }
    }
}
