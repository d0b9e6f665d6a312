//! Starts a process whose calls on paths, and those of all its descendants, wait for an answer.
//!
//! seccomp's notifications need no privilege and no namespace, and see static programs too.

use super::access::{Access, Answer, Observer, Use};
use super::calls::{CALLS, Call, LOOKS_WITH_FLAGS, OLD_CALLS};
use rustix::event::{PollFd, PollFlags};
use rustix::fs::{MemfdFlags, Mode};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::process::{Child, Command};
use std::sync::{Arc, LazyLock, mpsc};
use std::thread;

/// The calls of any other architecture have other numbers, and are not seen.
const ARCHITECTURE: u32 = match cfg!(target_arch = "x86_64") {
    true => 0xC000_003E,
    false => 0xC000_00B7,
};
/// Has the answer given on the caller's own processor.
const SYNC_WAKE_UP: u64 = 1;

/// It tries, since a container or an outer supervisor may forbid any of the steps.
pub fn can_supervise() -> bool {
    static CAN: LazyLock<bool> = LazyLock::new(|| {
        let (send, seen) = mpsc::channel();
        let observer = Arc::new(move |access: &Access| {
            let _ = send.send(access.usage);
            Answer::Allow
        });
        let ran = spawn(Command::new("/bin/sh").args(["-c", ":"]), observer);
        let ran = ran.and_then(|mut shell| shell.wait());
        let seen = Vec::from_iter(seen.try_iter());
        tracing::debug!(?ran, calls = seen.len(), "tried to supervise a shell");
        ran.is_ok_and(|it| it.success()) && !seen.is_empty() && !seen.contains(&Use::Unknown)
    });
    *CAN
}

/// A filter holds for one thread and what it starts, so a thread is made for the purpose.
pub fn spawn(command: &mut Command, observer: Observer) -> io::Result<Child> {
    let (send, receive) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        if let Ok((listener, starter)) = receive.recv() {
            serve(&listener, starter, &observer);
        }
    })?;
    let start = move || {
        // SAFETY: the call takes nothing, and cannot fail.
        let own = unsafe { libc::syscall(libc::SYS_gettid) } as u32;
        send.send((listen()?, own)).map_err(io::Error::other)?;
        command.spawn()
    };
    let started = thread::scope(|scope| scope.spawn(start).join());
    started.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn listen() -> io::Result<OwnedFd> {
    let mut filter = filter();
    let program = libc::sock_fprog {
        len: filter.len() as u16,
        filter: filter.as_mut_ptr(),
    };
    let usual = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // From Linux 5.19 a signal need not interrupt a call that is being answered.
    for flags in [usual | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, usual] {
        // SAFETY: `program` and its filter outlive the call, whose result is a new file or negative.
        unsafe {
            libc::prctl(
                libc::PR_SET_NO_NEW_PRIVS,
                1_usize,
                0_usize,
                0_usize,
                0_usize,
            );
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            if let file @ 0.. = libc::syscall(libc::SYS_seccomp, mode, flags, &program) as i32 {
                // A kernel before 6.6 refuses this, and is only slower.
                libc::ioctl(file, libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP);
                return Ok(OwnedFd::from_raw_fd(file));
            }
        }
    }
    Err(io::Error::last_os_error())
}

