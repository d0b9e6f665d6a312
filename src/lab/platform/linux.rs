//! Linux: `/proc`, inotify, pidfds and the fork server.

use super::{Activity, in_own_group, kill_group};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::fs::{MemfdFlags, OFlags};
use rustix::process::{Pid, PidfdFlags, Resource, Rlimit, Signal};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

pub fn activity(process: u32) -> Option<Activity> {
    let fields = stat_fields(&format!("/proc/{process}/stat"))?;
    let ticks: u64 = fields
        .get(11..15)?
        .iter()
        .filter_map(|ticks| ticks.parse::<u64>().ok())
        .sum();
    let threads: Vec<PathBuf> = fs::read_dir(format!("/proc/{process}/task"))
        .ok()?
        .flatten()
        .map(|thread| thread.path())
        .collect();
    let is_running =
        |thread: &PathBuf| stat_fields(thread.join("stat")).is_none_or(|fields| fields[0] != "S");
    let running = threads.iter().any(is_running);
    Some(Activity {
        cpu: Duration::from_secs_f64(ticks as f64 / rustix::param::clock_ticks_per_second() as f64),
        running,
        deadlocked: !running
            && !threads.is_empty()
            && threads.iter().all(|thread| waits_for_ever(thread)),
    })
}

/// The fields after the program's name, which may hold spaces.
fn stat_fields(path: impl AsRef<Path>) -> Option<Vec<String>> {
    let stat = fs::read(path).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    Some(
        stat.rsplit_once(") ")?
            .1
            .split(' ')
            .map(str::to_owned)
            .collect(),
    )
}

/// In `futex` with no time limit: on a private word, or joining a thread.
fn waits_for_ever(thread: &Path) -> bool {
    const FUTEX: &str = if cfg!(target_arch = "x86_64") {
        "202"
    } else {
        "98"
    };
    let call = fs::read_to_string(thread.join("syscall")).unwrap_or_default();
    let has_children = fs::read(thread.join("children")).is_ok_and(|children| !children.is_empty());
    let words: Vec<&str> = call.split(' ').collect();
    !has_children && matches!(words[..], [FUTEX, _, _, _, "0x0", ..])
}

pub fn limit_memory(process: u32, bytes: u64) {
    let limit = Rlimit {
        current: Some(bytes),
        maximum: Some(bytes),
    };
    // The process may have ended already, or be under a lower limit.
    let _ = rustix::process::prlimit(Pid::from_raw(process as i32), Resource::Data, limit);
}

/// Ends every process that started with `variable` (`NAME=value`) in its environment, with its group.
pub fn kill_marked(variable: &str) {
    let own_group = rustix::process::getpgrp();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let number = entry
            .file_name()
            .to_str()
            .and_then(|name| name.parse().ok());
        let Some(process) = number.and_then(Pid::from_raw) else {
            continue;
        };
        let environment = fs::read(entry.path().join("environ")).unwrap_or_default();
        if environment
            .split(|&byte| byte == 0)
            .any(|entry| entry == variable.as_bytes())
        {
            if let Some(group) = rustix::process::getpgid(Some(process))
                .ok()
                .filter(|&group| group != own_group)
            {
                let _ = rustix::process::kill_process_group(group, Signal::KILL);
            }
        }
    }
}

/// A nameless file that every writer appends to.
pub fn scratch_file(_folder: &Path) -> io::Result<File> {
    let file = rustix::fs::memfd_create("output", MemfdFlags::CLOEXEC)?;
    rustix::fs::fcntl_setfl(&file, OFlags::APPEND)?;
    Ok(file.into())
}

pub fn wait_for(child: &mut Child, patience: Duration) -> io::Result<Option<ExitStatus>> {
    match rustix::process::pidfd_open(Pid::from_child(child), PidfdFlags::empty()) {
        Ok(process) => drop(becomes_readable(process, patience)),
        Err(_) => std::thread::sleep(Duration::from_millis(1)),
    }
    child.try_wait()
}

fn becomes_readable(file: impl AsFd, patience: Duration) -> bool {
    let patience = Timespec::try_from(patience).ok();
    rustix::event::poll(&mut [PollFd::new(&file, PollFlags::IN)], patience.as_ref())
        .is_ok_and(|ready| ready > 0)
}

/// Tells whether anything in some folders was written, at the cost of one system call.
pub struct Watcher(OwnedFd);

impl Watcher {
    /// Forgets what `earlier` saw. `None` if the system has too few watches left.
    pub fn new(earlier: Option<Watcher>, folders: &[PathBuf]) -> Option<Watcher> {
        let writes = WatchFlags::MODIFY
            | WatchFlags::ATTRIB
            | WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MOVE;
        let watcher = match earlier {
            Some(Watcher(earlier)) => earlier,
            None => inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?,
        };
        while rustix::io::read(&watcher, &mut [0; 4096]).is_ok_and(|length| length > 0) {}
        for folder in folders {
            inotify::add_watch(&watcher, folder, writes | WatchFlags::CLOSE_WRITE).ok()?;
        }
        Some(Watcher(watcher))
    }

    pub fn saw_a_change(&self) -> bool {
        becomes_readable(&self.0, Duration::ZERO)
    }
}

/// A test binary that waits before `main` and forks a cell for each request.
pub struct ForkServer {
    process: Child,
    socket: UnixStream,
}

impl ForkServer {
    /// `None` if the binary does not serve, as when it has no guard in it.
    pub fn start(mut command: Command) -> io::Result<Option<ForkServer>> {
        let (socket, theirs) = UnixStream::pair()?;
        let process = in_own_group(command.stdin(OwnedFd::from(theirs))).spawn()?;
        drop(command);
        let mut server = ForkServer { process, socket };
        let greeting = server.wait(Duration::from_secs(5));
        Ok(matches!(greeting, Ok(Some(_))).then_some(server))
    }

    pub fn fork(&mut self, selector: &str) -> io::Result<()> {
        let length = selector.len() as u32 + 1;
        self.socket
            .write_all(&[&length.to_ne_bytes(), selector.as_bytes(), &[0]].concat())
    }

    pub fn wait(&mut self, patience: Duration) -> io::Result<Option<ExitStatus>> {
        if !becomes_readable(&self.socket, patience) {
            return Ok(None);
        }
        let mut status = [0; 4];
        self.socket.read_exact(&mut status)?;
        match i32::from_ne_bytes(status) {
            -1 => Err(io::Error::other(
                "the system refused to start another process",
            )),
            status => Ok(Some(ExitStatus::from_raw(status))),
        }
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        kill_group(self.process.id());
        let _ = self.process.wait();
    }
}
