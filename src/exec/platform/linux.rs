//! Linux: `/proc`, inotify, pidfds and the fork server.

pub use super::network::{can_separate_networks, in_own_network};
pub use super::seccomp::can_supervise;
use super::waits::{Wait, endless_wait, has_only_quiet_files};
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
use std::sync::LazyLock;
use std::time::Duration;

const MAX_DESCENDANTS: usize = 256;

/// With `TOUCHSTONE_PORTABLE=1` the lab does as it does on other systems.
pub fn is_wanted() -> bool {
    static IS_WANTED: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("TOUCHSTONE_PORTABLE").is_none_or(|it| it != "1"));
    *IS_WANTED
}

/// Of a process and its descendants together.
pub fn activity(process: u32) -> Option<Activity> {
    const CPU_TICKS: std::ops::Range<usize> = 11..15;
    const FAULTS_OF_ENDED_CHILDREN: usize = 8;
    let (mut ticks, mut threads, mut members) = (0, Vec::new(), Vec::new());
    // A child that has ended may have left children of its own, which cannot be found from here.
    let mut has_all_members = true;
    let mut pending = vec![process.to_string()];
    while let Some(member) = pending.pop().filter(|_| members.len() < MAX_DESCENDANTS) {
        let Some(fields) = stat_fields(format!("/proc/{member}/stat")) else {
            has_all_members = false;
            continue;
        };
        members.push(member.parse().ok()?);
        has_all_members &= fields.get(FAULTS_OF_ENDED_CHILDREN)? == "0";
        let numbers = fields.get(CPU_TICKS)?.iter();
        ticks += numbers.flat_map(|it| it.parse::<u64>()).sum::<u64>();
        let tasks = fs::read_dir(format!("/proc/{member}/task"));
        for thread in tasks.into_iter().flatten().flatten().map(|it| it.path()) {
            let children = fs::read_to_string(thread.join("children")).unwrap_or_default();
            pending.extend(children.split_whitespace().map(str::to_owned));
            threads.push(thread);
        }
    }
    // One that is stopped or has ended wants the processor as little as one that sleeps.
    let is_running = |thread: &PathBuf| {
        stat_fields(thread.join("stat")).is_none_or(|fields| ["R", "D"].contains(&&*fields[0]))
    };
    let running = threads.iter().any(is_running);
    let waits = threads
        .iter()
        .map(|it| (!running).then(|| endless_wait(it))?);
    let waits: Option<Vec<Wait>> = waits.collect();
    has_all_members &= members.len() < MAX_DESCENDANTS;
    (!threads.is_empty()).then(|| Activity {
        cpu: Duration::from_secs_f64(ticks as f64 / rustix::param::clock_ticks_per_second() as f64),
        running,
        deadlocked: members.len() == 1
            && waits
                .as_ref()
                .is_some_and(|it| it.iter().all(|it| *it == Wait::Lock)),
        is_blocked: has_all_members
            && waits
                .is_some_and(|waits| members.iter().all(|&it| has_only_quiet_files(it, &waits))),
    })
}

/// Whether one process of a group holds over half of the machine's memory, and over 4 GiB.
pub fn hogs_memory(leader: u32) -> bool {
    let info = fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let total = info.split_whitespace().nth(1);
    let total_kib = total.and_then(|kib| kib.parse::<u64>().ok());
    total_kib.is_some_and(|kib| most_memory_in(leader) > (kib * 1024 / 2).max(4 << 30))
}

fn most_memory_in(leader: u32) -> u64 {
    const GROUP: usize = 2;
    const RESIDENT_PAGES: usize = 21;
    let pages = |(_, folder): (Pid, PathBuf)| {
        let fields = stat_fields(folder.join("stat"))?;
        let pages = fields.get(RESIDENT_PAGES)?.parse::<u64>().ok();
        pages.filter(|_| fields[GROUP] == leader.to_string())
    };
    processes().filter_map(pages).max().unwrap_or(0) * rustix::param::page_size() as u64
}

fn processes() -> impl Iterator<Item = (Pid, PathBuf)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        let number = entry.file_name().to_str()?.parse().ok()?;
        Some((Pid::from_raw(number)?, entry.path()))
    })
}

/// The signal of a closed terminal, unless `nohup` has asked that it be ignored.
pub fn hangup() -> Option<i32> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let ignored = status.lines().find_map(|it| it.strip_prefix("SigIgn:"))?;
    let signal = signal_hook::consts::SIGHUP;
    (u128::from_str_radix(ignored.trim(), 16).ok()? >> (signal - 1) & 1 == 0).then_some(signal)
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

pub fn limit_memory(process: u32, bytes: u64) {
    let limit = Rlimit {
        current: Some(bytes),
        maximum: Some(bytes),
    };
    // The process may have ended already, or be under a lower limit.
    let _ = rustix::process::prlimit(Pid::from_raw(process as i32), Resource::Data, limit);
}

/// Ends every process that started with `variable` (`NAME=value`) in its environment, with its
/// group unless that is `spared`. Tells whether there was any.
pub fn kill_marked(variable: &str, spared: u32) -> bool {
    let mut found = false;
    for (process, folder) in processes() {
        let environment = fs::read(folder.join("environ")).unwrap_or_default();
        let mut entries = environment.split(|&byte| byte == 0);
        if entries.any(|entry| entry == variable.as_bytes()) {
            found = true;
            let group = stat_fields(folder.join("stat")).and_then(|it| it.get(2)?.parse().ok());
            // Group 1 would stand for every process.
            if let Some(group) = group.filter(|&group| group != spared && group > 1) {
                kill_group(group);
            }
            let _ = rustix::process::kill_process(process, Signal::KILL);
        }
    }
    found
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
        is_wanted().then_some(())?;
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
    pub fn start(
        mut command: Command,
        spawn: impl FnOnce(&mut Command) -> io::Result<Child>,
    ) -> io::Result<Option<ForkServer>> {
        if !is_wanted() {
            return Ok(None);
        }
        let (socket, theirs) = UnixStream::pair()?;
        let process = spawn(in_own_group(command.stdin(OwnedFd::from(theirs))))?;
        drop(command);
        let mut server = ForkServer { process, socket };
        let greeting = server.wait(Duration::from_secs(5));
        // A shared library may have started a thread, which a fork would lack.
        let threads = fs::read_dir(format!("/proc/{}/task", server.process.id()));
        let can_fork = threads.is_ok_and(|it| it.count() == 1);
        Ok((can_fork && matches!(greeting, Ok(Some(_)))).then_some(server))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stopped_process_is_idle_and_its_memory_is_seen() {
        let mut child = in_own_group(Command::new("sh").args(["-c", "echo; read line"]))
            .stdin(std::process::Stdio::piped())
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        // Until it has run, a process may hold no memory.
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let process = Pid::from_child(&child);
        rustix::process::kill_process(process, Signal::STOP).unwrap();
        rustix::process::waitpid(Some(process), rustix::process::WaitOptions::UNTRACED).unwrap();
        let seen = (activity(child.id()), most_memory_in(child.id()));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(!seen.0.unwrap().running);
        assert!((1..1 << 30).contains(&seen.1), "{}", seen.1);
    }
}
