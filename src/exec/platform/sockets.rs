//! Linux: asks the kernel about another process's sockets.

use rustix::fd::{AsRawFd, OwnedFd};
use rustix::net::{SocketType, sockopt};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags};
use std::io;

/// One of the open files of a thread's process.
pub fn borrow(thread: u32, file: i32) -> io::Result<OwnedFd> {
    let status = std::fs::read_to_string(format!("/proc/{thread}/status"))?;
    let number = status.lines().find_map(|it| it.strip_prefix("Tgid:"));
    let process = number.and_then(|it| Pid::from_raw(it.trim().parse().ok()?));
    let process = process.ok_or(io::ErrorKind::NotFound)?;
    let process = rustix::process::pidfd_open(process, PidfdFlags::empty())?;
    Ok(rustix::process::pidfd_getfd(
        process,
        file,
        PidfdGetfdFlags::empty(),
    )?)
}

pub fn is_stream(socket: &OwnedFd) -> bool {
    sockopt::socket_type(socket) == Ok(SocketType::STREAM)
}

pub fn unsent_bytes(socket: &OwnedFd) -> Option<i32> {
    let mut bytes = 0;
    // SAFETY: this request writes one `int`.
    (unsafe { libc::ioctl(socket.as_raw_fd(), libc::TIOCOUTQ, &mut bytes) } == 0).then_some(bytes)
}
