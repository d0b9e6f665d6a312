//! The parts of cargo's configuration that a build of a copy must treat with care.

use super::{Compiler, Place, Settings};
use crate::project::read::{entries, value_at};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::cargo_platform::{Cfg, Platform};
use toml::Value;

#[derive(Clone, Debug, Default)]
pub struct CargoConfig {
    pub place: Place,
    /// The config files that apply there, nearest first.
    pub files: Vec<Value>,
    pub compiler: Compiler,
    /// The platform that tests are built for.
    pub triple: String,
    /// That platform is not this machine's own.
    pub is_cross: bool,
    /// Cargo compiles a standard library of its own, to which the runtime would not fit.
    pub builds_std: bool,
    /// The program that tests are run through, with its arguments. It may be empty.
    pub runner: Vec<String>,
    /// A file gives the platform's runner as one string, which cargo lets no list replace.
    pub runner_is_text: bool,
    /// Dotted keys whose values are paths, with those made absolute. Nearest first.
    pub paths: Vec<(String, Utf8PathBuf)>,
    /// The lockfile, if the config gives it a place.
    pub lockfile: Option<Utf8PathBuf>,
}

impl CargoConfig {
    pub(super) fn new(settings: &Settings, triple: &str, host: &str, cfgs: &[Cfg]) -> CargoConfig {
        let runner_for = |platform: &str| {
            let keys = ["target", platform, "runner"];
            let mut files = settings.files();
            files.find_map(|(base, file)| Some((base, value_at(file, &keys)?)))
        };
        let tables = settings.files();
        let by_cfg = tables
            .filter_map(|(_, file)| file.get("target")?.as_table())
            .flat_map(|table| table.keys())
            .filter(|name| {
                name.parse()
                    .is_ok_and(|it: Platform| it.matches(triple, cfgs))
            })
            .find_map(|name| runner_for(name));
        let mut config = CargoConfig {
            triple: triple.to_owned(),
            is_cross: triple != host,
            runner_is_text: runner_for(triple).is_some_and(|(_, value)| value.is_str()),
            paths: paths(settings),
            files: settings.files().map(|(_, file)| file.clone()).collect(),
            lockfile: settings.lockfile(),
            ..CargoConfig::default()
        };
        let variable = std::env::var(config.runner_variable()).map(Value::String);
        let here = settings.folder.as_path();
        let from_variable = variable.as_ref().ok().map(|value| (here, value));
        if let Some((base, value)) = from_variable.or(runner_for(triple)).or(by_cfg) {
            config.runner = command(base, value);
        }
        config
    }

    pub fn allows_guards(&self) -> bool {
        !self.is_cross && !self.builds_std
    }

    pub fn runner_variable(&self) -> String {
        let triple = self.triple.to_uppercase().replace(['-', '.'], "_");
        format!("CARGO_TARGET_{triple}_RUNNER")
    }
}

fn command(base: &Utf8Path, value: &Value) -> Vec<String> {
    let mut words: Vec<String> = match value {
        Value::Array(list) => (list.iter().filter_map(Value::as_str).map(str::to_owned)).collect(),
        text => (text.as_str().unwrap_or_default().split_whitespace())
            .map(str::to_owned)
            .collect(),
    };
    if let Some(program) = words.first_mut().filter(|it| it.contains(['/', '\\'])) {
        *program = base.join(&*program).into_string();
    }
    words
}

fn paths(settings: &Settings) -> Vec<(String, Utf8PathBuf)> {
    let quoted = |name: &str| Value::from(name).to_string();
    let mut found: Vec<(String, Utf8PathBuf)> = Vec::new();
    for (base, file) in settings.files() {
        let variables = entries(file.get("env"))
            .filter(|(_, entry)| entry.get("relative") == Some(&Value::Boolean(true)))
            .map(|(name, entry)| (format!("env.{}.value", quoted(name)), entry.get("value")));
        let patches = entries(file.get("patch")).flat_map(|(source, crates)| {
            entries(Some(crates)).map(move |(name, entry)| {
                let key = format!("patch.{}.{}.path", quoted(source), quoted(name));
                (key, entry.get("path"))
            })
        });
        for (key, value) in variables.chain(patches) {
            if let Some(path) = value.and_then(Value::as_str)
                && found.iter().all(|(nearer, _)| *nearer != key)
            {
                found.push((key, base.join(path)));
            }
        }
    }
    found
}
