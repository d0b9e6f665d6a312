//! Hashes that tell whether stored results are of today's project. None depends on where it lies.

use super::data_files::sources_and_data;
use crate::model::config::ConfigFile;
use crate::model::{RunOptions, SEEDS};
use crate::project::Project;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeMap;

/// The starts of the names of variables that change what cargo builds, or what tests try.
const VARIABLES: [&str; 11] = [
    "NEXTEST_PROFILE",
    "RUSTFLAGS",
    "RUSTDOCFLAGS",
    "RUSTC_BOOTSTRAP",
    "RUST_MIN_STACK",
    "CARGO_ENCODED_",
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_BUILD_RUSTDOCFLAGS",
    "CARGO_PROFILE_",
    "PROPTEST_",
    "QUICKCHECK_",
];

/// The keys of cargo's config that can change a verdict. Mirrors, caches and folders cannot.
const CARGO_KEYS: [&str; 10] = [
    "build.rustflags",
    "build.rustdocflags",
    "build.target",
    "env",
    "patch",
    "paths",
    "profile",
    "resolver",
    "target",
    "unstable",
];

pub struct Fingerprint;

impl Fingerprint {
    /// Of the code, manifests, specs and config, of packages outside, and of the tests' data.
    ///
    /// `[gate]` is left out, so that a changed gate can be applied to stored evidence.
    pub fn of_sources(
        project: &Project,
        config: &ConfigFile,
        files: &BTreeMap<Utf8PathBuf, blake3::Hash>,
    ) -> String {
        let mut hasher = blake3::Hasher::new();
        for path in sources_and_data(project, config, files.keys()) {
            hasher.update(format!("{path} {}\n", files[path]).as_bytes());
        }
        for document in [&project.specs, &project.searched, &project.patches]
            .into_iter()
            .flatten()
        {
            hasher.update(format!("{} {:?}\n", document.path, document.text.as_str()).as_bytes());
        }
        let mut settings: toml::Table = config.text.as_str().parse().unwrap_or_default();
        settings.remove("gate");
        short(hasher.update(settings.to_string().as_bytes()))
    }

    /// Of the sources, and of all else that could change a verdict.
    pub fn of_run(sources: &str, project: &Project, options: &RunOptions) -> String {
        let settings = Fingerprint::of_settings(project, options);
        short(blake3::Hasher::new().update(format!("{sources} {settings}").as_bytes()))
    }

    /// Of the toolchain, features, flags and seeds, and of how tests are run.
    pub fn of_settings(project: &Project, options: &RunOptions) -> String {
        let is_relevant = |name: &str| VARIABLES.iter().any(|start| name.starts_with(start));
        let mut variables: BTreeMap<_, _> = SEEDS
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .collect();
        variables.extend(std::env::vars_os().filter(|(name, _)| {
            name.to_str().is_some_and(|name| {
                is_relevant(name)
                    || name == "CARGO_BUILD_TARGET"
                    || (name.starts_with("CARGO_TARGET_") && name.ends_with("_RUSTFLAGS"))
            })
        }));
        let arguments = &project.cargo_arguments;
        let build = (
            env!("CARGO_PKG_VERSION"),
            &project.toolchain,
            arguments,
            variables,
            cargo_config(project),
        );
        let tests = (
            &options.tests,
            options.rebuild_only,
            options.first_kill,
            options.doctests,
            options.repeat,
            options.timeout,
            options.build_timeout,
        );
        short(blake3::Hasher::new().update(format!("{build:?} {tests:?}").as_bytes()))
    }
}

fn cargo_config(project: &Project) -> Vec<String> {
    let config = &project.cargo_config;
    let setting = |file: &toml::Value, key: &str| {
        let value = key
            .split('.')
            .try_fold(file, |table, part| table.get(part))?;
        Some(format!("{key} = {value}"))
    };
    let of_file = |file| CARGO_KEYS.iter().filter_map(move |key| setting(file, key));
    let compiler = &config.compiler;
    // Outside the project a program goes by its name, since machines keep it in different places.
    let name = |program: &String| match Utf8Path::new(program).strip_prefix(&project.root) {
        Ok(own) => Some(own.to_string()),
        Err(_) => Utf8Path::new(program).file_name().map(str::to_owned),
    };
    let programs = (compiler.wrappers()).chain([&compiler.rustc, &compiler.rustdoc]);
    let programs = (programs.filter_map(name)).filter(|it| it != "rustc" && it != "rustdoc");
    let lockfile = (config.lockfile.iter()).flat_map(std::fs::read_to_string);
    let apart = project.apart.iter().map(|it| it.arguments.join(" "));
    let settings = config.files.iter().flat_map(of_file);
    settings
        .chain(programs)
        .chain(lockfile)
        .chain(apart)
        .collect()
}

fn short(hasher: &blake3::Hasher) -> String {
    hasher.finalize().to_hex()[..32].to_owned()
}
