//! Where cargo found the crates that only tests can call, and which of their functions blame the caller.

use crate::project::Project;
use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;
use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;

#[derive(Default)]
pub struct TestCrateSources {
    folders: BTreeSet<Utf8PathBuf>,
    /// Read when a panic first asks for it.
    tracking: OnceLock<HashSet<String>>,
}

impl TestCrateSources {
    /// Each is the folder of a library's root file.
    pub fn add(&mut self, folders: &[Utf8PathBuf]) {
        if !folders.iter().all(|it| self.folders.contains(it)) {
            self.folders.extend(folders.iter().cloned());
            self.tracking = OnceLock::new();
        }
    }

    /// For a file as a panic names it.
    pub fn hold(&self, project: &Project, printed: &str) -> bool {
        let paths = project.cargo_config.compiler.unmapped(printed.into());
        (paths.iter()).any(|path| self.folders.iter().any(|it| path.starts_with(it)))
    }

    /// Whether they have a `#[track_caller]` function of this name.
    pub fn track_the_caller_of(&self, function: &str) -> bool {
        let read = || self.folders.iter().flat_map(|it| tracking_in(it)).collect();
        self.tracking.get_or_init(read).contains(function)
    }
}

fn tracking_in(folder: &Utf8Path) -> Vec<String> {
    let function = Regex::new(r"(?s)\btrack_caller\b.*?\bfn\s+(\w+)").expect("a valid pattern");
    let files = walkdir::WalkDir::new(folder).into_iter().flatten();
    let sources = files.filter(|it| it.path().extension().is_some_and(|it| it == "rs"));
    let texts = sources.filter_map(|it| std::fs::read_to_string(it.path()).ok());
    let names =
        |text: String| Vec::from_iter(function.captures_iter(&text).map(|it| it[1].to_owned()));
    texts.flat_map(names).collect()
}
