//! Runs one cell at a time, each in a process of its own, and stops it at its limits.

use super::build_dir::BuildDir;
use super::folder::{self, Folder};
use super::harness::{Invocation, Picker};
use super::interrupts::check_interrupt;
use super::platform::{self, ForkServer};
use super::process::{self, Group};
use super::servers::Servers;
use super::shared_memory::{OpenChecks, SharedMemory};
use crate::runtime::layout::{Header, MEMORY_VARIABLE, ON_A_THREAD, SERVE_VARIABLE};
use crate::schedule::{HarnessKind, Limits, Needs, Program, Setup};
use anyhow::Result;
use camino::Utf8PathBuf;
use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

/// Settings that keep a cell short and repeatable, and its snapshots unchanged.
const FIXED_VARIABLES: [(&str, &str); 6] = [
    ("RUST_BACKTRACE", "0"),
    ("RUST_LIB_BACKTRACE", "0"),
    ("INSTA_UPDATE", "no"),
    ("INSTA_FORCE_PASS", "0"),
    ("PROPTEST_MAX_SHRINK_ITERS", "0"),
    ("PROPTEST_DISABLE_FAILURE_PERSISTENCE", "1"),
];
/// Lets tests keep state outside the tree, such as a database, apart.
pub(super) const WORKER_VARIABLE: &str = "TOUCHSTONE_WORKER";

const LOOK_EVERY: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
/// Of more output than this, only the end is kept.
const MAX_OUTPUT: u64 = 32 << 20;

pub struct Order<'a> {
    pub program: &'a Program,
    pub invocation: Invocation,
    pub setup: Setup,
    pub needs: Needs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    Exited(ExitStatus),
    OverLimit,
    /// It can never go on, so waiting longer would confirm nothing.
    Deadlocked,
}

pub struct Ran {
    pub termination: Termination,
    /// By the clock or on all processors together, whichever is more.
    pub took: Duration,
    pub header: Header,
    pub open_checks: OpenChecks,
    pub marks: Vec<(u32, u8)>,
    pub output: String,
}

pub struct Worker {
    pub(super) number: usize,
    memory: SharedMemory,
    memory_path: Utf8PathBuf,
    output: File,
    /// By build folder, those of its latest generation.
    servers: HashMap<Utf8PathBuf, (u64, Servers<ForkServer>)>,
}

impl Worker {
    pub fn new(number: usize, folder: &Folder, slots: u32) -> Result<Worker> {
        let memory_path = folder.memories().join(number.to_string());
        Ok(Worker {
            number,
            memory: SharedMemory::create(&memory_path, slots)?,
            memory_path,
            output: platform::scratch_file(folder.temp().as_ref())?,
            servers: HashMap::new(),
        })
    }

    pub fn run(&mut self, dir: &BuildDir, order: &Order, on_sleep: &dyn Fn(bool)) -> Result<Ran> {
        let temp = self.temp(dir);
        let mut servers = match self.servers.remove(dir.folder.path()) {
            Some((generation, servers)) if generation == dir.generation => servers,
            _ => folder::make_empty(&temp).map(|()| Servers::new())?,
        };
        let (path, Setup { active, mode, .. }) = (&order.program.path, order.setup);
        let limits = order.setup.limits;
        let may_fork = dir.built()?.config.is_guarded
            && dir.project.cargo_config.runner.is_empty()
            && !order.needs.system_temp;
        let picker = order.invocation.picker.as_ref();
        let server = match picker.filter(|_| may_fork) {
            Some(picker) => servers.take(path, || self.start_server(dir, order, picker))?,
            None => None,
        };
        self.output.set_len(0)?;
        self.output.rewind()?;
        let is_on_a_thread = order.program.harness == HarnessKind::Libtest;
        self.memory.set(Header {
            budget: limits.steps,
            stretch_budget: limits.stretch,
            stop_after: limits.steps.min(limits.stretch),
            memory: order.needs.memory,
            active,
            mode: mode | if is_on_a_thread { ON_A_THREAD } else { 0 },
            ..Header::IDLE
        });
        let (start, word) = (Instant::now(), picker.map_or("", |it| &it.word));
        let (termination, cpu) = if let Some(mut server) = server {
            server.fork(word)?;
            let end = self.watch(limits, on_sleep, |patience| server.wait(patience))?;
            servers.give_back(path, server);
            end
        } else {
            let mut cell = Group::spawn(&mut self.command(dir, order, word)?)?;
            self.memory.set_leader(cell.leader());
            if order.needs.memory != 0 {
                platform::limit_memory(cell.leader(), order.needs.memory);
            }
            self.watch(limits, on_sleep, |patience| cell.wait(patience))?
        };
        let (took, header) = (start.elapsed().max(cpu), self.memory.header());
        self.memory.set_leader(0);
        self.servers
            .insert(dir.folder.path().into(), (dir.generation, servers));
        if !std::fs::read_dir(&temp).is_ok_and(|mut left| left.next().is_none()) {
            folder::make_empty(&temp)?;
        }
        let output = self.read_output()?;
        tracing::trace!(%path, word, active, mode, ?termination, ?took, "a cell says:\n{output}");
        Ok(Ran {
            termination,
            took,
            header,
            open_checks: self.memory.open_checks(),
            marks: self.memory.take_marks(),
            output,
        })
    }

