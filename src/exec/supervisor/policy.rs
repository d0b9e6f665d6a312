//! What is answered to each use of a path.

use super::conduct::{Conduct, Places};
use super::leftovers::Leftovers;
use super::reads::Reads;
use super::unguarded::Unguarded;
use super::zones::{Zone, Zones, real_path};
use crate::exec::platform::{self, Access, Answer, Observer, Use};
use crate::model::config::ConfigFile;
use crate::model::{Compiled, Input, Reader, Role, SourceFile, relative, tidy};
use crate::project::{Project, git::Repository};
use crate::schedule::unpoisoned;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

/// A second panic prints a backtrace whatever the settings, and unpacking the C library's line numbers takes as long as a hundred cells.
const DEBUG_FILES: &str = "/usr/lib/debug/.build-id";
/// Cargo looks at every file, and only these change what it builds.
const READ_BY_CARGO: [&str; 3] = ["Cargo.toml", "Cargo.lock", "build.rs"];

#[derive(Debug)]
pub struct Supervisor {
    is_wanted: bool,
    root: Utf8PathBuf,
    target_dir: Utf8PathBuf,
    /// The user's folder that the top of a copy stands for.
    top: Utf8PathBuf,
    git: Option<Repository>,
    zones: Zones,
    /// Those that are compared function by function, as long as only the compiler reads them.
    pub sources: HashSet<Utf8PathBuf>,
    /// The user's own text of each source that may hold guards.
    originals: HashMap<Utf8PathBuf, String>,
    reads: Mutex<Reads>,
    leftovers: Mutex<Leftovers>,
}

/// A build, or one worker's cells.
pub struct Supervised {
    supervisor: Arc<Supervisor>,
    reader: Reader,
    conduct: Mutex<Conduct>,
    unguarded: Mutex<Option<Unguarded>>,
}

impl Supervisor {
    pub fn new(
        project: &Project,
        config: &ConfigFile,
        top: &Utf8Path,
        leftovers: Utf8PathBuf,
    ) -> Supervisor {
        let git = Repository::around(&project.root);
        let is_compiled = |file: &&SourceFile| {
            matches!(file.role, Role::Code | Role::Test) && file.compiled != Compiled::No
        };
        let compiled = || project.files.iter().filter(is_compiled);
        let sources = compiled().filter(|file| !file.runs_in_compiler);
        let original = |file: &SourceFile| (file.path.clone(), file.text.as_str().to_owned());
        Supervisor {
            is_wanted: !config.config.files.unsupervised,
            root: project.root.clone(),
            target_dir: project.target_dir.clone(),
            top: top.to_owned(),
            zones: Zones::new(project, config, git.as_ref()),
            git,
            sources: sources.map(|file| file.path.clone()).collect(),
            originals: compiled().map(original).collect(),
            reads: Mutex::default(),
            leftovers: Mutex::new(Leftovers::new(leftovers)),
        }
    }

    pub fn is_on(&self) -> bool {
        self.is_wanted && platform::can_supervise()
    }

    /// Starts from what earlier builds have read.
    pub fn recall(&self, record: &Utf8Path) -> Result<()> {
        *self.reads() = Reads::open(record)?;
        Ok(())
    }

    pub fn note(&self, input: Input, reader: Reader) {
        self.reads().note(input, reader);
    }

    /// The inputs that are new since the last call.
    pub fn take_inputs(&self) -> Vec<(Input, Reader)> {
        std::mem::take(&mut self.reads().new)
    }

    pub fn has_seen_all(&self) -> bool {
        self.is_on() && !self.reads().is_blind
    }

    pub fn watch(self: &Arc<Self>, reader: Reader) -> Arc<Supervised> {
        Arc::new(Supervised {
            supervisor: self.clone(),
            reader,
            conduct: Mutex::default(),
            unguarded: Mutex::default(),
        })
    }

    fn reads(&self) -> MutexGuard<'_, Reads> {
        unpoisoned(&self.reads)
    }

    /// The user's file that a path stands for, from the workspace root.
    pub fn input_path(&self, path: &Utf8Path, copy: &Utf8Path) -> Option<Utf8PathBuf> {
        let path = match path.strip_prefix(copy) {
            Ok(below) => self.top.join(below),
            Err(_) if self.zones.of(path.as_ref()) == Zone::Protected => path.to_owned(),
            Err(_) => return None,
        };
        let in_git = self.git.as_ref().and_then(|git| git.original_of(&path));
        let path = in_git.unwrap_or(path);
        let is_built =
            path.starts_with(&self.target_dir) && !self.root.starts_with(&self.target_dir);
        (!is_built).then(|| relative(&self.root, &path))
    }
}

