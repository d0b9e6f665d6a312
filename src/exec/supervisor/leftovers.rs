//! Undoes what cells write outside the project.
//!
//! Before each write, a record says how to undo it, and the records are carried out last first. They
//! lie on disk, so that the janitor can do that after a run that was killed. A write may yet fail,
//! so every step must do no harm in that case.

use crate::exec::platform;
use crate::project::read::has_same_bytes;
use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

/// What cannot be saved cannot be written.
const MAX_BYTES: u64 = 256 << 20;
const RECORDS: &str = "records";

#[derive(Debug)]
pub struct Leftovers {
    folder: Utf8PathBuf,
    /// The files whose bytes no longer matter, since a cell made them or they have been saved.
    known: HashSet<PathBuf>,
    twins: u64,
    bytes: u64,
    /// The running cells that have written outside.
    writers: usize,
}

/// A twin is a file, folder or link in Touchstone's own folder that is as the original was.
#[derive(Serialize, Deserialize)]
enum Undo {
    Remove,
    /// It came from Touchstone's own folder, with all that it holds.
    RemoveAll,
    Restore(Utf8PathBuf),
    Recreate(Utf8PathBuf),
    MoveTo(PathBuf),
}

impl Leftovers {
    pub fn new(folder: Utf8PathBuf) -> Leftovers {
        Leftovers {
            folder,
            known: HashSet::new(),
            twins: 0,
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
            (self.known, self.bytes) = (HashSet::new(), 0);
            put_back(&self.folder)?;
        }
        Ok(())
    }

    pub fn before_write(&mut self, path: &Path) -> Result<()> {
        if path.symlink_metadata().is_err() {
            self.record(path, Undo::Remove)?;
        } else if (path.is_dir() || !self.known.contains(path))
            && let Some(twin) = self.twin_of(path)?
        {
            self.record(path, Undo::Restore(twin))?;
        }
        self.known.insert(path.to_owned());
        Ok(())
    }

    pub fn before_removal(&mut self, path: &Path) -> Result<()> {
        let twin = self.twin_of(path)?;
        self.known.remove(path);
        twin.map_or(Ok(()), |twin| self.record(path, Undo::Recreate(twin)))
    }

    /// `from` is `None` for a source that nobody needs back.
    pub fn before_move(&mut self, from: Option<&Path>, to: &Path) -> Result<()> {
        let is_full = !to.is_symlink() && to.read_dir().is_ok_and(|mut it| it.next().is_some());
        // The kernel refuses to replace a folder that holds anything.
        if is_full || from.is_some_and(|it| it == to || it.symlink_metadata().is_err()) {
            return Ok(());
        }
        self.before_removal(to)?;
        (self.known)
            .retain(|it| from.is_none_or(|from| !it.starts_with(from)) && !it.starts_with(to));
        self.record(
            to,
            from.map_or(Undo::RemoveAll, |it| Undo::MoveTo(it.into())),
        )
    }

    /// `None` if nothing is there, or something that cannot be made again, such as a socket.
    fn twin_of(&mut self, path: &Path) -> Result<Option<Utf8PathBuf>> {
        let Ok(found) = path.symlink_metadata() else {
            return Ok(None);
        };
        fs_err::create_dir_all(&self.folder)?;
        self.twins += 1;
        let twin = self.folder.join(self.twins.to_string());
        if self.known.contains(path) && !found.is_dir() && !found.is_symlink() {
            fs_err::write(&twin, "")?;
            return Ok(Some(twin));
        }
        ensure!(self.bytes + found.len() <= MAX_BYTES, "it is too large");
        self.bytes += found.len();
        Ok(copy(path, twin.as_ref())?.then_some(twin))
    }

    fn record(&self, path: &Path, undo: Undo) -> Result<()> {
        fs_err::create_dir_all(&self.folder)?;
        let mut options = fs_err::OpenOptions::new();
        let mut records = options
            .create(true)
            .append(true)
            .open(self.folder.join(RECORDS))?;
        Ok(records.write_all((serde_json::to_string(&(path, undo))? + "\n").as_bytes())?)
    }
}

/// Carries out the records in `folder`.
pub fn put_back(folder: &Utf8Path) -> Result<()> {
    let path = folder.join(RECORDS);
    if !path.exists() {
        return Ok(());
    }
    let (text, records) = (
        fs_err::read(&path)?,
        fs_err::OpenOptions::new().write(true).open(&path)?,
    );
    let mut left = text.len();
    for line in text.split_inclusive(|&byte| byte == b'\n').rev() {
        // A torn line is of a write that was never allowed.
        if let Ok((path, undo)) = serde_json::from_slice::<(PathBuf, Undo)>(line) {
            carry_out(&path, undo)
                .with_context(|| format!("what was saved is kept in `{folder}`"))?;
        }
        // A step that is done twice could remove what a later one has put back.
        left -= line.len();
        records.set_len(left as u64)?;
    }
    Ok(fs_err::remove_dir_all(folder)?)
}

