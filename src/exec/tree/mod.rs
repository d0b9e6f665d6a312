//! The copy of the project that is built and tested. The user's own files are only ever read.

mod git;
mod mentions;
mod plan;
mod programs;
mod unseen;
mod watch;

pub use unseen::{files_in, unseen_sources};
pub use watch::Watch;

use super::folder::{self, Folder};
use super::{interrupts, platform};
use crate::model::{Role, SourceFile, Stop, relative, resolve};
use crate::project::{Project, read};
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use plan::{CopyPlan, Entry, is_cache, is_out_of_reach};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use walkdir::WalkDir;

#[derive(Clone)]
pub struct Tree {
    plan: Arc<CopyPlan>,
    /// The lab's, which holds the copy and its build.
    folder: Utf8PathBuf,
    top: Utf8PathBuf,
    root: Utf8PathBuf,
    /// The text of each file that differs from the user's, by its path below `top`.
    overrides: BTreeMap<PathBuf, String>,
    /// The sources as the faults know them, since the user may go on editing during a run.
    as_read: Arc<BTreeMap<PathBuf, String>>,
    /// Those of `overrides` that had to be written the last time.
    rewritten: BTreeSet<PathBuf>,
    /// From the workspace root.
    build_scripts: Vec<Utf8PathBuf>,
    seeks_programs: bool,
    /// A file with a later time was written by a build or a test.
    last_written: SystemTime,
}

impl Tree {
    /// Plans the copy; [`Tree::sync`] makes it.
    pub fn new(project: &Project, folder: &Folder, ignored: &[Utf8PathBuf]) -> Result<Tree> {
        let mut ignored = ignored.to_vec();
        ignored.extend(folder.path().parent().map(Utf8Path::to_owned));
        let plan = CopyPlan::of(project, &ignored)?;
        let root = folder.tree().join(project.root.strip_prefix(&plan.top)?);
        let targets = project.packages.iter().flat_map(|package| &package.targets);
        let build_scripts = targets
            .filter(|target| target.kind == "custom-build")
            .map(|target| target.source.clone())
            .collect();
        let is_read =
            |file: &&SourceFile| matches!(file.role, Role::Code | Role::Test | Role::Data);
        let as_read = project.files.iter().filter(is_read).filter_map(|file| {
            let path = resolve(&project.root, &file.path);
            Some((
                path.strip_prefix(&plan.top).ok()?.into(),
                file.text.as_str().to_owned(),
            ))
        });
        Ok(Tree {
            as_read: Arc::new(as_read.collect()),
            rewritten: BTreeSet::new(),
            plan: Arc::new(plan),
            folder: folder.path().to_owned(),
            top: folder.tree(),
            root,
            overrides: BTreeMap::new(),
            build_scripts,
            seeks_programs: seeks_programs(project),
            last_written: SystemTime::now(),
        })
    }

    /// The same plan in another folder. It is for a tree that has not made its copy.
    pub fn in_folder(&self, folder: &Folder) -> Tree {
        let below = self.root.strip_prefix(&self.top).unwrap_or(&self.root);
        Tree {
            folder: folder.path().to_owned(),
            top: folder.tree(),
            root: folder.tree().join(below),
            ..self.clone()
        }
    }

    /// Of all the files that are copied.
    pub fn bytes(&self) -> u64 {
        let files = (self.plan.entries.iter()).filter(|(_, it)| **it == Entry::File);
        let found = files.flat_map(|(path, _)| self.original(path).metadata());
        found.map(|it| it.len()).sum()
    }

    /// What stands in the copy for an absolute path of the user's, if anything does.
    pub fn copy_of(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let (real, rest) = path.ancestors().find_map(|part| {
            Some((
                part.canonicalize_utf8().ok()?,
                path.strip_prefix(part).ok()?,
            ))
        })?;
        let below = real.strip_prefix(&self.plan.top).ok()?;
        let is_whole = |part: &Utf8Path| self.plan.wholes.contains(part.as_std_path());
        let is_copied = real.ancestors().any(is_whole) && self.holds(below.as_ref());
        let mut copy = self.top.join(below);
        copy.extend(rest);
        // Code may append a name to a path that ends in a separator.
        if path.as_str().ends_with(['/', '\\']) {
            copy.push("");
        }
        is_copied.then_some(copy)
    }

