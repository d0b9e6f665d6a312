//! Linux: gives a process a network of its own, with nothing in it but the loopback device.

use rustix::fd::AsRawFd;
use rustix::fs::{Mode, OFlags};
use rustix::net::{AddressFamily, SocketType};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;

/// It tries, since many containers forbid namespaces.
pub fn can_separate_networks() -> bool {
    static CAN: LazyLock<bool> = LazyLock::new(|| {
        let mut shell = Command::new("/bin/sh");
        in_own_network(shell.args(["-c", ":"]));
        let ran = shell.status();
        tracing::debug!(?ran, "tried to give a shell a network of its own");
        ran.is_ok_and(|it| it.success())
    });
    *CAN
}

pub fn in_own_network(command: &mut Command) {
    let itself = |id: u32| format!("{id} {id} 1");
    let maps = [
        (c"/proc/self/setgroups", "deny".to_owned()),
        (
            c"/proc/self/uid_map",
            itself(rustix::process::geteuid().as_raw()),
        ),
        (
            c"/proc/self/gid_map",
            itself(rustix::process::getegid().as_raw()),
        ),
    ];
    let enter = move || {
        // Without privilege, it takes a user namespace in which the user stays who they are.
        if unshare(libc::CLONE_NEWNET).is_err() {
            unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNET)?;
            for (path, text) in &maps {
                let file = rustix::fs::open(*path, OFlags::WRONLY, Mode::empty())?;
                rustix::io::write(file, text.as_bytes())?;
            }
        }
        start_loopback()
    };
    // SAFETY: `enter` only makes system calls, and allocates nothing.
    unsafe { command.pre_exec(enter) };
}

fn unshare(flags: i32) -> io::Result<()> {
    // SAFETY: these namespaces change no memory and no open file.
    checked(unsafe { libc::unshare(flags) })
}

fn start_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: the struct holds only numbers, and is the one that this request reads.
    checked(unsafe {
        let mut device: libc::ifreq = std::mem::zeroed();
        device.ifr_name[..2].copy_from_slice(&b"lo".map(|it| it as libc::c_char));
        device.ifr_ifru.ifru_flags = libc::IFF_UP as i16;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &device)
    })
}

fn checked(result: i32) -> io::Result<()> {
    match result {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
