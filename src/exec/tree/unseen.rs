//! Holds the account of files against the files that rustc says it read.

use super::Tree;
use crate::model::Role;
use crate::project::Project;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Artifact;
use std::collections::BTreeSet;

/// A notice for each source that is compiled out of the faults' reach.
pub fn unseen_sources(tree: &Tree, project: &Project, artifacts: &[Artifact]) -> Vec<String> {
    let is_ours = |artifact: &&Artifact| artifact.manifest_path.starts_with(&tree.top);
    let outputs = artifacts
        .iter()
        .filter(is_ours)
        .flat_map(|it| &it.filenames);
    let lists = outputs.filter_map(|output| std::fs::read_to_string(dep_info_of(output)?).ok());
    let read: BTreeSet<Utf8PathBuf> = lists.flat_map(|list| files_in(&list)).collect();
    let notice = |printed: &Utf8PathBuf| {
        let real = tree.root.join(printed).canonicalize_utf8().ok()?;
        let top = tree.top.canonicalize_utf8().ok()?;
        if let Ok(below) = real.strip_prefix(top) {
            let path = tree.source_path(&tree.top.join(below))?;
            (project.file(&path)?.role == Role::Orphan).then(|| format!(
                "the compiler reads `{path}`, but no module that Touchstone can follow leads to it: it is listed as an orphan, and only named faults reach it"
            ))
        } else {
            let path = real.strip_prefix(&project.root).ok()?;
            project.file(path).map(|_| format!(
                "the build reads `{path}` by an absolute path, and there it has no faults in it; make the path relative"
            ))
        }
    };
    let notices: BTreeSet<String> = read.iter().filter_map(notice).collect();
    notices.into_iter().collect()
}

fn dep_info_of(output: &Utf8Path) -> Option<Utf8PathBuf> {
    let stem = output.file_stem()?;
    let names = [stem, stem.strip_prefix("lib").unwrap_or(stem)];
    let mut paths = names
        .into_iter()
        .map(|name| output.with_file_name(format!("{name}.d")));
    paths.find(|path| path.exists())
}

/// rustc gives each file a rule of its own, with nothing after the colon.
pub fn files_in(dep_info: &str) -> Vec<Utf8PathBuf> {
    let rules = dep_info.lines().filter(|line| !line.starts_with('#'));
    rules
        .filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ").into()))
        .collect()
}
