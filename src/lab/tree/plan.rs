//! Which files the copy of a project holds.

use crate::project::Project;
use anyhow::{Context, Result};
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use walkdir::{DirEntry, WalkDir};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    Folder,
    File,
    /// A symlink to a path in the user's own tree. If that is copied too, the link leads to the copy.
    Link(PathBuf),
}

/// The copy starts far enough above the workspace for `..` to lead where it did.
pub struct Plan {
    /// The user's folder that the copy's top stands for.
    pub top: Utf8PathBuf,
    /// By path below `top`.
    pub entries: BTreeMap<PathBuf, Entry>,
}

impl Plan {
    /// `ignored` names folders that are not copied, such as the output folder.
    pub fn of(project: &Project, ignored: &[Utf8PathBuf]) -> Result<Plan> {
        let sources: Vec<Utf8PathBuf> = project
            .files
            .iter()
            .map(|file| resolve(&project.root, &file.path))
            .collect();
        let mut outside: BTreeSet<Utf8PathBuf> = mentioned_paths(project)
            .chain(sources.iter().cloned())
            .collect();
        outside.extend(project.outside_packages.iter().cloned());
        outside.extend(repository_entries(&project.root));
        outside.retain(|path| {
            !project.root.starts_with(path) && !path.starts_with(&project.root) && path.exists()
        });

        let holds_all = |folder: &&Utf8Path| outside.iter().all(|path| path.starts_with(folder));
        let above = project.root.parent().unwrap_or(&project.root);
        let top = above
            .ancestors()
            .find(holds_all)
            .context("the project's files have no folder in common")?;
        let mut plan = Plan {
            top: top.to_owned(),
            entries: BTreeMap::new(),
        };
        let is_ignored =
            |path: &Path| path == project.target_dir || ignored.iter().any(|folder| folder == path);
        plan.copy(&project.root, &is_ignored)?;

        // Only the first folder off the workspace's own path is taken, whole.
        let branch = |path: &'_ Utf8PathBuf| {
            path.ancestors()
                .take_while(|part| !project.root.starts_with(part))
                .last()
                .map(Utf8Path::to_owned)
        };
        for branch in outside.iter().filter_map(branch).collect::<BTreeSet<_>>() {
            if branch.is_file() || sources.iter().any(|source| source.starts_with(&branch)) {
                plan.copy(&branch, &is_ignored)?;
            } else if !is_ignored(branch.as_ref()) {
                plan.add(branch.as_ref(), Entry::Link(branch.clone().into()));
            }
        }
        Ok(plan)
    }

    fn copy(&mut self, folder: &Utf8Path, is_ignored: &dyn Fn(&Path) -> bool) -> Result<()> {
        let is_cache = |entry: &DirEntry| {
            entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists()
        };
        let is_wanted = |entry: &DirEntry| {
            entry.depth() == 0
                || !(entry.file_name() == ".git" || is_ignored(entry.path()) || is_cache(entry))
        };
        for entry in WalkDir::new(folder).into_iter().filter_entry(is_wanted) {
            let entry = match entry {
                // What cannot be read here cannot be read by the user's build either.
                Err(error)
                    if error.io_error().is_some_and(|cause| {
                        cause.kind() == std::io::ErrorKind::PermissionDenied
                    }) =>
                {
                    continue;
                }
                entry => entry?,
            };
            let (path, kind) = (entry.path(), entry.file_type());
            if kind.is_dir() {
                self.add(path, Entry::Folder);
            } else if kind.is_file() {
                self.add(path, Entry::File);
            } else if kind.is_symlink() {
                self.add(
                    path,
                    Entry::Link(path.canonicalize().or_else(|_| fs_err::read_link(path))?),
                );
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &Path, entry: Entry) {
        let Ok(path) = path.strip_prefix(&self.top) else {
            return;
        };
        for parent in path.ancestors().skip(1) {
            if self
                .entries
                .insert(parent.to_owned(), Entry::Folder)
                .is_some()
            {
                break;
            }
        }
        self.entries.insert(path.to_owned(), entry);
    }
}

/// Paths that string literals name with `..`, as `include_str!` and tests' data do.
fn mentioned_paths(project: &Project) -> impl Iterator<Item = Utf8PathBuf> {
    static UPWARD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""/?((?:\./)?\.\./[^"\n]*)""#).expect("a valid pattern"));
    project.files.iter().flat_map(move |file| {
        let package = project
            .packages
            .iter()
            .find(|package| Some(&package.name) == file.package.as_ref());
        let starts = [
            file.path.parent(),
            package.map(|package| package.dir.as_path()),
        ];
        UPWARD
            .captures_iter(file.text.as_str())
            .flat_map(move |found| {
                starts
                    .into_iter()
                    .flatten()
                    .map(move |start| resolve(&project.root, &start.join(&found[1])))
            })
    })
}

/// What lies beside the workspace in its repository, where tests may look for data.
fn repository_entries(root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let Some(levels) = root
        .ancestors()
        .position(|folder| folder.join(".git").exists())
    else {
        return Vec::new();
    };
    let entries = root
        .ancestors()
        .skip(1)
        .take(levels)
        .flat_map(Utf8Path::read_dir_utf8)
        .flatten()
        .flatten();
    entries
        .filter(|entry| !entry.file_name().starts_with('.'))
        .map(|entry| entry.into_path())
        .collect()
}

/// Joins two paths, taking `..` by the letter as cargo does.
pub fn resolve(start: &Utf8Path, path: &Utf8Path) -> Utf8PathBuf {
    let mut resolved = start.to_owned();
    for component in path.components() {
        match component {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
    }
    resolved
}
