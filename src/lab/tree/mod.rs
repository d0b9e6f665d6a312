//! The copy of the project that is built and tested. The user's own files are only ever read.

mod plan;
mod watch;

pub use watch::Watch;

use super::folder::{self, Folder};
use super::platform;
use crate::model::Stop;
use crate::project::Project;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use plan::{Entry, Plan, resolve};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub struct Tree {
    plan: Plan,
    top: Utf8PathBuf,
    root: Utf8PathBuf,
    /// The text of each file that differs from the user's, by its path below `top`.
    overrides: BTreeMap<PathBuf, String>,
}

impl Tree {
    /// Plans the copy; [`Tree::sync`] makes it.
    pub fn new(project: &Project, folder: &Folder, ignored: &[Utf8PathBuf]) -> Result<Tree> {
        let plan = Plan::of(project, ignored)?;
        let root = folder.tree().join(project.root.strip_prefix(&plan.top)?);
        Ok(Tree {
            plan,
            top: folder.tree(),
            root,
            overrides: BTreeMap::new(),
        })
    }

    /// The copy's workspace root.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// A hash of each of the user's files that is copied, by its path from the workspace root.
    pub fn hashes(&self) -> BTreeMap<Utf8PathBuf, blake3::Hash> {
        let files: Vec<_> = self
            .plan
            .entries
            .iter()
            .filter(|(_, entry)| **entry == Entry::File)
            .collect();
        let hash = |(path, _): (&PathBuf, _)| {
            let file = std::fs::File::open(self.original(path)).ok()?;
            let hash = blake3::Hasher::new().update_reader(file).ok()?.finalize();
            Some((
                self.source_path(&self.top.join(path.to_string_lossy().as_ref()))?,
                hash,
            ))
        };
        files.into_par_iter().filter_map(hash).collect()
    }

    /// From a path that rustc or a test printed to the project's name for that file.
    pub fn source_path(&self, printed: &Utf8Path) -> Option<Utf8PathBuf> {
        let path = resolve(&self.root, printed);
        path.starts_with(&self.top).then_some(())?;
        let (levels, shared) = self
            .root
            .ancestors()
            .enumerate()
            .find(|(_, folder)| path.starts_with(folder))?;
        Some(
            format!(
                "{}{}",
                "../".repeat(levels),
                path.strip_prefix(shared).ok()?
            )
            .replace('\\', "/")
            .into(),
        )
    }

    /// Makes the whole copy match the user's files and `sources`, leaving alone what already does.
    pub fn sync(&mut self, sources: BTreeMap<Utf8PathBuf, String>) -> Result<()> {
        self.overrides = self.below_top(sources)?;
        fs_err::create_dir_all(&self.top)?;
        let mut found = WalkDir::new(&self.top).min_depth(1).into_iter();
        while let Some(entry) = found.next() {
            let entry = entry?;
            let (path, kind) = (entry.path().strip_prefix(&self.top)?, entry.file_type());
            let belongs = match self.plan.entries.get(path) {
                Some(Entry::Folder) => kind.is_dir(),
                Some(Entry::File) => kind.is_file(),
                Some(Entry::Link(_)) | None => false,
            };
            if !belongs {
                if kind.is_dir() {
                    found.skip_current_dir();
                }
                folder::remove(entry.path())?;
            }
        }
        self.plan
            .entries
            .keys()
            .try_for_each(|path| self.restore(path))
    }

    /// Like [`Tree::sync`] for a copy that is whole already. Tells whether any file changed.
    pub fn set_sources(&mut self, sources: BTreeMap<Utf8PathBuf, String>) -> Result<bool> {
        let sources = self.below_top(sources)?;
        let before = std::mem::replace(&mut self.overrides, sources);
        for path in before.keys().chain(self.overrides.keys()) {
            if before.get(path) != self.overrides.get(path) {
                self.restore(path)?;
            }
        }
        Ok(before != self.overrides)
    }

    fn below_top(
        &self,
        sources: BTreeMap<Utf8PathBuf, String>,
    ) -> Result<BTreeMap<PathBuf, String>> {
        let key = |(path, text): (Utf8PathBuf, String)| {
            let below = resolve(&self.root, &path)
                .strip_prefix(&self.top)
                .map(|below| below.as_std_path().to_owned());
            // Anything else could be a write through a symlink, into the user's own files.
            match below
                .ok()
                .filter(|below| self.plan.entries.get(below) == Some(&Entry::File))
            {
                Some(below) => Ok((below, text)),
                None => {
                    Err(Stop::Bug(format!("`{path}` is not a file of the project's copy")).into())
                }
            }
        };
        sources.into_iter().map(key).collect()
    }

    /// Makes one path of the copy what it should be. Its parent must be that already.
    fn restore(&self, path: &Path) -> Result<()> {
        let copy = self.top.as_std_path().join(path);
        match self.plan.entries.get(path) {
            None => {}
            Some(Entry::Folder) => fs_err::create_dir_all(copy)?,
            Some(Entry::Link(target)) => {
                let below = target.strip_prefix(&self.plan.top).ok();
                let copied = below.filter(|below| {
                    matches!(
                        self.plan.entries.get(*below),
                        Some(Entry::File | Entry::Folder)
                    )
                });
                folder::remove(&copy)?;
                platform::link(
                    &copied.map_or(target.clone(), |below| self.top.as_std_path().join(below)),
                    &copy,
                )?;
            }
            Some(Entry::File) => self.restore_file(path, &copy)?,
        }
        Ok(())
    }

    /// An equal file keeps its time, so that cargo finds it fresh; any other gets the present time.
    fn restore_file(&self, path: &Path, copy: &Path) -> Result<()> {
        let original = self.original(path);
        let wanted = match self.overrides.get(path) {
            Some(text) => text.clone().into_bytes(),
            None => match fs_err::read(&original) {
                Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => return Ok(()),
                read => read?,
            },
        };
        if copy.is_symlink() || !std::fs::read(copy).is_ok_and(|found| found == wanted) {
            folder::remove(copy)?;
            fs_err::write(copy, wanted)?;
        }
        Ok(fs_err::set_permissions(
            copy,
            fs_err::metadata(original)?.permissions(),
        )?)
    }

    fn original(&self, path: &Path) -> PathBuf {
        self.plan.top.as_std_path().join(path)
    }
}
