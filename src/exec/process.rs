//! Starts processes so that none outlives the run, however the run ends.

use super::folder::Folder;
use super::interrupts::check_interrupt;
use super::platform;
use super::shim::Shim;
use super::supervisor::{Places, Supervised};
use crate::model::Reader;
use crate::schedule::Program;
use anyhow::{Context, Result};
use std::io::{Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant, SystemTime};

/// Every process of a run has this in its environment.
pub const RUN_VARIABLE: &str = "TOUCHSTONE_RUN";

/// A tool that has a time limit is also stopped when it has printed this much.
const MAX_OUTPUT: u64 = 256 << 20;
const MAX_LOGGED_LINES: usize = 2000;
const WEIGH_EVERY: Duration = Duration::from_millis(500);

static RUN_MARK: LazyLock<String> = LazyLock::new(|| {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("{}-{}", std::process::id(), now.as_nanos())
});

/// Starts a process of a build or a cell.
pub fn spawn(
    command: &mut Command,
    folder: &Folder,
    supervised: Option<&Arc<Supervised>>,
) -> std::io::Result<Child> {
    command.env(RUN_VARIABLE, &*RUN_MARK);
    // Git would find the user's repository from a temp folder, and a git hook names it outright.
    command.env("GIT_CEILING_DIRECTORIES", folder.path());
    for name in [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
    ] {
        command.env_remove(name);
    }
    let places = Places {
        copy: folder.tree(),
        build: folder.build(),
        private: [folder.temp(), folder.memories()],
    };
    platform::spawn(command, supervised.and_then(|it| it.observer(places)))
}

/// Starts a program as cargo would, through the `runner` of cargo's config if there is one.
pub fn command_for(program: &Program, runner: &[String]) -> Command {
    let mut words = runner
        .iter()
        .map(String::as_str)
        .chain([program.path.as_str()]);
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).current_dir(&program.folder);
    command.envs(&*program.environment);
    command
}

/// A process that ends all marked ones when its input closes, which even SIGKILL brings about.
pub struct Janitor(Child);

impl Janitor {
    pub fn start(folder: &Folder) -> Result<Janitor> {
        let mut command = Command::new(Shim::Janitor.path(folder));
        command
            .arg(format!("{RUN_VARIABLE}={}", *RUN_MARK))
            .arg(platform::own_group().to_string())
            .env_remove(RUN_VARIABLE);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Ok(Janitor(platform::in_own_group(&mut command).spawn()?))
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}

/// A child whose whole group ends with it.
pub struct Group(Child);

impl Group {
    pub fn spawn(
        command: &mut Command,
        folder: &Folder,
        supervised: Option<&Arc<Supervised>>,
    ) -> Result<Group> {
        let child = spawn(
            platform::in_own_group(command).stdin(Stdio::null()),
            folder,
            supervised,
        );
        Ok(Group(child.with_context(|| {
            format!("cannot run {}", command.get_program().display())
        })?))
    }

    pub fn leader(&self) -> u32 {
        self.0.id()
    }

    pub fn wait(&mut self, patience: Duration) -> std::io::Result<Option<ExitStatus>> {
        platform::wait_for(&mut self.0, patience)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        platform::kill_group(self.leader());
        let _ = self.0.wait();
    }
}

pub struct Finished {
    /// `None` if it was stopped.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

/// Runs a tool to its end, unless `give_up` says so of its output so far. With a `limit` it may
/// be running a fault, and is also stopped when it takes too much time, memory or disk.
pub fn run_tool(
    command: &mut Command,
    folder: &Folder,
    limit: Option<Duration>,
    mut give_up: impl FnMut(&str) -> bool,
) -> Result<Finished> {
    let scratch = || tempfile::NamedTempFile::new_in(folder.temp());
    let (mut stdout, mut stderr) = (scratch()?, scratch()?);
    command.stdout(stdout.reopen()?).stderr(stderr.reopen()?);
    let supervised = folder.supervisor.as_ref().map(|it| it.watch(Reader::Build));
    let mut tool = Group::spawn(command, folder, supervised.as_ref())?;
    let arguments = Vec::from_iter(command.get_args().map(|it| it.display().to_string()));
    let line = format!(
        "{} {}",
        command.get_program().display(),
        arguments.join(" ")
    );
    tracing::debug!(folder = ?command.get_current_dir(), "running `{line}`");
    let start = Instant::now();
    let (mut output, mut weighed) = (Vec::new(), start);
    let status = loop {
        let status = tool.wait(Duration::from_millis(50))?;
        check_interrupt()?;
        let printed = stdout.as_file().metadata()?.len() + stderr.as_file().metadata()?.len();
        if limit.is_some() && printed > MAX_OUTPUT {
            stderr.as_file().set_len(0)?;
            break None;
        }
        let fresh = stdout.read_to_end(&mut output)?;
        let mut is_over = limit.is_some_and(|limit| start.elapsed() > limit);
        if limit.is_some() && weighed.elapsed() > WEIGH_EVERY {
            is_over |= platform::hogs_memory(tool.leader());
            weighed = Instant::now();
        }
        if status.is_some() || is_over || (fresh > 0 && give_up(&String::from_utf8_lossy(&output)))
        {
            break status;
        }
    };
    drop(tool);
    if status.is_some_and(|status| !status.success()) {
        folder.check_room()?;
    }
    let mut complaints = Vec::new();
    stderr.rewind()?;
    stderr.read_to_end(&mut complaints)?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (stdout, mut stderr) = (text(&output), text(&complaints));
    if let Some(supervised) = supervised {
        stderr += &supervised.finish()?.explanation();
    }
    // Cargo's JSON is bulky, and the errors in it are logged where it is read.
    let prose = stdout
        .lines()
        .filter(|line| !line.starts_with("{\"reason\":"));
    let said = Vec::from_iter(prose.chain(stderr.lines()).take(MAX_LOGGED_LINES)).join("\n");
    let code = status.map(|it| it.to_string());
    tracing::debug!(?code, took = ?start.elapsed(), "it ended, and said:\n{said}");
    Ok(Finished {
        status,
        stdout,
        stderr,
    })
}
