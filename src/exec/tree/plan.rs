//! Which files the copy of a project holds.

use super::mentions;
use crate::model::resolve;
use crate::project::{Project, git::Repository};
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// Data outside the workspace is copied up to this size, so that no test writes to the user's own.
const MAX_ENTRIES: usize = 2_000;
const MAX_BYTES: u64 = 32 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    Folder,
    File,
    /// A symlink to a path in the user's own tree. If that is copied too, the link leads to the copy.
    Link(PathBuf),
}

/// The copy starts far enough above the workspace for `..` to lead where it did.
pub struct CopyPlan {
    /// The user's folder that the copy's top stands for.
    pub top: Utf8PathBuf,
    /// By path below `top`.
    pub entries: BTreeMap<PathBuf, Entry>,
    /// The user's files and folders that are copied whole.
    pub wholes: BTreeSet<PathBuf>,
    pub git: Option<Repository>,
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Copy,
    CopyIfSmall,
    Link,
}

/// A plan in the making, by the user's own absolute paths.
struct Draft<'a> {
    project: &'a Project,
    ignored: &'a [Utf8PathBuf],
    entries: BTreeMap<PathBuf, Entry>,
    wholes: BTreeSet<PathBuf>,
}

impl CopyPlan {
    /// `ignored` names folders that are not copied, such as the output folder.
    pub fn of(project: &Project, ignored: &[Utf8PathBuf]) -> Result<CopyPlan> {
        let mut draft = Draft {
            project,
            ignored,
            entries: BTreeMap::new(),
            wholes: BTreeSet::new(),
        };
        let sources = project.files.iter().filter(|file| {
            // An orphan may be a link out of the workspace, which was never read.
            !file.text.as_str().is_empty() || !file.mounts.is_empty()
        });
        let needed = std::iter::once(project.root.clone())
            .chain(project.outside_packages.iter().cloned())
            .chain(sources.map(|file| resolve(&project.root, &file.path)));
        for path in needed {
            draft.take(path.as_ref(), Need::Copy)?;
        }
        for path in mentions::outside_paths(project, draft.entries.keys()) {
            draft.take(path.as_ref(), Need::CopyIfSmall)?;
        }
        for path in repository_entries(&project.root) {
            draft.take(&path, Need::Link)?;
        }
        draft.finish()
    }
}

