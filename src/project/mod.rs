//! What cargo and the file system say about the project: the text of every source, accounted for.

mod cargo;
mod config;
pub mod diff;
pub mod git;
mod load;
mod paths;
pub mod read;
pub mod sealed;
mod sources;
#[cfg(test)]
mod tests;
mod tool;

pub use cargo::package::*;
pub use cargo::{CargoConfig, CargoOptions, cargo_config_files};
pub use config::load_config;
pub use load::load;

use crate::model::{Document, SourceFile};
use crate::syntax::SyntaxIndex;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Project {
    /// The workspace root, absolute and with no symlinks.
    pub root: Utf8PathBuf,
    /// The user's own target folder.
    pub target_dir: Utf8PathBuf,
    /// The workspace's members, sorted by name.
    pub packages: Vec<Package>,
    /// The folders of path dependencies and `[patch]` crates outside the root, absolute.
    pub outside_packages: Vec<Utf8PathBuf>,
    /// The packages, features and profile, as arguments for `cargo test` run at the root.
    pub cargo_arguments: Vec<String>,
    pub cargo_config: CargoConfig,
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
    pub fn file(&self, path: &Utf8Path) -> Option<&SourceFile> {
        let path = self.aliases.get(path).map_or(path, Utf8PathBuf::as_path);
        let found = self
            .files
            .binary_search_by(|file| file.path.as_path().cmp(path));
        found.ok().map(|index| &self.files[index])
    }
}
