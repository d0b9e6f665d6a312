//! The lab's own folder, under the project's target folder.

use super::supervisor::Supervisor;
use crate::runtime::CRATE;
use anyhow::{Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use std::sync::Arc;

/// With less room than this, a failure may be the disk's doing.
const MIN_ROOM: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub struct Folder {
    path: Utf8PathBuf,
    /// The runtime has this path compiled in.
    memories: Utf8PathBuf,
    /// Of all that is run in this folder.
    pub supervisor: Option<Arc<Supervisor>>,
}

impl Folder {
    pub fn new(path: impl Into<Utf8PathBuf>) -> Folder {
        let path = path.into();
        Folder {
            memories: path.join("memories"),
            supervisor: None,
            path,
        }
    }

    /// Its path is as long as this one's, since a test may bind a socket there, whose path has a limit.
    pub fn spare(&self, number: usize) -> Folder {
        let mut path = self.path.to_string();
        path.pop();
        Folder {
            path: format!("{path}{number}").into(),
            ..self.clone()
        }
    }

    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// The copy of the project.
    pub fn tree(&self) -> Utf8PathBuf {
        // Cargo looks for an enclosing workspace no higher than a folder with this name.
        self.path.join("target/package/tree")
    }

    /// Cargo's target folder for that copy.
    pub fn build(&self) -> Utf8PathBuf {
        self.path.join("build")
    }

    pub fn runtime(&self) -> Utf8PathBuf {
        self.path.join("runtime")
    }

    /// The compiled runtime.
    pub fn library(&self) -> Utf8PathBuf {
        self.runtime().join(format!("lib{CRATE}.rlib"))
    }

    pub fn shims(&self) -> Utf8PathBuf {
        self.path.join("shims")
    }

    /// What shims have recorded of the last build.
    pub fn records(&self) -> Utf8PathBuf {
        self.path.join("records")
    }

    /// The orders for proc macros, and their reports.
    pub fn expansions(&self) -> Utf8PathBuf {
        self.path.join("expansions")
    }

    /// The file of each worker's shared memory.
    pub fn memories(&self) -> Utf8PathBuf {
        self.memories.clone()
    }

    /// Holds the key of the dependencies for which pruning was found to be harmless.
    pub fn pruning(&self) -> Utf8PathBuf {
        self.path.join("pruning")
    }

    /// What was at the paths that running cells have changed outside the project.
    pub fn leftovers(&self) -> Utf8PathBuf {
        self.path.join("leftovers")
    }

    /// What all builds so far have read.
    pub fn build_inputs(&self) -> Utf8PathBuf {
        self.path.join("inputs")
    }

    /// Of a spare.
    pub fn stamp(&self) -> Utf8PathBuf {
        self.path.join("stamp")
    }

    /// The temporary files of tests and compilers. Beside the copy, so that a package which a test
    /// makes there is not taken for a member of the user's workspace.
    pub fn temp(&self) -> Utf8PathBuf {
        self.tree().with_file_name("tmp")
    }

    /// A build or a test that fails on a full disk says nothing about a fault.
    pub fn check_room(&self) -> Result<()> {
        ensure!(
            super::platform::free_bytes(self.path.as_ref()).is_none_or(|free| free >= MIN_ROOM),
            "the disk that holds `{}` is full\nhelp: make room, and run the same command again",
            self.path
        );
        Ok(())
    }
}

/// Makes sure that no write under Touchstone's folder is led elsewhere.
pub fn refuse_symlinks(touchstone: &Utf8Path) -> Result<()> {
    // Deeper down lie the copy, whose links are checked as it is made, and cargo's own files.
    const DEPTH: usize = 4;
    let is_checked = |entry: &walkdir::DirEntry| {
        let path = entry.path();
        // These hold links of their own, and are removed whole before they are used.
        let is_emptied = entry.depth() > 1 && (path.ends_with("shims") || path.ends_with("tmp"));
        // A build script may link a library into the profile's folder.
        let is_library = entry.depth() == DEPTH && path.extension().is_some();
        !is_emptied && !is_library
    };
    let walk = walkdir::WalkDir::new(touchstone).max_depth(DEPTH);
    let entries = walk.into_iter().filter_entry(is_checked).flatten();
    let mut paths = std::iter::once(touchstone.into()).chain(entries.map(|it| it.into_path()));
    if let Some(link) = paths.find(|path: &std::path::PathBuf| path.is_symlink()) {
        bail!(
            "`{}` is a symlink, and nothing is written outside the target folder\nhelp: remove it; CARGO_TARGET_DIR moves all of Touchstone's files",
            link.display()
        );
    }
    Ok(())
}

/// Leaves an empty folder at a path.
pub fn make_empty(path: &Utf8Path) -> Result<()> {
    remove(path)?;
    Ok(fs_err::create_dir_all(path)?)
}

/// Removes whatever is at a path. A symlink is removed, never followed.
pub fn remove(path: impl AsRef<std::path::Path>) -> Result<()> {
    let path = path.as_ref();
    match path.symlink_metadata() {
        Err(_) => {}
        // Windows takes a link to a folder for a folder.
        Ok(found) if found.is_symlink() => {
            fs_err::remove_file(path).or_else(|_| fs_err::remove_dir(path))?;
        }
        Ok(found) if !found.is_dir() => fs_err::remove_file(path)?,
        Ok(_) if fs_err::remove_dir_all(path).is_ok() => {}
        Ok(_) => {
            // A test may have left folders that cannot be entered.
            super::platform::open_up(path)?;
            fs_err::remove_dir_all(path)?;
        }
    }
    Ok(())
}