impl Draft<'_> {
    fn take(&mut self, path: &Path, need: Need) -> Result<()> {
        if self.entries.get(path) == Some(&Entry::File) || self.is_ignored_whole(path) {
            return Ok(());
        }
        let Ok(real) = path.canonicalize() else {
            return Ok(());
        };
        if let Some(link) = path.ancestors().filter(|part| part.is_symlink()).last() {
            self.add_link(link)?;
            return self.take(&real, need);
        }
        let is_covered = path.ancestors().any(|part| self.wholes.contains(part));
        if is_covered && (self.entries.contains_key(path) || need != Need::Copy) {
            return Ok(());
        }
        match need {
            Need::Copy => self.copy(path)?,
            _ if self.project.root.starts_with(path) => {}
            Need::CopyIfSmall if self.is_small_data(path) => self.copy(path)?,
            _ => drop(
                self.entries
                    .entry(path.to_owned())
                    .or_insert(Entry::Link(real)),
            ),
        }
        Ok(())
    }

    fn copy(&mut self, top: &Path) -> Result<()> {
        self.wholes.insert(top.to_owned());
        let found: Vec<_> = self.walk(top).collect();
        let mut links = Vec::new();
        for entry in found {
            let entry = match entry {
                // What cannot be read here cannot be read by the user's build either.
                Err(error) if error.io_error().is_some_and(is_out_of_reach) => continue,
                entry => entry?,
            };
            let (kind, path) = (entry.file_type(), entry.into_path());
            let entry = if kind.is_dir() {
                Entry::Folder
            } else if kind.is_file() || (path.ends_with("Cargo.lock") && path.is_file()) {
                // Cargo would write a lockfile through a link.
                Entry::File
            } else if kind.is_symlink() {
                links.push(path);
                continue;
            } else {
                Entry::Link(path.clone())
            };
            self.entries.insert(path, entry);
        }
        for link in links {
            if let Some(real) = self.add_link(&link)?
                && !self.entries.contains_key(&real)
                && self.is_small_data(&real)
            {
                self.take(&real, Need::CopyIfSmall)?;
            }
        }
        Ok(())
    }

    /// Gives the real path that it leads to, if there is one.
    fn add_link(&mut self, link: &Path) -> Result<Option<PathBuf>> {
        let real = link.canonicalize().ok();
        let entry = match &real {
            Some(real) if self.is_ignored(real) => return Ok(None),
            Some(real) => Entry::Link(real.clone()),
            None => Entry::Link(fs_err::read_link(link)?),
        };
        self.entries.entry(link.to_owned()).or_insert(entry);
        Ok(real)
    }

    fn walk(&self, top: &Path) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
        let is_wanted = |entry: &DirEntry| {
            let is_a_cache = || entry.file_type().is_dir() && is_cache(entry.path());
            entry.depth() == 0 || !(self.is_ignored(entry.path()) || is_a_cache())
        };
        WalkDir::new(top).into_iter().filter_entry(is_wanted)
    }

    fn is_ignored(&self, path: &Path) -> bool {
        path.ends_with(".git")
            || path == self.project.target_dir
            || self.ignored.iter().any(|folder| folder == path)
    }

    /// The output folder may be the project's own root.
    fn is_ignored_whole(&self, path: &Path) -> bool {
        self.is_ignored(path)
            && path != self.project.root
            && !self.project.outside_packages.iter().any(|it| it == path)
    }

    /// A program may look for its own files beside itself, so it stays where it is.
    fn is_small_data(&self, path: &Path) -> bool {
        let (mut entries, mut bytes) = (0, 0);
        let fits = |entry: DirEntry| {
            entries += 1;
            bytes += entry.metadata().map_or(0, |found| found.len());
            entries <= MAX_ENTRIES && bytes <= MAX_BYTES
        };
        let is_system = ["/dev", "/proc", "/sys"].map(|it| path.starts_with(it));
        !is_system.contains(&true)
            && !crate::exec::platform::is_program(path)
            && self.walk(path).flatten().all(fits)
    }

    fn finish(mut self) -> Result<CopyPlan> {
        let root = &self.project.root;
        let git = Repository::around(root);
        let holds_all = |folder: &&Utf8Path| {
            self.entries.keys().all(|it| it.starts_with(folder))
                && git.as_ref().is_none_or(|it| it.top.starts_with(folder))
        };
        let top = (root.parent().unwrap_or(root).ancestors().find(holds_all))
            .context("the project's files have no folder in common")?;

        // A folder that only lies on the way gets links to the rest of what it holds.
        let parents = self.entries.keys().flat_map(|it| it.ancestors().skip(1));
        let passages: BTreeSet<PathBuf> = parents
            .filter(|it| it.starts_with(top) && self.entries.get(*it) != Some(&Entry::Folder))
            .map(Path::to_owned)
            .collect();
        for passage in passages {
            for child in children(&passage).filter(|_| !root.starts_with(&passage)) {
                if !self.is_ignored(&child) {
                    let real = child.canonicalize().unwrap_or_else(|_| child.clone());
                    self.entries.entry(child).or_insert(Entry::Link(real));
                }
            }
            self.entries.insert(passage, Entry::Folder);
        }
        // Tests take it for granted that cargo has made this folder.
        let target = root.join("target");
        if (target.canonicalize_utf8()).is_ok_and(|real| real == self.project.target_dir) {
            self.entries.entry(target.into()).or_insert(Entry::Folder);
        }
        let below = |(path, entry): (PathBuf, Entry)| {
            Some((path.strip_prefix(top).ok()?.to_owned(), entry))
        };
        Ok(CopyPlan {
            top: top.to_owned(),
            entries: self.entries.into_iter().filter_map(below).collect(),
            wholes: self.wholes,
            git,
        })
    }
}

/// A file may also go away while the project is read, as an editor's own files do.
pub fn is_out_of_reach(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::{NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | PermissionDenied)
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// What lies beside the workspace in its repository, where tests may look for data.
fn repository_entries(root: &Utf8Path) -> Vec<PathBuf> {
    let is_top = |folder: &Utf8Path| folder.join(".git").exists();
    let levels = root.ancestors().position(is_top).unwrap_or(0);
    let folders = root.ancestors().skip(1).take(levels);
    // Cargo reads its config from the user's own folders.
    folders
        .flat_map(|folder| children(folder.as_ref()))
        .filter(|path| !path.ends_with(".cargo"))
        .collect()
}

/// A folder that a tool fills and can fill again, such as cargo's target folder.
pub fn is_cache(folder: &Path) -> bool {
    ["CACHEDIR.TAG", ".rustc_info.json"]
        .iter()
        .any(|tag| folder.join(tag).exists())
}
