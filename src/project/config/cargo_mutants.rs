//! What `.cargo/mutants.toml`, the config of cargo-mutants, means here.

use super::mistakes;
use crate::model::config::Config;
use crate::project::{CargoOptions, paths, read};
use anyhow::anyhow;
use camino::Utf8Path;
use serde::Deserialize;

const PATH: &str = ".cargo/mutants.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(in crate::project) struct Inherited {
    examine_globs: Vec<String>,
    exclude_globs: Vec<String>,
    examine_re: Vec<String>,
    exclude_re: Vec<String>,
    error_values: Vec<String>,
    skip_calls: Vec<String>,
    features: Vec<String>,
    all_features: bool,
    no_default_features: bool,
    profile: Option<String>,
    test_package: Vec<String>,
    test_workspace: bool,
    additional_cargo_args: Vec<String>,
    additional_cargo_test_args: Vec<String>,
    #[serde(flatten)]
    others: toml::Table,
}

impl Inherited {
    /// Looks from a manifest, or from the current folder, up to the root of its workspace.
    pub fn find(manifest: Option<&Utf8Path>) -> anyhow::Result<Inherited> {
        let start = manifest.map_or(Utf8Path::new("."), paths::folder_of);
        for folder in paths::resolved(&paths::absolute(start)?).ancestors() {
            let (manifest, path) = (folder.join("Cargo.toml"), folder.join(PATH));
            if manifest.exists() && path.exists() {
                let text =
                    read::prose(&path).map_err(|cause| anyhow!("cannot read `{path}`: {cause}"))?;
                return Ok(mistakes::deserialize(&path, &text)?);
            }
            if read::cargo_toml(&manifest).get("workspace").is_some() {
                break;
            }
        }
        Ok(Inherited::default())
    }

    /// Touchstone's own choice of what to judge wins; the other lists add up.
    pub fn add_to_config(self, config: &mut Config) {
        config.tests.args.extend_from_slice(self.test_arguments().1);
        let generate = &mut config.generate;
        if generate.files.is_empty() {
            generate.files = self.examine_globs;
        }
        if generate.names.is_empty() {
            generate.names = self.examine_re;
        }
        generate.exclude_files.extend(self.exclude_globs);
        generate.exclude_names.extend(self.exclude_re);
        generate.error_values.extend(self.error_values);
        generate.skip_calls.extend(self.skip_calls);
    }

    /// The command line wins. Returns a notice for all that has no meaning here.
    pub fn add_to_options(&self, options: &mut CargoOptions) -> Vec<String> {
        options.features.extend_from_slice(&self.features);
        options.all_features |= self.all_features;
        options.no_default_features |= self.no_default_features;
        options.profile = options.profile.take().or(self.profile.clone());
        if options.test_packages.is_empty() {
            options.test_packages = if self.test_workspace {
                vec!["*".to_owned()]
            } else {
                self.test_package.clone()
            };
        }
        let lists = [
            ("additional_cargo_args", &self.additional_cargo_args[..]),
            ("additional_cargo_test_args", self.test_arguments().0),
        ];
        let mut notices = Vec::new();
        for (key, arguments) in lists {
            let left = take_cargo_arguments(arguments, options).join(" ");
            if !left.is_empty() {
                notices.push(format!("{PATH}: `{left}` in `{key}` has no meaning here"));
            }
        }
        let unused = |key: &String| format!("{PATH}: `{key}` has no meaning here{}", advice(key));
        notices.extend(self.others.keys().map(unused));
        notices
    }

    /// Those for cargo, and those after `--` for the tests.
    fn test_arguments(&self) -> (&[String], &[String]) {
        let all = &self.additional_cargo_test_args;
        match all.iter().position(|argument| argument == "--") {
            Some(at) => (&all[..at], &all[at + 1..]),
            None => (all, &[]),
        }
    }
}

/// Returns the arguments that are none of `options`.
fn take_cargo_arguments<'a>(arguments: &'a [String], options: &mut CargoOptions) -> Vec<&'a str> {
    let mut left = Vec::new();
    let mut rest = arguments.iter().map(String::as_str);
    while let Some(argument) = rest.next() {
        let (flag, attached) = argument
            .split_once('=')
            .map_or((argument, None), |(flag, value)| (flag, Some(value)));
        let mut value = || attached.or_else(|| rest.next()).map(str::to_owned);
        match flag {
            "--features" | "-F" => options.features.extend(value()),
            "--profile" => options.profile = options.profile.take().or(value()),
            "--release" | "-r" => {
                options.profile = options.profile.take().or(Some("release".to_owned()))
            }
            "--all-features" => options.all_features = true,
            "--no-default-features" => options.no_default_features = true,
            "--locked" => options.locked = true,
            "--offline" => options.offline = true,
            "--frozen" => (options.locked, options.offline) = (true, true),
            _ => left.push(argument),
        }
    }
    left
}

fn advice(key: &str) -> &'static str {
    match key {
        "output" => "; set `out` in mutants.toml",
        "timeout_multiplier" | "minimum_test_timeout" => {
            "; each test gets its own limit, or `timeout` under `[tests]` in mutants.toml"
        }
        "test_tool" => "; Touchstone runs each test in a process of its own",
        "cap_lints" => "; lints are capped already",
        _ => "",
    }
}
