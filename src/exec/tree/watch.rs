//! Notices what cells write in the copy of the project, and puts it back.

use super::Tree;
use crate::exec::folder::{self, Folder};
use crate::exec::platform::{self, Watcher};
use anyhow::Result;
use std::collections::BTreeMap;
use std::fs::{FileType, Permissions};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use walkdir::WalkDir;

pub struct Watch {
    /// The copy, and the folder that cargo gives integration tests as `CARGO_TARGET_TMPDIR`.
    folders: Vec<PathBuf>,
    after_build: Snapshot,
    /// The files that the build wrote in the copy, which the user's tree cannot give back.
    built: BTreeMap<PathBuf, Vec<u8>>,
    watcher: Option<Watcher>,
}

type Snapshot = BTreeMap<PathBuf, Stamp>;

#[derive(PartialEq)]
struct Stamp {
    kind: FileType,
    permissions: Permissions,
    /// A file's length and time.
    content: Option<(u64, SystemTime)>,
    leads_to: Option<PathBuf>,
}

impl Watch {
    pub fn new(tree: &Tree, folder: &Folder) -> Result<Watch> {
        if tree.seeks_programs {
            super::programs::link(tree, folder)?;
        }
        // With `build.target`, cargo puts a folder for the platform in between.
        let platforms = folder
            .build()
            .read_dir_utf8()
            .into_iter()
            .flatten()
            .flatten();
        let platforms = platforms.map(|entry| entry.path().join("tmp"));
        let mut folders = vec![tree.top.clone().into()];
        for temp in platforms
            .filter(|temp| temp.is_dir())
            .chain([folder.build().join("tmp")])
        {
            folder::make_empty(&temp)?;
            folders.push(temp.into());
        }
        let mut watch = Watch {
            folders,
            after_build: Snapshot::new(),
            built: BTreeMap::new(),
            watcher: None,
        };
        watch.after_build = watch.snapshot();
        for (path, stamp) in &watch.after_build {
            let below = path.strip_prefix(&tree.top).unwrap_or(path);
            if stamp
                .content
                .is_some_and(|(_, time)| time > tree.last_written || !tree.holds(below))
            {
                watch.built.insert(path.clone(), fs_err::read(path)?);
            }
        }
        watch.arm();
        Ok(watch)
    }

    /// Stays true until [`Watch::put_back`].
    pub fn saw_a_change(&self) -> bool {
        match &self.watcher {
            Some(watcher) => watcher.saw_a_change(),
            None => self.snapshot() != self.after_build,
        }
    }

    pub fn put_back(&mut self, tree: &Tree) -> Result<()> {
        // Parents come first, so nothing is done through a link or in a closed folder.
        for (path, before) in self.after_build.iter().filter(|(_, it)| it.kind.is_dir()) {
            let found = Stamp::of(path);
            if found.as_ref().is_none_or(|found| !found.kind.is_dir()) {
                folder::remove(path)?;
                fs_err::create_dir(path)?;
            }
            if found.as_ref() != Some(before) {
                fs_err::set_permissions(path, before.permissions.clone())?;
            }
        }
        let now = self.snapshot();
        for (path, stamp) in &now {
            if self.after_build.get(path) != Some(stamp) {
                folder::remove(path)?;
            }
        }
        for (path, before) in &self.after_build {
            if !before.kind.is_dir() && now.get(path) != Some(before) {
                self.restore(tree, path, before)?;
            }
        }
        self.arm();
        Ok(())
    }

    fn restore(&self, tree: &Tree, path: &Path, before: &Stamp) -> Result<()> {
        folder::remove(path)?;
        if let Some(target) = &before.leads_to {
            platform::link(target, path)?;
        } else if let Some(bytes) = self.built.get(path) {
            fs_err::write(path, bytes)?;
            fs_err::set_permissions(path, before.permissions.clone())?;
        } else if let Ok(below) = path.strip_prefix(&tree.top) {
            tree.restore(below)?;
        }
        // The old time keeps the file fresh for cargo.
        if let Some((_, time)) = before.content {
            platform::set_modified(path, time)?;
        }
        Ok(())
    }

    fn arm(&mut self) {
        let folders = self
            .after_build
            .iter()
            .filter(|(_, stamp)| stamp.kind.is_dir());
        let folders: Vec<PathBuf> = folders.map(|(path, _)| path.clone()).collect();
        // Closing an inotify instance takes milliseconds, so the old one is used again.
        self.watcher = Watcher::new(self.watcher.take(), &folders);
    }

    /// Leaves out the target folder of a cargo that a test runs, which is only a cache.
    fn snapshot(&self) -> Snapshot {
        let is_kept = |entry: &walkdir::DirEntry| {
            !entry.file_type().is_dir() || !super::plan::is_cache(entry.path())
        };
        let entries = self
            .folders
            .iter()
            .flat_map(|folder| WalkDir::new(folder).into_iter().filter_entry(is_kept));
        let stamp = |entry: walkdir::DirEntry| {
            let stamp = Stamp::of(entry.path())?;
            Some((entry.into_path(), stamp))
        };
        entries.flatten().filter_map(stamp).collect()
    }
}

impl Stamp {
    fn of(path: &Path) -> Option<Stamp> {
        let found = path.symlink_metadata().ok()?;
        let time = found.modified().ok().filter(|_| found.is_file());
        Some(Stamp {
            kind: found.file_type(),
            permissions: found.permissions(),
            content: time.map(|time| (found.len(), time)),
            leads_to: found.is_symlink().then(|| path.read_link().ok()).flatten(),
        })
    }
}
