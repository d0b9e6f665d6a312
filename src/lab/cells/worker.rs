//! Runs one cell at a time, each in a process of its own, and stops it at its limits.

use super::limits::Limits;
use super::servers::Servers;
use super::shared_memory::{OpenChecks, SharedMemory};
use crate::lab::build::{Program, Selector};
use crate::lab::folder::{self, Folder};
use crate::lab::platform::{self, ForkServer};
use crate::lab::process::{self, Group};
use crate::lab::shim::DOCTEST_NUMBER;
use crate::lab::test_arguments::TestArguments;
use crate::runtime::layout::{BOARD_VARIABLE, Header, ON_A_THREAD, SERVE_VARIABLE};
use anyhow::Result;
use camino::Utf8PathBuf;
use std::collections::BTreeMap;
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
/// Seeds that tests get unless the user's environment sets them.
pub const SEEDS: [(&str, &str); 1] = [("PROPTEST_RNG_SEED", "1")];
/// Lets tests keep state outside the tree, such as a database, apart.
pub(super) const WORKER_VARIABLE: &str = "TOUCHSTONE_WORKER";

const ONE_THREAD: &str = "--test-threads=1";
const LOOK_EVERY: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
/// Of more output than this, only the end is kept.
const MAX_OUTPUT: u64 = 32 << 20;

pub struct Request<'a> {
    pub program: &'a Program,
    pub selector: &'a Selector,
    /// The slot of the fault that is on.
    pub active: u32,
    pub mode: u32,
    pub limits: Limits,
    /// Bytes, or 0 for no limit.
    pub memory: u64,
    pub system_temp: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exited(ExitStatus),
    OverLimit,
    /// It can never go on, so waiting longer would confirm nothing.
    Deadlocked,
}

pub struct Ran {
    pub end: End,
    /// By the clock or on all processors together, whichever is more.
    pub took: Duration,
    pub header: Header,
    pub open_checks: OpenChecks,
    pub marks: Vec<(u32, u8)>,
    pub output: String,
}

pub struct Worker {
    pub(super) number: usize,
    runner: Vec<String>,
    board: SharedMemory,
    board_path: Utf8PathBuf,
    temp: Utf8PathBuf,
    output: File,
    test_arguments: TestArguments,
    seeds: BTreeMap<String, String>,
    servers: Servers<ForkServer>,
    may_fork: bool,
}

impl Worker {
    pub fn new(
        number: usize,
        folder: &Folder,
        slots: u32,
        test_arguments: &TestArguments,
        seeds: &BTreeMap<String, String>,
        may_fork: bool,
    ) -> Result<Worker> {
        let board_path = folder.boards().join(number.to_string());
        let temp = folder.temp().join(number.to_string());
        folder::make_empty(&temp)?;
        Ok(Worker {
            number,
            runner: Vec::new(),
            board: SharedMemory::create(&board_path, slots)?,
            board_path,
            output: platform::scratch_file(folder.temp().as_ref())?,
            temp,
            test_arguments: test_arguments.clone(),
            seeds: seeds.clone(),
            servers: Servers::new(),
            may_fork,
        })
    }

    pub fn run(&mut self, request: &Request) -> Result<Ran> {
        process::check_interrupt()?;
        let server = self.take_server(request)?;
        self.output.set_len(0)?;
        self.output.rewind()?;
        let Request {
            active,
            mode,
            memory,
            limits: Limits { steps, stretch, .. },
            ..
        } = *request;
        self.board.set(Header {
            budget: steps,
            stretch_budget: stretch,
            stop_after: steps.min(stretch),
            memory,
            active,
            mode: mode
                | if request.program.uses_libtest {
                    ON_A_THREAD
                } else {
                    0
                },
            ..Header::IDLE
        });
        let start = Instant::now();
        let (end, cpu) = match (server, request.selector) {
            (Some(mut server), Selector::Name(selector) | Selector::Number(selector)) => {
                server.fork(selector)?;
                let end = self.watch(request.limits, |patience| server.wait(patience))?;
                self.servers.give_back(&request.program.path, server);
                end
            }
            _ => {
                let mut cell = Group::spawn(&mut self.command(request, request.selector)?)?;
                self.board.set_leader(cell.leader());
                if memory != 0 {
                    platform::limit_memory(cell.leader(), memory);
                }
                self.watch(request.limits, |patience| cell.wait(patience))?
            }
        };
        let (took, header) = (start.elapsed().max(cpu), self.board.header());
        self.board.set_leader(0);
        if !std::fs::read_dir(&self.temp).is_ok_and(|mut left| left.next().is_none()) {
            folder::make_empty(&self.temp)?;
        }
        Ok(Ran {
            end,
            took,
            header,
            open_checks: self.board.open_checks(),
            marks: self.board.take_marks(),
            output: self.read_output()?,
        })
    }

