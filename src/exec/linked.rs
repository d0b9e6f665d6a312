//! Files that the copy of a project reaches through a symlink, and so does not hold itself.

use super::tree::Tree;
use crate::project::{Project, read};
use camino::{Utf8Path, Utf8PathBuf};
use std::path::PathBuf;
use walkdir::{DirEntry, WalkDir};

/// Each with its path from the workspace root.
pub struct Linked(Vec<(Utf8PathBuf, PathBuf)>);

impl Linked {
    /// The rest of a repository can be huge, so of that only what the code names is taken.
    pub fn find(project: &Project, tree: &Tree) -> Linked {
        let is_named = |name: &str| {
            let spellings = [format!("/{name}"), format!("\"{name}")];
            let mut texts = project.files.iter().map(|file| file.text.as_str());
            texts.any(|text| spellings.iter().any(|spelling| text.contains(spelling)))
        };
        let mut places: Vec<_> = tree
            .links()
            .filter(|(path, _)| !path.starts_with("..") || path.file_name().is_some_and(is_named))
            .collect();
        for package in &project.outside_packages {
            // It may inherit from the manifest of its own workspace.
            let above = package.ancestors().skip(1).map(|it| it.join("Cargo.toml"));
            for place in above.filter(|it| it.is_file()).chain([package.clone()]) {
                let path = pathdiff::diff_utf8_paths(&place, &project.root);
                places.extend(path.map(|path| (path, place.into())));
            }
        }
        places.retain(|(_, place)| {
            !project.root.as_std_path().starts_with(place) && !place.starts_with(&project.root)
        });
        Linked(places)
    }

    pub fn hashes(&self) -> impl Iterator<Item = (Utf8PathBuf, blake3::Hash)> {
        let is_kept = |entry: &DirEntry| {
            entry.file_name() != ".git" && !entry.path().join("CACHEDIR.TAG").exists()
        };
        self.0.iter().flat_map(move |(path, place)| {
            let entries = WalkDir::new(place).into_iter().filter_entry(is_kept);
            let files = entries.flatten().filter(|entry| entry.path().is_file());
            files.filter_map(move |file| {
                let mut path = path.clone();
                path.extend(Utf8Path::from_path(file.path().strip_prefix(place).ok()?)?);
                let hash = read::hash(file.path())?;
                Some((path.as_str().replace('\\', "/").into(), hash))
            })
        })
    }
}
