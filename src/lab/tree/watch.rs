//! Notices what cells write in the copy of the project, and puts it back.

use super::Tree;
use crate::lab::folder::{self, Folder};
use crate::lab::platform::Watcher;
use anyhow::Result;
use std::collections::BTreeMap;
use std::fs::{FileType, Permissions};
use std::path::PathBuf;
use std::time::SystemTime;
use walkdir::WalkDir;

pub struct Watch<'a> {
    tree: &'a Tree,
    /// The copy, and the folder that cargo gives integration tests as `CARGO_TARGET_TMPDIR`.
    folders: [PathBuf; 2],
    after_build: Snapshot,
    watcher: Option<Watcher>,
}

type Snapshot = BTreeMap<PathBuf, Stamp>;

#[derive(PartialEq)]
struct Stamp {
    kind: FileType,
    permissions: Permissions,
    /// A file's length and time.
    content: Option<(u64, SystemTime)>,
}

impl<'a> Watch<'a> {
    pub fn new(tree: &'a Tree, folder: &Folder) -> Result<Watch<'a>> {
        let target_temp = folder.build().join("tmp");
        folder::make_empty(&target_temp)?;
        let folders = [tree.top.clone().into(), target_temp.into()];
        let mut watch = Watch {
            tree,
            folders,
            after_build: Snapshot::new(),
            watcher: None,
        };
        watch.after_build = watch.snapshot();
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

    pub fn put_back(&mut self) -> Result<()> {
        let now = self.snapshot();
        for (path, stamp) in &now {
            if self
                .after_build
                .get(path)
                .is_none_or(|before| before.kind != stamp.kind)
            {
                folder::remove(path)?;
            }
        }
        for (path, before) in self
            .after_build
            .iter()
            .filter(|(path, before)| now.get(*path) != Some(before))
        {
            if before.kind.is_dir() {
                fs_err::create_dir_all(path)?;
                fs_err::set_permissions(path, before.permissions.clone())?;
            } else if let Ok(below) = path.strip_prefix(&self.tree.top) {
                self.tree.restore(below)?;
            }
            if let (Some((_, time)), Ok(file)) = (before.content, std::fs::File::open(path)) {
                file.set_modified(time)?;
            }
        }
        self.arm();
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
            !entry.file_type().is_dir() || !entry.path().join("CACHEDIR.TAG").exists()
        };
        let entries = self
            .folders
            .iter()
            .flat_map(|folder| WalkDir::new(folder).into_iter().filter_entry(is_kept));
        let stamp = |entry: walkdir::DirEntry| {
            let found = std::fs::symlink_metadata(entry.path()).ok()?;
            let content = found
                .modified()
                .ok()
                .filter(|_| found.is_file())
                .map(|time| (found.len(), time));
            Some((
                entry.into_path(),
                Stamp {
                    kind: found.file_type(),
                    permissions: found.permissions(),
                    content,
                },
            ))
        };
        entries.flatten().filter_map(stamp).collect()
    }
}
