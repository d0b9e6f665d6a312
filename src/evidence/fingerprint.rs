//! Hashes that tell whether stored results are of today's project.

use crate::lab::{Options, SEEDS};
use crate::model::config::ConfigFile;
use crate::project::Project;
use camino::Utf8PathBuf;
use std::collections::{BTreeMap, HashSet};

/// Variables that change what cargo builds.
const BUILD_VARIABLES: [&str; 5] = [
    "RUSTFLAGS",
    "RUSTDOCFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_PROFILE_",
];

pub struct Fingerprint;

impl Fingerprint {
    /// Of the code, manifests, specs and config, and of each other file that the code names.
    ///
    /// `[gate]` is left out, so that a changed gate can be applied to stored evidence.
    pub fn of_sources(
        project: &Project,
        config: &ConfigFile,
        files: &BTreeMap<Utf8PathBuf, blake3::Hash>,
    ) -> String {
        let literals = project
            .files
            .iter()
            .flat_map(|file| file.text.as_str().split('"'));
        let named: HashSet<&str> = literals
            .filter_map(|literal| literal.rsplit('/').next())
            .collect();
        let is_source = |path: &Utf8PathBuf| {
            let name = path.file_name().unwrap_or_default();
            let is_config = project.root.join(path) == config.path;
            project.file(path).is_some()
                || ["Cargo.toml", "Cargo.lock"].contains(&name)
                || (named.contains(name) && !is_config)
        };
        let mut hasher = blake3::Hasher::new();
        for (path, hash) in files.iter().filter(|(path, _)| is_source(path)) {
            hasher.update(format!("{path} {hash}\n").as_bytes());
        }
        for document in [&project.specs, &project.searched, &project.patches]
            .into_iter()
            .flatten()
        {
            hasher.update(format!("{} {:?}\n", document.path, document.text.as_str()).as_bytes());
        }
        let mut settings: toml::Table = config
            .text
            .as_str()
            .trim_start_matches('\u{feff}')
            .parse()
            .unwrap_or_default();
        settings.remove("gate");
        short(hasher.update(settings.to_string().as_bytes()))
    }

    /// Of the sources, and of all else that could change a verdict.
    pub fn of_run(sources: &str, project: &Project, options: &Options) -> String {
        let is_relevant = |name: &str| {
            BUILD_VARIABLES
                .iter()
                .chain(SEEDS.iter().map(|(name, _)| name))
                .any(|start| name.starts_with(start))
        };
        let variables: BTreeMap<_, _> = std::env::vars_os()
            .filter(|(name, _)| name.to_str().is_some_and(is_relevant))
            .collect();
        let Options {
            tests,
            rebuild_only,
            first_kill,
            doctests,
            repeat,
            timeout,
            ..
        } = options;
        let settings = (
            env!("CARGO_PKG_VERSION"),
            &project.toolchain,
            &project.cargo_arguments,
            variables,
            SEEDS,
        );
        let identity = format!(
            "{sources} {settings:?} {:?}",
            (tests, rebuild_only, first_kill, doctests, repeat, timeout)
        );
        short(blake3::Hasher::new().update(identity.as_bytes()))
    }
}

fn short(hasher: &blake3::Hasher) -> String {
    hasher.finalize().to_hex()[..32].to_owned()
}
