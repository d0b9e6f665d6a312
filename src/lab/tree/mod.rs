//! The copy of the project that is built and tested. The user's own files are only ever read.

mod mentions;
mod plan;
mod programs;
mod unseen;
mod watch;

pub use unseen::unseen_sources;
pub use watch::Watch;

use super::folder::{self, Folder};
use super::{platform, process};
use crate::model::{Role, SourceFile, Stop};
use crate::project::Project;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use plan::{Entry, Plan, is_out_of_reach, resolve};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use walkdir::WalkDir;

pub struct Tree {
    plan: Plan,
    top: Utf8PathBuf,
    root: Utf8PathBuf,
    /// The text of each file that differs from the user's, by its path below `top`.
    overrides: BTreeMap<PathBuf, String>,
    /// The sources as the faults know them, since the user may go on editing during a run.
    as_read: BTreeMap<PathBuf, String>,
    build_scripts: Vec<Utf8PathBuf>,
    seeks_programs: bool,
    /// A file with a later time was written by a build or a test.
    last_written: SystemTime,
}

/// A folder that a tool fills and can fill again, such as cargo's target folder.
fn is_cache(folder: &Path) -> bool {
    ["CACHEDIR.TAG", ".rustc_info.json"]
        .iter()
        .any(|tag| folder.join(tag).exists())
}

impl Tree {
    /// Plans the copy; [`Tree::sync`] makes it.
    pub fn new(project: &Project, folder: &Folder, ignored: &[Utf8PathBuf]) -> Result<Tree> {
        let mut ignored = ignored.to_vec();
        ignored.extend(folder.path().parent().map(Utf8Path::to_owned));
        let plan = Plan::of(project, &ignored)?;
        let root = folder.tree().join(project.root.strip_prefix(&plan.top)?);
        let targets = project.packages.iter().flat_map(|package| &package.targets);
        let build_scripts = targets
            .filter(|target| target.kind == "custom-build")
            .map(|target| resolve(&root, &target.source))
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
            as_read: as_read.collect(),
            plan,
            top: folder.tree(),
            root,
            overrides: BTreeMap::new(),
            build_scripts,
            seeks_programs: programs::are_sought(project),
            last_written: SystemTime::now(),
        })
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
            let hash = match self.as_read.get(path) {
                Some(text) => blake3::hash(text.as_bytes()),
                None => {
                    let file = std::fs::File::open(self.original(path)).ok()?;
                    blake3::Hasher::new().update_reader(file).ok()?.finalize()
                }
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
                had_strays |= !kind.is_symlink() && !is_cache(entry.path());
                folder::remove(entry.path())?;
            }
        }
        // A build script may have written those, and runs again only if it looks changed.
        if had_strays {
            self.build_scripts.iter().try_for_each(folder::remove)?;
        }
        // Links come last, since Windows must know what they lead to.
        let (links, others): (Vec<_>, Vec<_>) =
            (self.plan.entries.iter()).partition(|(_, entry)| matches!(entry, Entry::Link(_)));
        for (path, _) in others.into_iter().chain(links) {
            process::check_interrupt()?;
            self.restore(path)?;
        }
        self.last_written = SystemTime::now();
        Ok(())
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
        self.last_written = SystemTime::now();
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
                let copied = below.filter(|below| self.holds(below));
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
        let mut wanted = match self.overrides.get(path).or(self.as_read.get(path)) {
            Some(text) => text.clone().into_bytes(),
            None => match fs_err::read(&original) {
                Err(error) if is_out_of_reach(&error) => return folder::remove(copy),
                read => read?,
            },
        };
        if let Some(text) = str::from_utf8(&wanted)
            .ok()
            .filter(|_| path.ends_with("Cargo.toml"))
        {
            wanted = self.redirected(text).into_bytes();
        }
        if copy.is_symlink() || !std::fs::read(copy).is_ok_and(|found| found == wanted) {
            folder::remove(copy)?;
            fs_err::write(copy, wanted)?;
        }
        if let Ok(found) = fs_err::metadata(original) {
            fs_err::set_permissions(copy, found.permissions())?;
        }
        Ok(())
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
