//! Runs one cell at a time, each in a process of its own, and stops it at its limits.

use super::build_dir::BuildDir;
use super::build_dir::nextest::SLOT_VARIABLE;
use super::environment::{self, WORKER_VARIABLE};
use super::folder;
use super::harness::{Invocation, Picker};
use super::inputs;
use super::interrupts::check_interrupt;
use super::lab::Lab;
use super::platform::{self, ForkServer};
use super::process::{self, Group};
use super::servers::Servers;
use super::shared_memory::{OpenChecks, SharedMemory};
use super::supervisor::{Supervised, Supervisor, Unguarded};
use crate::instrument::ACCESSORS;
use crate::model::{Edit, Operands, Reader};
use crate::runtime::layout::{Header, MEMORY_VARIABLE, ON_A_THREAD, SERVE_VARIABLE};
use crate::schedule::{HarnessKind, Limits, Needs, Program, Setup, Spent};
use anyhow::Result;
use camino::Utf8PathBuf;
use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

const LOOK_EVERY: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
const LOOKS_AT_A_DEADLOCK: usize = 5;
/// Of more output than this, only the end is kept.
const MAX_OUTPUT: u64 = 32 << 20;

pub struct Order<'a> {
    pub program: &'a Program,
    pub invocation: Invocation,
    pub setup: Setup,
    pub needs: Needs,
    pub patch: Arc<[Edit]>,
}

impl Order<'_> {
    fn has_own_network(&self) -> bool {
        self.needs.own_network && platform::can_separate_networks()
    }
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
    pub spent: Spent,
    /// `None` where that cannot be seen.
    pub went_outward: Option<bool>,
    pub is_contained: bool,
    pub only_took_a_port: bool,
    pub ignores_examples: bool,
    pub uses_one_program: bool,
    pub read_sources: Vec<Utf8PathBuf>,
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
    supervisor: Arc<Supervisor>,
    cells: Arc<Supervised>,
    has_read_all_variables: bool,
    /// A test has asked for the worker's number, and may count on its being less than `-j`.
    is_number_read: bool,
    /// By build folder and whether they have a network of their own, those of its latest generation.
    servers: HashMap<(Utf8PathBuf, bool), (u64, Servers<ForkServer>)>,
}

impl Worker {
    pub fn new(number: usize, lab: &Lab, slots: u32) -> Result<Worker> {
        let folder = &lab.folder;
        let memory_path = folder.memories().join(number.to_string());
        Ok(Worker {
            number,
            memory: SharedMemory::create(&memory_path, slots)?,
            memory_path,
            output: platform::scratch_file(folder.temp().as_ref())?,
            supervisor: lab.supervisor.clone(),
            cells: lab.supervisor.watch(Reader::Test),
            has_read_all_variables: false,
            is_number_read: false,
            servers: HashMap::new(),
        })
    }

