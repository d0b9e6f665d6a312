//! The target folders that a cargo which a test runs has made in the copy.
//!
//! They would go whenever the copy is put back or made anew. The test would then compile all its
//! dependencies in every cell, or in every run.

use super::{caches, dependencies, units};
use crate::exec::folder::{self, Folder};
use crate::exec::tree::{Tree, Watch};
use crate::project::Project;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Cargo writes it into each target folder, also into one that it has not made itself.
const MARK: &str = ".rustc_info.json";

/// A target folder that has been moved out of the copy.
pub struct Aside {
    place: Utf8PathBuf,
    now: Utf8PathBuf,
}

/// Puts the copy back, but for those. Gives the outermost of the new folders that lead to them.
pub fn put_back(watch: &mut Watch, tree: &Tree, folder: &Folder) -> Result<Vec<PathBuf>> {
    let (all, mut kept) = (set_aside(folder)?, Vec::new());
    watch.put_back(tree)?;
    for Aside { place, now } in all {
        let parent = place.parent().unwrap_or(&place);
        kept.extend(outermost_missing(parent.as_ref()));
        folder::remove(&place)?;
        fs_err::create_dir_all(parent)?;
        fs_err::rename(now, place)?;
    }
    // To a new one, those folders are a part of the copy.
    *watch = Watch::new(tree, folder)?;
    Ok(kept)
}

pub fn set_aside(folder: &Folder) -> Result<Vec<Aside>> {
    let set_aside = |(number, place): (usize, Utf8PathBuf)| {
        let now = folder.temp().join(format!("nested-{number}"));
        fs_err::rename(&place, &now)?;
        Ok(Aside { place, now })
    };
    find(folder)
        .into_iter()
        .enumerate()
        .map(set_aside)
        .collect()
}

impl Aside {
    /// For a copy that has been made anew. Gives the outermost of the paths that it adds.
    ///
    /// A test might start a program that it finds there, and that may hold the guards of another run.
    /// So only the published packages return, and the caches that rustc checks for itself.
    pub fn return_dependencies(self, project: &Project, folder: &Folder) -> Result<Vec<PathBuf>> {
        let Aside { place, now } = &self;
        let published = dependencies::published_packages(project);
        let mut units = units::units_in(now);
        units.retain(|it| published.contains(&it.package));
        let profiles = BTreeSet::from_iter(units.iter().map(|it| &it.profile));
        let additions = profiles
            .iter()
            .map(|it| it.as_path())
            .chain([MARK.as_ref()]);
        let additions = additions.map(|it| new_path(&folder.tree(), place.as_std_path().join(it)));
        let added = additions.collect::<Option<Vec<_>>>();
        let added = added.filter(|_| !units.is_empty()).unwrap_or_default();
        if !added.is_empty() {
            units::copy(&units, now, place)?;
            fs_err::create_dir_all(place)?;
            fs_err::rename(now.join(MARK), place.join(MARK))?;
            for cache in profiles.iter().map(|it| it.join(caches::CACHE)) {
                let [from, to] = [now, place].map(|it| it.as_std_path().join(&cache));
                if from.is_dir() {
                    fs_err::rename(from, to)?;
                }
            }
        }
        folder::remove(now)?;
        Ok(added)
    }
}

pub fn find(folder: &Folder) -> Vec<Utf8PathBuf> {
    let (mut found, mut walk) = (
        Vec::new(),
        WalkDir::new(folder.tree()).min_depth(1).into_iter(),
    );
    while let Some(Ok(entry)) = walk.next() {
        if entry.file_type().is_dir() && entry.path().join(MARK).exists() {
            found.extend(Utf8PathBuf::from_path_buf(entry.into_path()));
            walk.skip_current_dir();
        }
    }
    found
}

/// What making `path` would add to the copy. `None` if the user's own files have taken its place, or a link to them.
fn new_path(copy: &Utf8Path, path: PathBuf) -> Option<PathBuf> {
    let added = outermost_missing(&path)?;
    let mut above = added
        .ancestors()
        .skip(1)
        .take_while(|it| it.starts_with(copy));
    (above.all(|it| it.is_dir() && !it.is_symlink())).then_some(added)
}

fn outermost_missing(path: &Path) -> Option<PathBuf> {
    let missing = (path.ancestors()).take_while(|it| it.symlink_metadata().is_err());
    missing.last().map(Path::to_owned)
}