    fn holds(&self, path: &Path) -> bool {
        matches!(
            self.plan.entries.get(path),
            Some(Entry::File | Entry::Folder)
        )
    }

    /// The user's folder that the top of the copy stands for.
    pub fn original_top(&self) -> &Utf8Path {
        &self.plan.top
    }

    /// All that the copy holds, from the workspace root.
    pub fn paths(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let is_inside = |path: &&PathBuf| {
            (self.original(path).ancestors()).any(|it| self.plan.wholes.contains(it))
        };
        let paths = self.plan.entries.keys().filter(is_inside);
        paths.filter_map(|path| self.source_path(&self.top.join(path.to_str()?)))
    }

    /// The copy's workspace root.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// A test's message, with paths that are the same wherever the copy lies.
    pub fn without_its_path(&self, message: &str) -> String {
        let root = self.root.as_str().trim_end_matches(['/', '\\']);
        let inside = format!("{root}{}", std::path::MAIN_SEPARATOR);
        message
            .replace(&inside, "")
            .replace(self.folder.as_str(), "$LAB")
    }

    /// Whether a tool that a test ran, such as cargo, has left a cache in the copy.
    pub fn holds_a_cache(&self) -> bool {
        let mut entries = WalkDir::new(&self.top).into_iter().flatten();
        entries.any(|entry| entry.file_type().is_dir() && is_cache(entry.path()))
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
            let hash = match self.as_read.get(path) {
                Some(text) => blake3::hash(text.as_bytes()),
                None => read::hash(&self.original(path))?,
            };
            Some((
                self.source_path(&self.top.join(path.to_string_lossy().as_ref()))?,
                hash,
            ))
        };
        files.into_par_iter().filter_map(hash).collect()
    }

    /// Each symlink of the copy by its path from the workspace root, with what it leads to.
    pub fn links(&self) -> impl Iterator<Item = (Utf8PathBuf, PathBuf)> {
        self.plan.entries.iter().filter_map(|(path, entry)| {
            let Entry::Link(target) = entry else {
                return None;
            };
            let path = self.source_path(&self.top.join(path.to_str()?))?;
            Some((path, target.clone()))
        })
    }

    /// From a path that rustc or a test printed to the project's name for that file.
    pub fn source_path(&self, printed: &Utf8Path) -> Option<Utf8PathBuf> {
        let path = resolve(&self.root, printed);
        (path.starts_with(&self.top)).then(|| relative(&self.root, &path))
    }

    /// Makes the whole copy match the user's files and `sources`, leaving alone what already does.
    pub fn sync(&mut self, sources: BTreeMap<Utf8PathBuf, String>) -> Result<()> {
        self.overrides = self.below_top(sources)?;
        fs_err::create_dir_all(&self.top)?;
        // A run that was killed may have left what a test made read-only.
        platform::open_up(self.top.as_ref())?;
        let mut found = WalkDir::new(&self.top).min_depth(1).into_iter();
        let mut had_strays = false;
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
                had_strays |=
                    !(kind.is_symlink() || is_cache(entry.path()) || path.ends_with(".git"));
                folder::remove(entry.path())?;
            }
        }
        // A build script may have written those, and runs again only if it looks changed.
        if had_strays {
            let mut scripts = self.build_scripts.iter();
            scripts.try_for_each(|it| folder::remove(resolve(&self.root, it)))?;
        }
        // Links come last, since Windows must know what they lead to.
        let (links, others): (Vec<_>, Vec<_>) =
            (self.plan.entries.iter()).partition(|(_, entry)| matches!(entry, Entry::Link(_)));
        let paths = others.into_iter().chain(links).map(|(path, _)| path);
        self.rewritten = self.restore_all(paths)?;
        if let Some(repository) = &self.plan.git {
            let top = self.top.join(repository.top.strip_prefix(&self.plan.top)?);
            git::mirror(repository, &top.join(".git"))?;
        }
        self.last_written = SystemTime::now();
        Ok(())
    }

    /// Like [`Tree::sync`] for a copy that is whole already.
    pub fn set_sources(&mut self, sources: BTreeMap<Utf8PathBuf, String>) -> Result<()> {
        let sources = self.below_top(sources)?;
        let before = std::mem::replace(&mut self.overrides, sources);
        let paths = before.keys().chain(self.overrides.keys());
        let changed = paths.filter(|&path| before.get(path) != self.overrides.get(path));
        self.rewritten = self.restore_all(changed)?;
        self.last_written = SystemTime::now();
        Ok(())
    }

    /// Whether the last sources that were given changed this one.
    pub fn has_rewritten(&self, source: &Utf8Path) -> bool {
        let path = resolve(&self.root, source);
        (path.strip_prefix(&self.top)).is_ok_and(|it| self.rewritten.contains(it.as_std_path()))
    }

    /// Gives the overridden files that it wrote.
    fn restore_all<'a>(
        &self,
        paths: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<BTreeSet<PathBuf>> {
        let mut rewritten = BTreeSet::new();
        for path in paths {
            interrupts::check_interrupt()?;
            if self.restore(path)? && self.overrides.contains_key(path) {
                rewritten.insert(path.clone());
            }
        }
        Ok(rewritten)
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
    /// Tells whether it wrote a file.
    fn restore(&self, path: &Path) -> Result<bool> {
        let copy = self.top.as_std_path().join(path);
        match self.plan.entries.get(path) {
            None => {}
            Some(Entry::Folder) if copy.is_dir() => {}
            Some(Entry::Folder) => fs_err::create_dir_all(copy)?,
            Some(Entry::Link(target)) => {
                let below = target.strip_prefix(&self.plan.top).ok();
                let copied = below.filter(|below| self.holds(below));
                folder::remove(&copy)?;
                platform::link(
                    &copied.map_or(target.clone(), |below| self.top.as_std_path().join(below)),
                    &copy,
                )?;
            }
            Some(Entry::File) => return self.restore_file(path, &copy),
        }
        Ok(false)
    }

    /// An equal file keeps its time, so that cargo finds it fresh; any other gets the present time.
    fn restore_file(&self, path: &Path, copy: &Path) -> Result<bool> {
        let original = self.original(path);
        let mut text = self.overrides.get(path).or(self.as_read.get(path)).cloned();
        if path.ends_with("Cargo.toml") {
            let manifest = text.or_else(|| std::fs::read_to_string(&original).ok());
            text = manifest.map(|it| self.redirected(&it));
        }
        let is_equal = copy.symlink_metadata().is_ok_and(|it| it.is_file())
            && match &text {
                Some(text) => std::fs::read(copy).is_ok_and(|it| it == text.as_bytes()),
                None => read::has_same_bytes(&original, copy),
            };
        if !is_equal {
            folder::remove(copy)?;
            match text {
                Some(text) => fs_err::write(copy, text)?,
                // Not `fs::copy`, which on some systems keeps the old time.
                None => match fs_err::File::open(&original) {
                    Err(error) if is_out_of_reach(&error) => return Ok(false),
                    file => {
                        _ = std::io::copy(file?.file_mut(), fs_err::File::create(copy)?.file_mut())
                            .with_context(|| format!("cannot copy `{}`", original.display()))?
                    }
                },
            }
        }
        if let Ok(permissions) = original.metadata().map(|it| it.permissions())
            && fs_err::metadata(copy)?.permissions() != permissions
        {
            fs_err::set_permissions(copy, permissions)?;
        }
        Ok(!is_equal)
    }

    /// A manifest's absolute paths would lead out of the copy, to code with no faults in it.
    fn redirected(&self, manifest: &str) -> String {
        let mut text = manifest.to_owned();
        for (bytes, path) in mentions::in_manifest(manifest).into_iter().rev() {
            if let Some(copy) = path.is_absolute().then(|| self.copy_of(&path)).flatten() {
                text.replace_range(bytes, &toml::Value::from(copy.as_str()).to_string());
            }
        }
        text
    }

    fn original(&self, path: &Path) -> PathBuf {
        self.plan.top.as_std_path().join(path)
    }
}

/// Whether a test spells out `target/debug`.
fn seeks_programs(project: &Project) -> bool {
    project.files.iter().any(|file| {
        let text = file.text.as_str();
        text.contains("target/debug") || text.contains("\"debug\"") && text.contains("target\"")
    })
}
