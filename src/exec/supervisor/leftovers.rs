//! Undoes what cells write outside the project.
//!
//! What was at a path is saved before the first write to it. The record lies on disk, so that the
//! janitor can put things back after a run that was killed.

use crate::exec::platform;
use crate::project::read::has_same_bytes;
use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// What cannot be saved cannot be written.
const MAX_BYTES: u64 = 256 << 20;
const RECORD: &str = "record";

#[derive(Debug)]
pub struct Leftovers {
    folder: Utf8PathBuf,
    saved: HashSet<PathBuf>,
    bytes: u64,
    /// The running cells that have written outside.
    writers: usize,
}

#[derive(Serialize, Deserialize)]
enum Before {
    Nothing,
    /// Something was moved here with all that it holds.
    NothingBelow,
    Link(PathBuf),
    /// Each of these has a twin with its mode, and a file's twin has its bytes and time too.
    Folder(Utf8PathBuf),
    File(Utf8PathBuf),
}

impl Leftovers {
    pub fn new(folder: Utf8PathBuf) -> Leftovers {
        Leftovers {
            folder,
            saved: HashSet::new(),
            bytes: 0,
            writers: 0,
        }
    }

    pub fn begin_cell(&mut self) {
        self.writers += 1;
    }

    /// Nothing is taken from under a cell that still runs.
    pub fn end_cell(&mut self) -> Result<()> {
        self.writers -= 1;
        if self.writers == 0 {
            (self.saved, self.bytes) = (HashSet::new(), 0);
            put_back(&self.folder)?;
        }
        Ok(())
    }

    pub fn save(&mut self, path: &Path, is_moved: bool) -> Result<()> {
        let Ok(found) = path.symlink_metadata() else {
            let nothing = if is_moved {
                Before::NothingBelow
            } else {
                Before::Nothing
            };
            return self.note(path, nothing);
        };
        let depth = if is_moved && found.is_dir() {
            usize::MAX
        } else {
            0
        };
        for entry in WalkDir::new(path).follow_root_links(false).max_depth(depth) {
            let entry = entry?;
            let (path, found) = (entry.path(), fs_err::symlink_metadata(entry.path())?);
            if self.saved.contains(path) {
                continue;
            }
            fs_err::create_dir_all(&self.folder)?;
            let twin = self.folder.join(self.saved.len().to_string());
            if found.is_symlink() {
                self.note(path, Before::Link(fs_err::read_link(path)?))?;
            } else if found.is_dir() {
                fs_err::create_dir(&twin)?;
                fs_err::set_permissions(&twin, found.permissions())?;
                self.note(path, Before::Folder(twin))?;
            } else if found.is_file() {
                ensure!(self.bytes + found.len() <= MAX_BYTES, "it is too large");
                self.bytes += fs_err::copy(path, &twin)?;
                platform::set_modified(twin.as_ref(), found.modified()?)?;
                self.note(path, Before::File(twin))?;
            }
        }
        Ok(())
    }

    fn note(&mut self, path: &Path, before: Before) -> Result<()> {
        if !self.saved.contains(path) {
            fs_err::create_dir_all(&self.folder)?;
            let mut options = fs_err::OpenOptions::new();
            let mut record = options
                .create(true)
                .append(true)
                .open(self.folder.join(RECORD))?;
            record.write_all((serde_json::to_string(&(path, before))? + "\n").as_bytes())?;
            self.saved.insert(path.to_owned());
        }
        Ok(())
    }
}

/// Makes every path of the record in `folder` what it was.
pub fn put_back(folder: &Utf8Path) -> Result<()> {
    let record = match fs_err::read_to_string(folder.join(RECORD)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        record => record?,
    };
    // A torn last line is of a write that was never allowed.
    let lines = record
        .lines()
        .filter_map(|it| serde_json::from_str(it).ok());
    let mut saved: Vec<(PathBuf, Before)> = lines.collect();
    saved.sort_by(|(one, _), (other, _)| one.cmp(other));
    // One path that cannot be put back must not cost the others.
    let mut results = Vec::from_iter(saved.iter().map(|(path, before)| open_up(path, before)));
    results.extend(saved.iter().rev().map(|(path, before)| clear(path, before)));
    results.extend(saved.iter().map(|(path, before)| restore(path, before)));
    let kept = || format!("the files as they were are kept in `{folder}`");
    Result::<()>::from_iter(results).with_context(kept)?;
    Ok(fs_err::remove_dir_all(folder)?)
}

/// A cell may have closed a folder that holds what it made.
fn open_up(path: &Path, before: &Before) -> Result<()> {
    match before {
        _ if !path.symlink_metadata().is_ok_and(|it| it.is_dir()) => Ok(()),
        Before::Folder(_) => restore(path, before),
        _ => Ok(platform::open_up(path)?),
    }
}

fn clear(path: &Path, before: &Before) -> Result<()> {
    let Ok(found) = path.symlink_metadata() else {
        return Ok(());
    };
    match before {
        Before::Folder(_) if found.is_dir() => {}
        Before::File(_) if found.is_file() => {}
        Before::Link(target) if path.read_link().is_ok_and(|it| it == *target) => {}
        _ if !found.is_dir() => fs_err::remove_file(path)?,
        Before::NothingBelow => fs_err::remove_dir_all(path)?,
        _ => {
            // Another program may have put files of its own there.
            if let Err(error) = fs_err::remove_dir(path) {
                tracing::debug!("a folder that a cell made stays: {error}");
            }
        }
    }
    Ok(())
}

fn restore(path: &Path, before: &Before) -> Result<()> {
    let twin = match before {
        Before::Link(target) if !path.is_symlink() => return Ok(platform::link(target, path)?),
        Before::Nothing | Before::NothingBelow | Before::Link(_) => return Ok(()),
        Before::Folder(twin) | Before::File(twin) => twin,
    };
    let then = fs_err::metadata(twin)?;
    if then.is_dir() {
        fs_err::create_dir_all(path)?;
    }
    if path
        .metadata()
        .is_ok_and(|now| now.permissions() != then.permissions())
    {
        fs_err::set_permissions(path, then.permissions())?;
    }
    if then.is_file() && !has_same_bytes(twin.as_ref(), path) {
        // In place, since the file may have other names, or be open.
        fs_err::copy(twin, path)?;
        platform::set_modified(path, then.modified()?)?;
    }
    Ok(())
}