    /// Starts every cell through the `runner` of cargo's config, if there is one.
    pub fn through(mut self, runner: &[String]) -> Worker {
        self.may_fork &= runner.is_empty();
        self.runner = runner.to_vec();
        self
    }

    /// Tells also how much processor time was last seen.
    fn watch(
        &self,
        limits: Limits,
        mut wait: impl FnMut(Duration) -> std::io::Result<Option<ExitStatus>>,
    ) -> Result<(End, Duration)> {
        let (mut cpu, mut pause) = (Duration::ZERO, LOOK_EVERY);
        let (mut idle, mut last_look, mut before) = (Duration::ZERO, Instant::now(), None);
        let verdict = loop {
            let status = wait(pause)?;
            let header = self.board.header();
            match status {
                Some(_) if header.is_over_budget() => return Ok((End::OverLimit, cpu)),
                Some(status) => return Ok((End::Exited(status), cpu)),
                None => {}
            }
            let looking = Instant::now();
            let now = platform::activity(header.leader);
            // Looking at a thousand threads must not take the processor from them.
            pause = (looking.elapsed() * 10).clamp(LOOK_EVERY, LONGEST_PAUSE);
            cpu = now.map_or(cpu, |now| now.cpu);
            let waited = std::mem::replace(&mut last_look, Instant::now()).elapsed();
            if header.leader != 0 && !now.is_some_and(|now| now.running) {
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
                break Ok(End::Deadlocked);
            } else if over_limit {
                break Ok(End::OverLimit);
            } else if let Err(interrupted) = process::check_interrupt() {
                break Err(interrupted);
            }
            before = Some((header.steps, now, stuck));
        };
        loop {
            platform::kill_group(self.board.header().leader);
            if wait(LOOK_EVERY)?.is_some() {
                return verdict.map(|end| (end, cpu));
            }
        }
    }

    fn take_server(&mut self, request: &Request) -> Result<Option<ForkServer>> {
        // The placeholder selects no test, should the program turn out not to serve.
        let (variable, placeholder) = match request.selector {
            _ if !self.may_fork || request.system_temp => return Ok(None),
            Selector::Name(_) => ("", Selector::Name("touchstone-no-test".to_owned())),
            Selector::Number(_) => (DOCTEST_NUMBER, Selector::Number(u32::MAX.to_string())),
            Selector::Whole(_) | Selector::Among(_) => return Ok(None),
        };
        let mut servers = std::mem::replace(&mut self.servers, Servers::new());
        let server = servers.take(&request.program.path, || {
            let mut command = self.command(request, &placeholder)?;
            process::marked(&mut command).env(SERVE_VARIABLE, variable);
            Ok(ForkServer::start(command)?)
        });
        self.servers = servers;
        server
    }

    fn command(&self, request: &Request, selector: &Selector) -> Result<Command> {
        let mut command = request.program.command_through(&self.runner);
        let (threads, others) = (self.test_arguments.threads(), &self.test_arguments.others);
        match selector {
            // With one test to run, libtest need not count the processors.
            Selector::Name(name) if request.program.uses_libtest => command
                .args([name, "--exact", threads.as_deref().unwrap_or(ONE_THREAD)])
                .args(others),
            Selector::Name(name) => command
                .args([name, "--exact", "--nocapture"])
                .args(threads)
                .args(others),
            Selector::Number(number) => command.env(DOCTEST_NUMBER, number),
            Selector::Whole(arguments) => command.args(arguments),
            // A later test cannot help this one, but could hang.
            Selector::Among(name) => command
                .env_remove("RUST_TEST_NOCAPTURE")
                .args(request.program.tests.iter().take_while(|it| *it != name))
                .args([name, "--exact", ONE_THREAD])
                .args(others),
        };
        command.envs(FIXED_VARIABLES).envs(&self.seeds);
        command
            .env(BOARD_VARIABLE, &self.board_path)
            .env(WORKER_VARIABLE, self.number.to_string());
        let temp = if request.system_temp {
            std::env::temp_dir()
        } else {
            // libtest would read the terminal's description, which takes a tenth of a short cell.
            command.env_remove("TERM");
            self.temp.clone().into()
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
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }
}
