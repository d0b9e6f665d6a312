//! What `.cargo/mutants.toml`, the config of cargo-mutants, means here.

use super::mistakes;
use crate::model::Text;
use crate::model::config::{Config, TestTool};
use crate::project::{CargoOptions, paths, read};
use anyhow::anyhow;
use camino::Utf8Path;
use serde::Deserialize;

const PATH: &str = ".cargo/mutants.toml";
const OWN_LIMITS: &str =
    "each test gets a limit from its own time, or `timeout` under `[tests]` in mutants.toml";
const OWN_COPY: &str = "Touchstone decides what its copy needs";
/// The fields of [`Inherited`].
const READ: &str = "examine_globs exclude_globs examine_re exclude_re error_values skip_calls skip_calls_defaults \
                    features all_features no_default_features profile test_package test_workspace test_tool \
                    additional_cargo_args additional_cargo_test_args";
/// The keys that are not needed, and why.
const NEEDLESS: [(&str, &str); 9] = [
    ("output", "set `out` in mutants.toml"),
    ("timeout_multiplier", OWN_LIMITS),
    ("minimum_test_timeout", OWN_LIMITS),
    (
        "build_timeout_multiplier",
        "a build gets a limit from the first one's time",
    ),
    ("cap_lints", "lints are capped already"),
    ("copy_vcs", OWN_COPY),
    ("copy_target", OWN_COPY),
    ("gitignore", OWN_COPY),
    ("sharding", "a fault's id decides its shard"),
];

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Inherited {
    /// As messages name the file.
    #[serde(skip)]
    pub name: String,
    examine_globs: Vec<String>,
    exclude_globs: Vec<String>,
    examine_re: Vec<String>,
    exclude_re: Vec<String>,
    error_values: Vec<String>,
    skip_calls: Vec<String>,
    skip_calls_defaults: Option<bool>,
    features: Vec<String>,
    all_features: bool,
    no_default_features: bool,
    profile: Option<String>,
    test_package: Vec<String>,
    test_workspace: Option<bool>,
    test_tool: Option<TestTool>,
    pub additional_cargo_args: Vec<String>,
    pub additional_cargo_test_args: Vec<String>,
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
                return Inherited::parse(&path, &text, PATH);
            }
            if read::cargo_toml(&manifest).get("workspace").is_some() {
                break;
            }
        }
        Ok(Inherited::default())
    }

    /// `None` unless the file has keys, and every one is of cargo-mutants.
    pub fn of_named_file(path: &Utf8Path) -> Option<anyhow::Result<Inherited>> {
        let text = read::prose(path).ok()?;
        let table: toml::Table = text.as_str().parse().ok()?;
        let is_theirs = |key: &String| READ.split(' ').any(|it| it == key) || reason(key).is_some();
        let is_all_theirs = !table.is_empty() && table.keys().all(is_theirs);
        is_all_theirs.then(|| Inherited::parse(path, &text, path.as_str()))
    }

    fn parse(path: &Utf8Path, text: &Text, name: &str) -> anyhow::Result<Inherited> {
        Ok(Inherited {
            name: name.to_owned(),
            ..mistakes::deserialize(path, text)?
        })
    }

    /// Touchstone's own choice of what to judge wins; the other lists add up.
    pub fn add_to_config(&self, config: &mut Config) {
        config.tests.tool = config.tests.tool.or(self.test_tool);
        let generate = &mut config.generate;
        if generate.files.is_empty() {
            generate.files.clone_from(&self.examine_globs);
        }
        if generate.names.is_empty() {
            generate.names.clone_from(&self.examine_re);
        }
        generate
            .exclude_files
            .extend_from_slice(&self.exclude_globs);
        generate.exclude_names.extend_from_slice(&self.exclude_re);
        generate.error_values.extend_from_slice(&self.error_values);
        generate.skip_calls.extend_from_slice(&self.skip_calls);
        generate.skip_calls_defaults = self.skip_calls_defaults;
    }

    /// What `options` already has wins.
    pub fn add_to_options(&self, options: &mut CargoOptions) {
        options.features.extend_from_slice(&self.features);
        options.all_features |= self.all_features;
        options.no_default_features |= self.no_default_features;
        options.profile = options.profile.take().or(self.profile.clone());
        if options.test_packages.is_empty() {
            options.test_workspace = options.test_workspace.or(self.test_workspace);
            options.test_packages.clone_from(&self.test_package);
        }
        let unused = |key: &String| {
            let why = reason(key).map_or(String::new(), |it| format!("; {it}"));
            format!("{}: `{key}` has no meaning here{why}", self.name)
        };
        options.notices.extend(self.others.keys().map(unused));
    }

    /// The keys that cargo-mutants would join with these flags, where Touchstone takes what both allow.
    pub fn narrowed_by(&self, has_files: bool, has_names: bool) -> impl Iterator<Item = String> {
        let pairs = [
            ("--file", "examine_globs", has_files, &self.examine_globs),
            ("--re", "examine_re", has_names, &self.examine_re),
        ];
        let both = pairs.into_iter().filter(|it| it.2 && !it.3.is_empty());
        both.map(|(flag, key, ..)| {
            format!(
                "{}: `{flag}` narrows `{key}`, where cargo-mutants would add to it; `--no-config` leaves the file out",
                self.name
            )
        })
    }
}

fn reason(key: &str) -> Option<&'static str> {
    NEEDLESS.iter().find(|it| it.0 == key).map(|it| it.1)
}