    /// Tells also how much processor time was last seen.
    fn watch(
        &self,
        limits: Limits,
        on_sleep: &dyn Fn(bool),
        mut wait: impl FnMut(Duration) -> std::io::Result<Option<ExitStatus>>,
    ) -> Result<(Termination, Duration)> {
        let (mut cpu, mut pause) = (Duration::ZERO, LOOK_EVERY);
        let (mut idle, mut last_look, mut before) = (Duration::ZERO, Instant::now(), None);
        let verdict = loop {
            let status = wait(pause)?;
            let header = self.memory.header();
            match status {
                Some(_) if header.is_over_budget() => return Ok((Termination::OverLimit, cpu)),
                Some(status) => return Ok((Termination::Exited(status), cpu)),
                None => {}
            }
            let looking = Instant::now();
            let now = platform::activity(header.leader);
            // Looking at a thousand threads must not take the processor from them.
            pause = (looking.elapsed() * 10).clamp(LOOK_EVERY, LONGEST_PAUSE);
            cpu = now.map_or(cpu, |now| now.cpu);
            let waited = std::mem::replace(&mut last_look, Instant::now()).elapsed();
            let is_asleep = header.leader != 0 && !now.is_some_and(|now| now.running);
            on_sleep(is_asleep);
            if is_asleep {
                idle += waited;
            }
            if self.output.metadata()?.len() > MAX_OUTPUT {
                self.output.set_len(0)?;
                (&self.output).rewind()?;
            }
            let over_limit = header.is_over_budget()
                || idle > limits.idle
                || now.is_some_and(|now| now.cpu > limits.cpu);
            // Threads are not read at one instant, so one look could mislead.
            let stuck = before
                .filter(|&(steps, activity, _)| (steps, activity) == (header.steps, now))
                .map_or(0, |(_, _, looks)| looks + 1);
            if now.is_some_and(|now| now.deadlocked) && stuck >= 5 {
                break Ok(Termination::Deadlocked);
            } else if over_limit {
                break Ok(Termination::OverLimit);
            } else if let Err(interrupted) = check_interrupt() {
                break Err(interrupted);
            }
            before = Some((header.steps, now, stuck));
        };
        loop {
            platform::kill_group(self.memory.header().leader);
            if wait(LOOK_EVERY)?.is_some() {
                return verdict.map(|end| (end, cpu));
            }
        }
    }

    fn start_server(
        &self,
        dir: &BuildDir,
        order: &Order,
        picker: &Picker,
    ) -> Result<Option<ForkServer>> {
        let mut command = self.command(dir, order, picker.placeholder)?;
        process::marked(&mut command).env(SERVE_VARIABLE, picker.variable.unwrap_or_default());
        let arguments = &order.invocation.arguments;
        let (server, path) = (ForkServer::start(command)?, &order.program.path);
        tracing::debug!(%path, ?arguments, serves = server.is_some(), "starts a fork server");
        Ok(server)
    }

    fn temp(&self, dir: &BuildDir) -> Utf8PathBuf {
        dir.folder.temp().join(self.number.to_string())
    }

    /// `word` picks the test, where the harness has a picker.
    fn command(&self, dir: &BuildDir, order: &Order, word: &str) -> Result<Command> {
        let Invocation {
            picker,
            arguments,
            unset,
        } = &order.invocation;
        let mut command = process::command_for(order.program, &dir.project.cargo_config.runner);
        match picker.as_ref().map(|it| it.variable) {
            Some(Some(variable)) => command.env(variable, word),
            Some(None) => command.arg(word),
            None => &mut command,
        };
        command.args(arguments);
        if let Some(variable) = unset {
            command.env_remove(variable);
        }
        command.envs(FIXED_VARIABLES).envs(&dir.options.seeds);
        command
            .env(MEMORY_VARIABLE, &self.memory_path)
            .env(WORKER_VARIABLE, self.number.to_string());
        let temp = if order.needs.system_temp {
            std::env::temp_dir()
        } else {
            // libtest would read the terminal's description, which takes a tenth of a short cell.
            command.env_remove("TERM");
            self.temp(dir).into()
        };
        command.envs(platform::TEMP_VARIABLES.iter().map(|name| (name, &temp)));
        command
            .stdout(self.output.try_clone()?)
            .stderr(self.output.try_clone()?);
        Ok(command)
    }

    fn read_output(&mut self) -> Result<String> {
        let mut bytes = Vec::new();
        self.output.seek(SeekFrom::Start(0))?;
        (&self.output)
            .take(2 * MAX_OUTPUT)
            .read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