    pub fn run(&mut self, dir: &BuildDir, order: &Order, on_sleep: &dyn Fn(bool)) -> Result<Ran> {
        let temp = self.temp(dir);
        let has_own_network = order.has_own_network();
        let kind = (dir.folder.path().to_owned(), has_own_network);
        let mut servers = match self.servers.remove(&kind) {
            Some((generation, servers)) if generation == dir.generation => servers,
            _ => folder::make_empty(&temp).map(|()| Servers::new())?,
        };
        let (path, Setup { active, mode, .. }) = (&order.program.path, order.setup);
        let limits = order.setup.limits;
        let built = dir.built()?;
        let is_guarded = built.config.is_guarded;
        self.cells.show(is_guarded.then(|| Unguarded {
            guarded: built.sources.clone(),
            patch: order.patch.clone(),
        }));
        // Forks share their addresses, by which some hashers are seeded. Chance would recur in them.
        let is_repeat = order.setup.seed != 0;
        let may_fork = is_guarded
            && !is_repeat
            && dir.project.cargo_config.runner.is_empty()
            && !order.needs.system_temp;
        let picker = order.invocation.picker.as_ref();
        let server = match picker.filter(|_| may_fork && order.invocation.variables.is_empty()) {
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
            seed: order.setup.seed,
            mode: mode | if is_on_a_thread { ON_A_THREAD } else { 0 },
            ..Header::IDLE
        });
        let (start, word) = (Instant::now(), picker.map_or("", |it| &it.word));
        let (termination, spent) = if let Some(mut server) = server {
            server.fork(word)?;
            let end = self.watch(limits, has_own_network, on_sleep, |patience| {
                server.wait(patience)
            })?;
            servers.give_back(path, server);
            end
        } else {
            let command = &mut self.command(dir, order, word)?;
            let mut cell = Group::spawn(command, &dir.folder, Some(&self.cells))?;
            self.memory.set_leader(cell.leader());
            if order.needs.memory != 0 {
                platform::limit_memory(cell.leader(), order.needs.memory);
            }
            self.watch(limits, has_own_network, on_sleep, |patience| {
                cell.wait(patience)
            })?
        };
        let (took, header) = (start.elapsed().max(spent.cpu), self.memory.header());
        self.memory.set_leader(0);
        self.servers.insert(kind, (dir.generation, servers));
        if !std::fs::read_dir(&temp).is_ok_and(|mut left| left.next().is_none()) {
            folder::make_empty(&temp)?;
        }
        self.note_variables(&header, is_guarded);
        let is_seen = is_guarded && !self.is_number_read && self.supervisor.is_on();
        let conduct = self.cells.finish()?;
        let output = self.read_output()? + &conduct.explanation();
        tracing::trace!(%path, word, active, mode, ?termination, ?took, "a cell says:\n{output}");
        Ok(Ran {
            termination,
            took,
            spent,
            went_outward: self
                .supervisor
                .is_on()
                .then_some(conduct.went_outward(has_own_network)),
            is_contained: is_seen && conduct.is_contained(has_own_network),
            only_took_a_port: is_seen
                && conduct.is_contained(true)
                && conduct.went_outward(has_own_network)
                && platform::can_separate_networks(),
            ignores_examples: self.supervisor.is_on() && !conduct.sought_an_example,
            uses_one_program: self.supervisor.is_on()
                && conduct
                    .built_files
                    .iter()
                    .all(|it| it == path || !it.is_file()),
            read_sources: Vec::from_iter(conduct.read_sources),
            header,
            open_checks: self.memory.open_checks(),
            marks: self.memory.take_marks(),
            output,
        })
    }

    /// For the next cell.
    pub fn leave_input(&self, text: &str) -> Result<()> {
        Ok(fs_err::write(format!("{}.input", self.memory_path), text)?)
    }

    /// For the marks of the last cell.
    pub fn operands(&self, marks: &[(u32, u8)]) -> Vec<(u32, Operands)> {
        self.memory.operands(marks)
    }

    /// Only the runtime sees which of them a cell asks for.
    fn note_variables(&mut self, header: &Header, is_guarded: bool) {
        if header.new_variables != 0 {
            let names = self.memory.variables();
            self.is_number_read =
                (names.iter()).any(|it| it == WORKER_VARIABLE || it == SLOT_VARIABLE);
            inputs::note_variables(&self.supervisor, names, Reader::Test);
        }
        if (!is_guarded || header.reads_all_variables != 0) && !self.has_read_all_variables {
            self.has_read_all_variables = true;
            inputs::note_all_variables(&self.supervisor);
        }
    }

    fn watch(
        &self,
        limits: Limits,
        has_own_network: bool,
        on_sleep: &dyn Fn(bool),
        mut wait: impl FnMut(Duration) -> std::io::Result<Option<ExitStatus>>,
    ) -> Result<(Termination, Spent)> {
        let (mut spent, mut pause) = (Spent::default(), LOOK_EVERY);
        let (mut last_look, mut before) = (Instant::now(), None);
        let (mut slept, mut calls) = (Duration::ZERO, 0);
        let verdict = loop {
            let status = wait(pause)?;
            let header = self.memory.header();
            match status {
                Some(_) if header.is_over_budget() => return Ok((Termination::OverLimit, spent)),
                Some(status) => return Ok((Termination::Exited(status), spent)),
                None => {}
            }
            let looking = Instant::now();
            let now = platform::activity(header.leader);
            let waited = std::mem::replace(&mut last_look, Instant::now()).elapsed();
            let is_idle = header.leader != 0 && !now.is_some_and(|now| now.running);
            if is_idle {
                spent.idle += waited;
            }
            // One that waits for the supervisor keeps a processor busy through that.
            let has_called = std::mem::replace(&mut calls, self.cells.calls()) != calls;
            let is_asleep = is_idle && !has_called && now.is_none_or(|now| now.cpu == spent.cpu);
            spent.cpu = now.map_or(spent.cpu, |now| now.cpu);
            if is_asleep == slept.is_zero() {
                on_sleep(is_asleep);
            }
            slept = if is_asleep {
                slept + waited
            } else {
                Duration::ZERO
            };
            let is_stuck = now.is_some_and(|now| {
                now.deadlocked || now.is_blocked && self.cells.is_contained(has_own_network)
            });
            // Looking at a thousand threads, or at many cells that sleep, must not take the processor from others.
            pause = (looking.elapsed() * 10).max(if is_stuck { LOOK_EVERY } else { slept / 4 });
            pause = pause.clamp(LOOK_EVERY, LONGEST_PAUSE);
            if self.output.metadata()?.len() > MAX_OUTPUT {
                self.output.set_len(0)?;
                (&self.output).rewind()?;
            }
            let over_limit =
                header.is_over_budget() || spent.idle > limits.idle || spent.cpu > limits.cpu;
            // Threads are not read at one instant, so one look could mislead.
            let stuck = before
                .filter(|&(steps, activity, _)| (steps, activity) == (header.steps, now))
                .map_or(0, |(_, _, looks)| looks + 1);
            if is_stuck && stuck >= LOOKS_AT_A_DEADLOCK {
                break Ok(Termination::Deadlocked);
            } else if over_limit && !(is_stuck && stuck > 0) {
                break Ok(Termination::OverLimit);
            } else if let Err(interrupted) = check_interrupt() {
                break Err(interrupted);
            }
            before = Some((header.steps, now, stuck));
        };
        loop {
            platform::kill_group(self.memory.header().leader);
            if wait(LOOK_EVERY)?.is_some() {
                return verdict.map(|end| (end, spent));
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
        command.env(SERVE_VARIABLE, picker.variable.unwrap_or_default());
        let arguments = &order.invocation.arguments;
        let spawn = |it: &mut Command| process::spawn(it, &dir.folder, Some(&self.cells));
        let (server, path) = (ForkServer::start(command, spawn)?, &order.program.path);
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
            variables,
        } = &order.invocation;
        let mut command = process::command_for(order.program, &dir.project.cargo_config.runner);
        match picker.as_ref().map(|it| it.variable) {
            Some(Some(variable)) => command.env(variable, word),
            Some(None) => command.arg(word),
            None => &mut command,
        };
        command.args(arguments).envs(variables);
        if variables.contains_key(SLOT_VARIABLE) {
            command.env(SLOT_VARIABLE, self.number.to_string());
        }
        if let Some(variable) = unset {
            command.env_remove(variable);
        }
        if order.has_own_network() {
            platform::in_own_network(&mut command);
        }
        environment::set(&mut command, dir, order.program);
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
        // An assertion quotes its own text.
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(ACCESSORS.iter().fold(text, |text, it| text.replace(it, "")))
    }
}
