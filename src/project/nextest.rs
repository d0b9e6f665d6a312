//! Whether a run needs cargo-nextest, and whether it is there.

use super::{Project, read, tool};
use crate::model::config::TestsConfig;
use anyhow::{Result, ensure};

const CONFIG: &str = ".config/nextest.toml";

impl Project {
    /// Gives up on nextest where it is missing and would change nothing. Returns what the user should know.
    pub fn settle_nextest(&self, tests: &mut TestsConfig) -> Result<Option<String>> {
        let config = read::cargo_toml(&self.root.join(CONFIG));
        let key = key_that_matters(&config);
        let Some(arguments) = &tests.nextest else {
            return Ok(key.filter(|_| tests.tool.is_none()).map(|key| {
                format!(
                    "{CONFIG} has `{key}`, which this run does not heed; `--test-tool nextest` heeds it, and `--test-tool cargo` ends this warning"
                )
            }));
        };
        let mut command = self.cargo_config.place.cargo();
        if tool::output(command.args(["nextest", "--version"]), &[]).is_ok() {
            return Ok(None);
        }
        let is_only_a_profile = |it: &String| it.starts_with("--profile=") || it.starts_with("-P=");
        ensure!(
            key.is_none() && arguments.iter().all(is_only_a_profile),
            "cargo-nextest is not installed, and only it can tell which tests to run, and how\nhelp: install it, or pass `--test-tool cargo`"
        );
        tests.nextest = None;
        Ok(Some(
            "cargo-nextest is not installed; nothing in its config or arguments needs it".into(),
        ))
    }
}

/// One, at any depth, that changes which tests run, what they are given, or whether they may meet.
fn key_that_matters(value: &toml::Value) -> Option<&str> {
    match value {
        toml::Value::Table(table) => table.iter().find_map(|(key, value)| match key.as_str() {
            "default-filter" | "scripts" | "test-group" => Some(key.as_str()),
            "test-threads" if value.as_integer() == Some(1) => Some(key),
            _ => key_that_matters(value),
        }),
        toml::Value::Array(all) => all.iter().find_map(key_that_matters),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_key_that_can_change_a_result_matters() {
        for (config, expected) in [
            ("profile.ci = { retries = 2, test-threads = 4 }", None),
            ("profile.ci.test-threads = 1", Some("test-threads")),
            (
                "[[profile.ci.overrides]]\ntest-group = 'db'",
                Some("test-group"),
            ),
        ] {
            let config = toml::Value::Table(config.parse().unwrap());
            assert_eq!(key_that_matters(&config), expected);
        }
    }
}
