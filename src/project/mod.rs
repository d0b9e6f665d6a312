//! What cargo and the file system say about the project: the text of every source, accounted for.

mod cargo;
mod config;
pub mod diff;
mod doctests;
pub mod git;
mod load;
mod nextest;
mod paths;
pub mod read;
mod rustfmt;
pub mod sealed;
mod sources;
mod test_crates;
#[cfg(test)]
mod tests;
mod tool;

pub use cargo::package::*;
pub use cargo::targets::{chooses_targets, takes_doctests};
pub use cargo::{Apart, CargoConfig, CargoOptions};
pub use config::{CommandLine, load_config};
pub use doctests::Example;
pub use load::load;
pub use test_crates::{TestCrates, in_code};

use crate::model::{Document, SourceFile};
use crate::syntax::SyntaxIndex;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Project {
    /// The workspace root, absolute and with no symlinks.
    pub root: Utf8PathBuf,
    /// The user's own target folder.
    pub target_dir: Utf8PathBuf,
    /// Where the user's cargo keeps what it compiles. It is the target folder unless the config says otherwise.
    pub build_dir: Utf8PathBuf,
    /// The workspace's members, sorted by name.
    pub packages: Vec<Package>,
    /// The folders of path dependencies and `[patch]` crates outside the root, absolute.
    pub outside_packages: Vec<Utf8PathBuf>,
    /// The packages, features, targets and profile, as arguments for `cargo test` run at the root.
    pub cargo_arguments: Vec<String>,
    /// The dependants that those arguments leave to other commands.
    pub apart: Vec<Apart>,
    pub cargo_config: CargoConfig,
    pub test_crates: TestCrates,
    /// What `rustc -vV` prints here.
    pub toolchain: String,
    /// Sorted by path.
    pub files: Vec<SourceFile>,
    /// The real path of each file that the config names through a symlink.
    pub aliases: BTreeMap<Utf8PathBuf, Utf8PathBuf>,
    pub specs: Vec<Document>,
    /// The other files that may name rules.
    pub searched: Vec<Document>,
    /// The patch files of named faults, under the paths that the config gives them.
    pub patches: Vec<Document>,
    pub notices: Vec<String>,
    pub syntax: Arc<SyntaxIndex>,
}

impl Project {
    /// The arguments of each `cargo test` that builds some of the tests.
    pub fn commands(&self) -> impl Iterator<Item = &[String]> {
        let apart = self.apart.iter().map(|it| &it.arguments[..]);
        std::iter::once(&self.cargo_arguments[..]).chain(apart)
    }

    /// The arguments of the one that builds a package's tests.
    pub fn command_for(&self, package: &str) -> &[String] {
        let holds_it = |apart: &&Apart| apart.packages.iter().any(|it| it == package);
        let apart = self.apart.iter().find(holds_it);
        apart.map_or(&self.cargo_arguments, |it| &it.arguments)
    }

    /// Takes up an earlier run's arguments. Those of `packages` that they leave out were built apart.
    pub fn build_as(&mut self, arguments: &[String], packages: BTreeSet<&str>) {
        let values = |flag: &'static str| {
            let pairs = arguments.windows(2).filter(move |pair| pair[0] == flag);
            pairs.filter_map(|pair| pair[1].split('@').next())
        };
        let is_left_out = |name: &&str| match arguments.iter().any(|it| it == "--workspace") {
            true => values("--exclude").any(|it| it == *name),
            false => values("-p").all(|it| it != *name),
        };
        let apart = |name: &str| {
            let profile = values("--profile").flat_map(|it| ["--profile", it]);
            let words = ["-p", name].into_iter().chain(profile);
            Apart {
                packages: vec![name.to_owned()],
                arguments: words.map(str::to_owned).collect(),
            }
        };
        self.apart = packages
            .into_iter()
            .filter(is_left_out)
            .map(apart)
            .collect();
        self.cargo_arguments = arguments.to_vec();
    }

    /// The minor version of the project's Rust.
    pub fn rust_version(&self) -> Option<u32> {
        let release = self.toolchain.split_once("release: 1.")?.1;
        release.split('.').next()?.parse().ok()
    }

    pub fn file(&self, path: &Utf8Path) -> Option<&SourceFile> {
        let path = self.aliases.get(path).map_or(path, Utf8PathBuf::as_path);
        let found = self
            .files
            .binary_search_by(|file| file.path.as_path().cmp(path));
        found.ok().map(|index| &self.files[index])
    }
}
