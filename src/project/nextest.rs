//! Whether a run needs cargo-nextest, and whether it is there.

use super::{Project, read, tool};
use crate::model::config::TestsConfig;
use anyhow::{Result, ensure};

const CONFIG: &str = ".config/nextest.toml";
/// The keys, at any depth, that change which tests run or what they are given.
const KEYS: [&str; 4] = ["default-filter", "scripts", "test-groups", "test-threads"];

impl Project {
    /// Gives up on nextest where it is missing and would change nothing. Returns what the user should know.
    pub fn settle_nextest(&self, tests: &mut TestsConfig) -> Result<Option<String>> {
        let config = read::cargo_toml(&self.root.join(CONFIG));
        let key = KEYS.into_iter().find(|key| has_key(&config, key));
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

fn has_key(value: &toml::Value, key: &str) -> bool {
    match value {
        toml::Value::Table(table) => {
            table.contains_key(key) || table.values().any(|it| has_key(it, key))
        }
        toml::Value::Array(all) => all.iter().any(|it| has_key(it, key)),
        _ => false,
    }
}
