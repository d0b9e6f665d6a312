//! Linux: what a sleeping thread waits for, and who could end that wait.

use super::sockets;
use libc::c_long;
use rustix::fd::OwnedFd;
use rustix::net::sockopt::{self, Timeout};
use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Lock,
    Child,
    File(i32),
    /// Which they are is in the caller's memory.
    Files,
}

/// The argument of a call that may limit its time.
#[derive(Clone, Copy)]
enum Limit {
    None,
    /// Null for no limit.
    Pointer(usize),
    /// Negative for no limit.
    Millis(usize),
}

/// A call that names nothing here waits for the file in its first argument.
const WAITING_CALLS: &[(c_long, Option<Wait>, Limit)] = &[
    (libc::SYS_futex, Some(Wait::Lock), Limit::Pointer(3)),
    (libc::SYS_wait4, Some(Wait::Child), Limit::None),
    (libc::SYS_waitid, Some(Wait::Child), Limit::None),
    (libc::SYS_read, None, Limit::None),
    (libc::SYS_readv, None, Limit::None),
    (libc::SYS_write, None, Limit::None),
    (libc::SYS_writev, None, Limit::None),
    (libc::SYS_recvfrom, None, Limit::None),
    (libc::SYS_recvmsg, None, Limit::None),
    (libc::SYS_sendto, None, Limit::None),
    (libc::SYS_sendmsg, None, Limit::None),
    (libc::SYS_accept4, None, Limit::None),
    (libc::SYS_ppoll, Some(Wait::Files), Limit::Pointer(2)),
    (libc::SYS_epoll_pwait, None, Limit::Millis(3)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_epoll_wait, None, Limit::Millis(3)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_poll, Some(Wait::Files), Limit::Millis(2)),
];

/// `None` unless the thread is in a call that has no time limit.
pub fn endless_wait(thread: &Path) -> Option<Wait> {
    let text = fs::read_to_string(thread.join("syscall")).ok()?;
    let mut words = text.split_whitespace();
    let number: c_long = words.next()?.parse().ok()?;
    let argument = |at| u64::from_str_radix(words.clone().nth(at)?.strip_prefix("0x")?, 16).ok();
    let &(_, awaited, limit) = WAITING_CALLS.iter().find(|it| it.0 == number)?;
    let is_endless = match limit {
        Limit::None => true,
        Limit::Pointer(at) => argument(at)? == 0,
        Limit::Millis(at) => (argument(at)? as i32) < 0,
    };
    is_endless.then_some(awaited.unwrap_or(Wait::File(argument(0)? as i32)))
}

/// Whether no file of a process can end one of these waits, but by an act of whoever holds its other end.
pub fn has_only_quiet_files(process: u32, waits: &[Wait]) -> bool {
    // Whoever started Touchstone may hold their other ends.
    static INHERITED: LazyLock<HashSet<PathBuf>> = LazyLock::new(|| {
        let files = fs::read_dir("/proc/self/fd").into_iter().flatten();
        files
            .flatten()
            .flat_map(|it| it.path().read_link())
            .collect()
    });
    let folder = PathBuf::from(format!("/proc/{process}"));
    let is_awaited = |number: i32| {
        waits.iter().any(|wait| match *wait {
            Wait::File(file) => file == number || polled_by(&folder, file).contains(&number),
            other => other == Wait::Files,
        })
    };
    let is_quiet = |file: fs::DirEntry| {
        let number = file.file_name().to_str()?.parse().ok()?;
        let target = file.path().read_link().ok()?;
        let kind = fs::metadata(file.path()).ok()?.file_type();
        Some(match target.to_str()? {
            "/dev/null" | "/dev/urandom" | "anon_inode:[eventfd]" | "anon_inode:[eventpoll]" => {
                true
            }
            name if name.starts_with("anon_inode:") => false,
            _ if kind.is_file() || kind.is_dir() => true,
            _ if INHERITED.contains(&target) => !is_awaited(number),
            _ if kind.is_socket() => is_quiet_socket(&sockets::borrow(process, number).ok()?),
            name => name.starts_with("pipe:"),
        })
    };
    let files = fs::read_dir(folder.join("fd"));
    files.is_ok_and(|mut files| files.all(|it| it.ok().and_then(is_quiet) == Some(true)))
}

/// The files that an epoll file watches, and those that they watch.
fn polled_by(process: &Path, file: i32) -> Vec<i32> {
    let (mut found, mut pending) = (Vec::new(), vec![file]);
    while let Some(file) = pending.pop() {
        let about = fs::read_to_string(process.join(format!("fdinfo/{file}"))).unwrap_or_default();
        let watched = |line: &str| {
            line.strip_prefix("tfd:")?
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        };
        pending.extend(
            about
                .lines()
                .filter_map(watched)
                .filter(|it| !found.contains(it)),
        );
        found.push(file);
    }
    found
}

/// The kernel sets timers of its own while a connection is made, and while it holds back data.
fn is_quiet_socket(socket: &OwnedFd) -> bool {
    let has_no_limit = |kind| sockopt::socket_timeout(socket, kind) == Ok(None);
    let is_settled = sockopt::socket_acceptconn(socket) == Ok(true)
        || rustix::net::getpeername(socket).is_ok() && sockets::unsent_bytes(socket) == Some(0);
    sockets::is_stream(socket)
        && is_settled
        && [Timeout::Recv, Timeout::Send].into_iter().all(has_no_limit)
}
