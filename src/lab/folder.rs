//! The lab's own folder, under the project's target folder.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

#[derive(Clone, Debug)]
pub struct Folder(Utf8PathBuf);

impl Folder {
    pub fn new(path: impl Into<Utf8PathBuf>) -> Folder {
        Folder(path.into())
    }

    pub fn path(&self) -> &Utf8Path {
        &self.0
    }

    /// The copy of the project.
    pub fn tree(&self) -> Utf8PathBuf {
        self.0.join("tree")
    }

    /// Cargo's target folder for that copy.
    pub fn build(&self) -> Utf8PathBuf {
        self.0.join("build")
    }

    pub fn runtime(&self) -> Utf8PathBuf {
        self.0.join("runtime")
    }

    pub fn shims(&self) -> Utf8PathBuf {
        self.0.join("shims")
    }

    /// What shims have recorded of the last build.
    pub fn records(&self) -> Utf8PathBuf {
        self.0.join("records")
    }

    pub fn boards(&self) -> Utf8PathBuf {
        self.0.join("boards")
    }

    /// The temporary files of tests and compilers.
    pub fn temp(&self) -> Utf8PathBuf {
        self.0.join("tmp")
    }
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