impl Supervised {
    pub fn observer(self: &Arc<Self>, places: Places) -> Option<Observer> {
        let own = self.clone();
        let observer: Observer = Arc::new(move |access| {
            unpoisoned(&own.conduct).note(access, &places);
            own.answer(access, &places.copy)
        });
        self.supervisor.is_on().then_some(observer)
    }

    /// For the cells from now on. With `None` they find the copy as it is.
    pub fn show(&self, unguarded: Option<Unguarded>) {
        *unpoisoned(&self.unguarded) = unguarded;
    }

    /// For once the processes have ended. It puts back what they changed elsewhere.
    pub fn finish(&self) -> Result<Conduct> {
        let conduct = std::mem::take(&mut *unpoisoned(&self.conduct));
        if conduct.has_leftovers {
            let ended = unpoisoned(&self.supervisor.leftovers).end_cell();
            ended.context("cannot undo what a test wrote outside the project")?;
        }
        Ok(conduct)
    }

    /// Of the cell under way.
    pub fn calls(&self) -> u64 {
        unpoisoned(&self.conduct).calls
    }

    /// Of the cell under way.
    pub fn is_contained(&self, has_own_network: bool) -> bool {
        self.supervisor.is_on() && unpoisoned(&self.conduct).is_contained(has_own_network)
    }

    fn answer(&self, access: &Access, copy: &Utf8Path) -> Answer {
        match access.usage {
            Use::Listen | Use::Connect | Use::Reach | Use::Port => {}
            Use::Unknown => {
                if !std::mem::replace(&mut self.supervisor.reads().is_blind, true) {
                    tracing::info!(
                        "a process uses io_uring or hides its memory, so its files are not supervised"
                    );
                }
            }
            Use::Look | Use::Read => return self.read(access, copy),
            _ if self.read(access, copy) == Answer::Allow => return self.write(access, copy),
            _ => return Answer::NotFound,
        }
        Answer::Allow
    }

    /// Whether a write succeeds depends on what is there, so that is a look too.
    fn read(&self, access: &Access, copy: &Utf8Path) -> Answer {
        let supervisor = &self.supervisor;
        // Only the kernel knows where `..` leads after a symlink, or a link that a test has made in its temp folder.
        let is_in_temp = access.path.starts_with(copy.parent().unwrap_or(copy))
            && !access.path.starts_with(copy);
        let real = match access.path.iter().any(|part| part == "..") {
            _ if is_in_temp => real_path(&access.path, Use::Write),
            true if self.passes_the_project(&access.path, copy) => {
                real_path(&access.path, Use::Look)
            }
            _ => None,
        };
        let path = real.as_ref().unwrap_or(&access.path);
        let Some(path) = Utf8Path::from_path(path).map(tidy) else {
            supervisor.reads().is_blind |= path.starts_with(copy);
            return Answer::Allow;
        };
        if self.reader == Reader::Test && path.starts_with(DEBUG_FILES) {
            return Answer::NotFound;
        }
        let Some(input) = supervisor.input_path(&path, copy) else {
            return Answer::Allow;
        };
        let program = (self.reader == Reader::Build)
            .then(|| program_of(access))
            .flatten();
        let is_by = |name: &str| program.as_ref().is_some_and(|it| it.ends_with(name));
        // Whatever seeks the outermost manifest would climb out of the copy.
        let is_above =
            !path.starts_with(copy) && path.parent().is_some_and(|it| copy.starts_with(it));
        if is_above && path.ends_with("Cargo.toml") && !is_by("cargo") {
            return Answer::NotFound;
        }
        let is_read = matches!(access.usage, Use::Read | Use::Move);
        let counts = if is_by("cargo") {
            READ_BY_CARGO.iter().any(|name| path.ends_with(name))
        } else if is_by("rustc") || is_by("rustdoc") {
            // rustc looks for a module's file in two places.
            let is_sought = !is_read && path.extension() == Some("rs");
            !is_sought && !supervisor.sources.contains(&input)
        } else {
            true
        };
        if counts {
            supervisor.note(Input::Entry(input.clone()), self.reader);
        }
        if counts && is_read {
            supervisor.note(Input::Content(input.clone()), self.reader);
        }
        self.unguarded_text(access, input)
            .map_or(Answer::Allow, Answer::Text)
    }

