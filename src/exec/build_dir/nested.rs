//! The target folders that a cargo which a test runs has made in the copy.
//!
//! One that lies in a new folder, as trybuild's does, would go with that folder when the copy is put back.
//! The test would then compile all its dependencies in every cell.

use crate::exec::folder::{self, Folder};
use crate::exec::tree::{Tree, Watch};
use anyhow::Result;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Cargo writes it into each target folder, also into one that it has not made itself.
const MARK: &str = ".rustc_info.json";

/// Puts the copy back, but for those. Gives the outermost of the new folders that lead to them.
pub fn put_back(watch: &mut Watch, tree: &Tree, folder: &Folder) -> Result<Vec<PathBuf>> {
    let aside = |number: usize| folder.temp().join(format!("nested-{number}"));
    let (found, mut kept) = (find(tree), Vec::new());
    for (number, path) in found.iter().enumerate() {
        fs_err::rename(path, aside(number))?;
    }
    watch.put_back(tree)?;
    for (number, path) in found.iter().enumerate() {
        let parent = path.parent().unwrap_or(path);
        let missing = parent.ancestors().take_while(|it| !it.exists());
        kept.extend(missing.last().map(Path::to_owned));
        folder::remove(path)?;
        fs_err::create_dir_all(parent)?;
        fs_err::rename(aside(number), path)?;
    }
    // To a new one, those folders are a part of the copy.
    *watch = Watch::new(tree, folder)?;
    Ok(kept)
}

pub fn find(tree: &Tree) -> Vec<PathBuf> {
    let (mut found, mut walk) = (
        Vec::new(),
        WalkDir::new(tree.root()).min_depth(1).into_iter(),
    );
    while let Some(Ok(entry)) = walk.next() {
        if entry.file_type().is_dir() && entry.path().join(MARK).exists() {
            found.push(entry.into_path());
            walk.skip_current_dir();
        }
    }
    found
}
