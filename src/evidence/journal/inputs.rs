//! The files and variables that results rest on, as they are today.

use super::record::SeenInput;
use crate::change::digest::{Digest, digest};
use crate::evidence::data_files::is_dropping;
use crate::model::{Input, Reader, SourceFile, relative};
use crate::project::{Project, read};
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobSet};
use std::collections::BTreeSet;
use std::time::SystemTime;

/// A shell changes these by itself.
const OF_THE_SHELL: [&str; 3] = ["_", "OLDPWD", "SHLVL"];

#[derive(Default)]
pub struct InputState<'a> {
    root: Utf8PathBuf,
    files: &'a [SourceFile],
    ignored: GlobSet,
    /// Touchstone's own files and folders, from the workspace root.
    own: Vec<Utf8PathBuf>,
    /// The copy is made later, so what has changed since may be either version there.
    start: Option<SystemTime>,
}

impl<'a> InputState<'a> {
    pub fn new(project: &'a Project, globs: &[String], own: &[Utf8PathBuf]) -> Result<Self> {
        let glob = |text: &String| {
            let glob = GlobBuilder::new(text).literal_separator(true).build();
            glob.with_context(|| format!("`{text}` in `ignore` under `[files]` is no glob"))
        };
        let globs: Vec<_> = globs.iter().map(glob).collect::<Result<_>>()?;
        let own = own.iter().chain([&project.target_dir]);
        let own =
            own.map(|it| relative(&project.root, &it.canonicalize_utf8().unwrap_or(it.clone())));
        Ok(InputState {
            root: project.root.clone(),
            files: &project.files,
            ignored: GlobSet::new(globs)?,
            own: own.filter(|it| *it != "").collect(),
            start: Some(SystemTime::now()),
        })
    }

    fn counts(&self, input: &Input, reader: Reader) -> bool {
        let was_seen = reader != Reader::Unseen;
        match input {
            Input::Content(path) | Input::Entry(path) => {
                let is_own = || is_dropping(path) || self.own.iter().any(|it| path.starts_with(it));
                !path.ancestors().any(|it| self.ignored.is_match(it)) && (was_seen || !is_own())
            }
            Input::Variable(name) => {
                !self.ignored.is_match(format!("${name}"))
                    && (was_seen || !OF_THE_SHELL.contains(&&**name))
            }
            Input::VariableNames => true,
        }
    }

    /// Names an input that has changed, with why it counts.
    pub fn change_to(&self, seen: &SeenInput) -> Option<String> {
        let is_same = || seen.digest.is_some() && seen.digest == self.digest(&seen.input);
        if !self.counts(&seen.input, seen.reader) || is_same() {
            return None;
        }
        let name = match &seen.input {
            Input::Content(path) | Input::Entry(path) if path == "" => "`.`".to_owned(),
            Input::Content(path) | Input::Entry(path) => format!("`{path}`"),
            Input::Variable(name) => format!("`${name}`"),
            Input::VariableNames => "the list of variables".to_owned(),
        };
        let why = match seen.reader {
            Reader::Build => "which a build read",
            Reader::Test => "which a test read",
            Reader::Unseen => "which a test or a build may have read unseen",
        };
        Some(format!("{name}, {why}"))
    }

    /// `None` for a file that has changed during this run.
    pub fn digest(&self, input: &Input) -> Option<Digest> {
        let (path, is_content) = match input {
            Input::Variable(name) => return Some(digest(format!("{:?}", std::env::var_os(name)))),
            Input::VariableNames => {
                let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
                return Some(self.of_names(names.map(Input::Variable)));
            }
            Input::Content(path) => (path, true),
            Input::Entry(path) => (path, false),
        };
        let source = self.files.binary_search_by(|it| it.path.cmp(path)).ok();
        let source = source
            .map(|it| self.files[it].text.as_str())
            .filter(|it| !it.is_empty());
        let real = self.root.join(path);
        let found = real.metadata().ok();
        let file = found.as_ref().filter(|it| it.is_file() && source.is_none());
        let changed = file.and_then(|it| it.modified().ok());
        if changed > self.start && changed <= Some(SystemTime::now()) {
            return None;
        }
        Some(match (source, &found) {
            // Test crates look whether a source is there, and its length changes with every edit.
            _ if !is_content => {
                let kind = found.as_ref().map(|it| (it.is_dir(), it.permissions()));
                let (target, length) = (real.read_link().ok(), file.map(|it| it.len()));
                digest(format!("{kind:?} {target:?} {length:?}"))
            }
            (Some(text), _) => digest(blake3::hash(text.as_bytes()).as_bytes()),
            (None, Some(found)) if found.is_dir() => self.of_folder(path),
            // A pipe is not opened, since that may never return.
            _ => {
                (file.and_then(|_| read::hash(real.as_ref()))).map_or(0, |it| digest(it.as_bytes()))
            }
        })
    }

    fn of_folder(&self, folder: &Utf8Path) -> Digest {
        let entries = self
            .root
            .join(folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let paths = entries.map(|it| folder.join(it.file_name().to_string_lossy().as_ref()));
        self.of_names(paths.map(Input::Entry))
    }

    fn of_names(&self, all: impl Iterator<Item = Input>) -> Digest {
        let counted = BTreeSet::from_iter(all.filter(|it| self.counts(it, Reader::Unseen)));
        digest(format!("{counted:?}"))
    }
}