    /// Compilers and linkers have thousands of paths with `..` that come nowhere near it.
    fn passes_the_project(&self, path: &Path, copy: &Utf8Path) -> bool {
        let Some(path) = Utf8Path::from_path(path) else {
            return true;
        };
        let turns = path.ancestors().filter(|it| it.ends_with(".."));
        let mut places = turns.filter_map(Utf8Path::parent).chain([path]).map(tidy);
        places.any(|it| {
            it.starts_with(copy) || self.supervisor.zones.of(it.as_ref()) == Zone::Protected
        })
    }

    fn unguarded_text(&self, access: &Access, file: Utf8PathBuf) -> Option<String> {
        let original = (self.supervisor.originals.get(&file)).filter(|_| access.takes_a_text)?;
        let shown = unpoisoned(&self.unguarded);
        let unguarded = shown.as_ref()?;
        // A cargo that a test runs builds the guards, and would not see that the text has changed.
        let compiles = |it: PathBuf| it.ends_with("rustc") || it.ends_with("rustdoc");
        if program_of(access).is_some_and(compiles) {
            return None;
        }
        let text = unguarded.text(&file, original, &access.path)?;
        unpoisoned(&self.conduct).read_sources.insert(file);
        Some(text)
    }

    fn write(&self, access: &Access, copy: &Utf8Path) -> Answer {
        let (zones, usage) = (&self.supervisor.zones, access.usage);
        let real = |path: &PathBuf| real_path(path, usage);
        let to = access.to.as_ref().and_then(real);
        let will_fail = |path: &PathBuf| {
            to.is_some() != access.to.is_some()
                || usage == Use::Create && path.symlink_metadata().is_ok()
        };
        let Some(path) = real(&access.path).filter(|it| !will_fail(it)) else {
            return Answer::Allow;
        };
        let is_own = |path: &&PathBuf| {
            zones.of(path) == Zone::Protected
                || usage == Use::Move && zones.protects_anything_in(path)
        };
        if let Some(own) = [&path].into_iter().chain(&to).find(is_own) {
            return self.refuse(own, "it is one of your own files");
        }
        if self.reader != Reader::Test {
            return Answer::Allow;
        }
        // proptest goes on without it, and each failing cell would else have to run again alone.
        if path.starts_with(copy) && stores_failures(&path) {
            return Answer::ReadOnly;
        }
        self.prepare_undo(&path, to.as_deref(), usage)
            .unwrap_or_else(|error| {
                self.refuse(&path, &format!("it could not be put back: {error}"))
            })
    }

    fn prepare_undo(&self, path: &Path, to: Option<&Path>, usage: Use) -> Result<Answer> {
        let supervisor = &self.supervisor;
        let zones = [path, to.unwrap_or(path)].map(|it| supervisor.zones.of(it));
        let mut conduct = unpoisoned(&self.conduct);
        conduct.wrote_outside |= zones != [Zone::Free; 2];
        if !zones.contains(&Zone::Outside) {
            return Ok(Answer::Allow);
        }
        let mut leftovers = unpoisoned(&supervisor.leftovers);
        if !std::mem::replace(&mut conduct.has_leftovers, true) {
            leftovers.begin_cell();
        }
        match to {
            Some(to) if zones[1] == Zone::Outside => {
                let from = Some(path).filter(|it| !it.starts_with(&supervisor.target_dir));
                leftovers.before_move(from, to)?;
            }
            // What happens to its files there would not be seen. `mv` then takes them one by one.
            Some(_) if path.is_dir() && !path.is_symlink() => return Ok(Answer::OtherDisk),
            _ if matches!(usage, Use::Move | Use::Remove) => leftovers.before_removal(path)?,
            _ => leftovers.before_write(path)?,
        }
        Ok(Answer::Allow)
    }

    fn refuse(&self, path: &Path, reason: &str) -> Answer {
        let refusal = format!(
            "Touchstone refused a write to `{}`, since {reason}",
            path.display()
        );
        tracing::debug!("{refusal}");
        unpoisoned(&self.conduct).refusals.insert(refusal);
        Answer::ReadOnly
    }
}

fn program_of(access: &Access) -> Option<PathBuf> {
    std::fs::read_link(format!("/proc/{}/exe", access.thread)).ok()
}

fn stores_failures(path: &Path) -> bool {
    (path.iter()).any(|part| part.as_encoded_bytes().ends_with(b"proptest-regressions"))
}