fn carry_out(path: &Path, undo: Undo) -> Result<()> {
    let parent = path.parent().unwrap_or(path);
    // The path was a real one, so another program has changed the way to it.
    if !parent.canonicalize().is_ok_and(|real| real == parent) {
        tracing::debug!("`{}` is not put back: its folder is gone", path.display());
        return Ok(());
    }
    match (undo, path.symlink_metadata().ok()) {
        (Undo::Remove | Undo::RemoveAll, Some(found)) if !found.is_dir() => {
            fs_err::remove_file(path)?
        }
        (Undo::RemoveAll, Some(_)) => {
            platform::open_up(path)?;
            fs_err::remove_dir_all(path)?;
        }
        (Undo::Remove, Some(_)) => {
            // Another program may have put files of its own there.
            if let Err(error) = fs_err::remove_dir(path) {
                tracing::debug!("a folder that a cell made stays: {error}");
            }
        }
        (Undo::Recreate(twin), None) => _ = copy(twin.as_ref(), path)?,
        (Undo::MoveTo(from), Some(_)) if from.symlink_metadata().is_err() => {
            fs_err::rename(path, from)?
        }
        (Undo::Restore(twin), Some(found)) if !found.is_symlink() => {
            let then = fs_err::symlink_metadata(&twin)?;
            if found.is_file() && then.is_file() && !has_same_bytes(twin.as_ref(), path) {
                // In place where that is allowed, since the file may have other names, or be open.
                copy(twin.as_ref(), path).or_else(|_| {
                    fs_err::remove_file(path)?;
                    copy(twin.as_ref(), path)
                })?;
            } else if found.file_type() == then.file_type()
                && found.permissions() != then.permissions()
            {
                fs_err::set_permissions(path, then.permissions())?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// Of one entry, with its mode. Tells whether it is of a kind that can be copied.
fn copy(from: &Path, to: &Path) -> Result<bool> {
    let found = fs_err::symlink_metadata(from)?;
    if found.is_symlink() {
        platform::link(&fs_err::read_link(from)?, to)?;
    } else if found.is_dir() {
        fs_err::create_dir(to)?;
        fs_err::set_permissions(to, found.permissions())?;
    } else if found.is_file() {
        fs_err::copy(from, to)?;
        platform::set_modified(to, found.modified()?)?;
    }
    Ok(found.is_symlink() || found.is_dir() || found.is_file())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::collections::BTreeMap;
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    /// Each path with its mode, and its text or where it leads.
    fn state(top: &Path) -> BTreeMap<PathBuf, String> {
        let describe = |entry: walkdir::DirEntry| {
            let path = entry.into_path();
            let mode = path.symlink_metadata().unwrap().permissions();
            let text = path.read_link().map_err(|_| fs::read_to_string(&path).ok());
            (path, format!("{mode:?} {text:?}"))
        };
        walkdir::WalkDir::new(top)
            .into_iter()
            .flatten()
            .map(describe)
            .collect()
    }

    #[test]
    fn any_series_of_writes_is_undone_whether_or_not_each_succeeds() {
        let names = ["a", "b", "c", "d", "d/a", "d/e", "d/e/a", "f", "f/a", "c/a"];
        for seed in 0..300 {
            let (scratch, mut random) =
                (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
            let scratch = scratch.path().canonicalize().unwrap();
            let (top, own) = (scratch.join("outside"), scratch.join("own"));
            fs::create_dir_all(top.join("d/e")).unwrap();
            for name in ["a", "d/a", "d/e/a"] {
                fs::write(top.join(name), name).unwrap();
            }
            symlink("d", top.join("b")).unwrap();
            let before = state(&top);
            let mut leftovers = Leftovers::new(scratch.join("saved").try_into().unwrap());
            leftovers.begin_cell();
            let mut steps = Vec::new();
            for _ in 0..12 {
                let mut real = |usage| {
                    let name = random.choice(names).unwrap();
                    super::super::zones::real_path(&top.join(name), usage)
                };
                let (entry, other) = (real(platform::Use::Remove), real(platform::Use::Remove));
                let (Some(entry), Some(other), Some(file)) =
                    (entry, other, real(platform::Use::Write))
                else {
                    continue;
                };
                let kind = random.u8(..8);
                let is_new = entry.symlink_metadata().is_err();
                let done = match kind {
                    0 => leftovers
                        .before_write(&file)
                        .map(|()| fs::write(&file, "new")),
                    1 if is_new => leftovers
                        .before_write(&entry)
                        .map(|()| fs::create_dir(&entry)),
                    2 if is_new => leftovers
                        .before_write(&entry)
                        .map(|()| symlink(&other, &entry)),
                    3 => (leftovers.before_removal(&entry))
                        .map(|()| fs::remove_file(&entry).or(fs::remove_dir(&entry))),
                    4 => (leftovers.before_move(Some(&entry), &other))
                        .map(|()| fs::rename(&entry, &other)),
                    5 => (leftovers.before_write(&file))
                        .map(|()| fs::set_permissions(&file, PermissionsExt::from_mode(0o700))),
                    6 => {
                        fs::create_dir_all(own.join("e")).unwrap();
                        fs::write(own.join("a"), "staged").unwrap();
                        (leftovers.before_move(None, &entry)).map(|()| fs::rename(&own, &entry))
                    }
                    7 if is_new && file.is_file() => (leftovers.before_write(&file))
                        .and_then(|()| leftovers.before_write(&entry))
                        .map(|()| fs::hard_link(&file, &entry)),
                    _ => continue,
                };
                steps.push((kind, entry, other, file, done.unwrap().is_ok()));
            }
            leftovers.end_cell().unwrap();
            assert_eq!(state(&top), before, "seed {seed}: {steps:#?}");
        }
    }
}