fn filter() -> Vec<libc::sock_filter> {
    use std::mem::offset_of;
    let step = |code: u32, k: u32, jt: usize, jf: usize| libc::sock_filter {
        code: code as u16,
        jt: jt as u8,
        jf: jf as u8,
        k,
    };
    let load = |at: usize| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, at as u32, 0, 0);
    let skip = |k, equal, other| step(libc::BPF_JMP | libc::BPF_JEQ, k, equal, other);
    let give = |action| step(libc::BPF_RET, action, 0, 0);
    let [allow, ask] = [libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF].map(give);
    let mut filter = vec![
        load(offset_of!(libc::seccomp_data, arch)),
        skip(ARCHITECTURE, 1, 0),
        allow,
        load(offset_of!(libc::seccomp_data, nr)),
    ];
    for (number, flags) in LOOKS_WITH_FLAGS {
        let is_open = libc::AT_EMPTY_PATH as u32;
        filter.extend([
            skip(number as u32, 0, 4),
            load(offset_of!(libc::seccomp_data, args) + flags * size_of::<u64>()),
            step(libc::BPF_JMP | libc::BPF_JSET, is_open, 0, 1),
            allow,
            ask,
        ]);
    }
    let count = CALLS.len() + OLD_CALLS.len();
    let calls = CALLS.iter().chain(OLD_CALLS).enumerate();
    filter.extend(calls.map(|(index, &(number, _))| skip(number as u32, count - index, 0)));
    filter.extend([allow, ask]);
    filter
}

/// Until the last process under the filter has ended.
fn serve(listener: &OwnedFd, starter: u32, observer: &Observer) {
    loop {
        let mut polled = [PollFd::new(listener, PollFlags::IN)];
        if rustix::event::poll(&mut polled, None).is_err() {
            continue;
        } else if !polled[0].revents().contains(PollFlags::IN) {
            return;
        }
        let Some(asked) = receive(listener) else {
            continue;
        };
        let call = Call {
            thread: asked.pid,
            number: asked.data.nr.into(),
            arguments: asked.data.args,
        };
        // The thread that starts the process may hold a lock of the allocator.
        let accesses = (call.thread != starter).then(|| call.accesses());
        let mut answers = accesses.iter().flatten().map(|it| observer(it));
        let answer = answers.find(|it| *it != Answer::Allow);
        let sent = send(listener, asked.id, answer.unwrap_or(Answer::Allow));
        // A kernel before 5.5 cannot let a call go on. With no listener it fails, and does not hang.
        if sent.is_err_and(|error| error.kind() == io::ErrorKind::InvalidInput) {
            return;
        }
    }
}

/// `None` if the caller has been killed or interrupted meanwhile.
fn receive(listener: &OwnedFd) -> Option<libc::seccomp_notif> {
    // SAFETY: the struct holds only numbers, and is the one that this request fills.
    unsafe {
        let mut asked: libc::seccomp_notif = std::mem::zeroed();
        let request = libc::SECCOMP_IOCTL_NOTIF_RECV;
        (libc::ioctl(listener.as_raw_fd(), request, &mut asked) == 0).then_some(asked)
    }
}

fn send(listener: &OwnedFd, id: u64, answer: Answer) -> io::Result<()> {
    let (error, flags) = match answer {
        Answer::Text(text) if hand_over(listener, id, &text).is_ok() => return Ok(()),
        Answer::Allow | Answer::Text(_) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        Answer::NotFound => (-libc::ENOENT, 0),
        Answer::ReadOnly => (-libc::EROFS, 0),
        Answer::OtherDisk => (-libc::EXDEV, 0),
    };
    let reply = libc::seccomp_notif_resp {
        id,
        val: 0,
        error,
        flags,
    };
    // SAFETY: the struct is the one that this request reads.
    while unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &reply) } != 0
    {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(())
}

/// Ends a call with a new file as its result. A kernel before 5.14 cannot.
fn hand_over(listener: &OwnedFd, id: u64, text: &str) -> io::Result<()> {
    let file = File::from(rustix::fs::memfd_create("source", MemfdFlags::CLOEXEC)?);
    rustix::fs::fchmod(&file, Mode::from_raw_mode(0o644))?;
    file.write_all_at(text.as_bytes(), 0)?;
    let gift = libc::seccomp_notif_addfd {
        id,
        flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
        srcfd: file.as_raw_fd() as u32,
        newfd: 0,
        newfd_flags: 0,
    };
    // SAFETY: the struct is the one that this request reads.
    match unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &gift) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
