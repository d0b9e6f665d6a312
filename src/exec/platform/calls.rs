//! Linux's system calls that name a path or reach beyond the process, and how to read them from the caller.

use super::access::{Access, Use};
use super::sockets;
use libc::c_long;
use rustix::net::{SocketAddrAny, SocketAddrUnix};
use std::ffi::OsString;
use std::io;
use std::net::SocketAddr;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

/// Where a call has a path: the argument with the folder that it starts from, and its own.
type Place = (Option<usize>, usize);

const FIRST: Place = (None, 0);
const SECOND: Place = (None, 1);
const AT: Place = (Some(0), 1);
const SECOND_AT: Place = (Some(2), 3);
/// `libc` does not have this number for every processor, and it is the same on all.
const FCHMODAT2: c_long = 452;
/// No page is smaller, so a read that ends at such a bound needs only one page to exist.
const PAGE: u64 = 4096;

#[derive(Clone, Copy)]
pub enum Meaning {
    Plain(Place, Use),
    /// The next argument has the flags.
    Open(Place),
    /// The next argument points to the flags.
    OpenHow,
    Rename(Place, Place),
    Bind,
    Listen,
    Connect,
    Pathless(Use),
}

use Meaning::*;

/// A call may have several rows. The source of a hard link could be read and written through it.
pub const CALLS: &[(c_long, Meaning)] = &[
    (libc::SYS_openat, Open(AT)),
    (libc::SYS_openat2, OpenHow),
    (libc::SYS_execve, Plain(FIRST, Use::Read)),
    (libc::SYS_execveat, Plain(AT, Use::Read)),
    (libc::SYS_statx, Plain(AT, Use::Look)),
    (libc::SYS_newfstatat, Plain(AT, Use::Look)),
    (libc::SYS_faccessat, Plain(AT, Use::Look)),
    (libc::SYS_faccessat2, Plain(AT, Use::Look)),
    (libc::SYS_readlinkat, Plain(AT, Use::Look)),
    (libc::SYS_chdir, Plain(FIRST, Use::Look)),
    (libc::SYS_mkdirat, Plain(AT, Use::Create)),
    (libc::SYS_mknodat, Plain(AT, Use::Create)),
    (libc::SYS_symlinkat, Plain((Some(1), 2), Use::Create)),
    (libc::SYS_linkat, Plain(AT, Use::Read)),
    (libc::SYS_linkat, Plain(AT, Use::Write)),
    (libc::SYS_linkat, Plain(SECOND_AT, Use::Create)),
    (libc::SYS_unlinkat, Plain(AT, Use::Remove)),
    (libc::SYS_renameat, Rename(AT, SECOND_AT)),
    (libc::SYS_renameat2, Rename(AT, SECOND_AT)),
    (libc::SYS_truncate, Plain(FIRST, Use::Write)),
    (libc::SYS_fchmodat, Plain(AT, Use::Write)),
    (FCHMODAT2, Plain(AT, Use::Write)),
    (libc::SYS_fchownat, Plain(AT, Use::Write)),
    (libc::SYS_utimensat, Plain(AT, Use::Write)),
    (libc::SYS_setxattr, Plain(FIRST, Use::Write)),
    (libc::SYS_removexattr, Plain(FIRST, Use::Write)),
    (libc::SYS_bind, Bind),
    (libc::SYS_listen, Listen),
    (libc::SYS_connect, Connect),
    (libc::SYS_flock, Pathless(Use::Reach)),
    (libc::SYS_semget, Pathless(Use::Reach)),
    (libc::SYS_shmget, Pathless(Use::Reach)),
    (libc::SYS_msgget, Pathless(Use::Reach)),
    (libc::SYS_mq_open, Pathless(Use::Reach)),
    (libc::SYS_setitimer, Pathless(Use::Reach)),
    (libc::SYS_timer_create, Pathless(Use::Reach)),
    (libc::SYS_io_uring_setup, Pathless(Use::Unknown)),
];

/// These have their flags in this argument. With `AT_EMPTY_PATH` they ask about a file that is open already.
pub const LOOKS_WITH_FLAGS: [(c_long, usize); 2] =
    [(libc::SYS_statx, 2), (libc::SYS_newfstatat, 3)];

/// Later processors have only the calls that start from a folder.
pub const OLD_CALLS: &[(c_long, Meaning)] = cfg_select! {
    target_arch = "x86_64" => &[
        (libc::SYS_open, Open(FIRST)),
        (libc::SYS_creat, Plain(FIRST, Use::Write)),
        (libc::SYS_stat, Plain(FIRST, Use::Look)),
        (libc::SYS_lstat, Plain(FIRST, Use::Look)),
        (libc::SYS_access, Plain(FIRST, Use::Look)),
        (libc::SYS_readlink, Plain(FIRST, Use::Look)),
        (libc::SYS_mkdir, Plain(FIRST, Use::Create)),
        (libc::SYS_mknod, Plain(FIRST, Use::Create)),
        (libc::SYS_symlink, Plain(SECOND, Use::Create)),
        (libc::SYS_link, Plain(FIRST, Use::Read)),
        (libc::SYS_link, Plain(FIRST, Use::Write)),
        (libc::SYS_link, Plain(SECOND, Use::Create)),
        (libc::SYS_unlink, Plain(FIRST, Use::Remove)),
        (libc::SYS_rmdir, Plain(FIRST, Use::Remove)),
        (libc::SYS_rename, Rename(FIRST, SECOND)),
        (libc::SYS_chmod, Plain(FIRST, Use::Write)),
        (libc::SYS_chown, Plain(FIRST, Use::Write)),
        (libc::SYS_lchown, Plain(FIRST, Use::Write)),
        (libc::SYS_utime, Plain(FIRST, Use::Write)),
        (libc::SYS_utimes, Plain(FIRST, Use::Write)),
        (libc::SYS_alarm, Pathless(Use::Reach)),
    ],
    _ => &[],
};

/// A call that waits for its answer.
pub struct Call {
    pub thread: u32,
    pub number: c_long,
    pub arguments: [u64; 6],
}

impl Call {
    pub fn accesses(&self) -> Vec<Access> {
        let rows = CALLS.iter().chain(OLD_CALLS);
        let own = rows.filter(|(number, _)| *number == self.number);
        let of_row = |&(_, meaning): &(c_long, Meaning)| match self.uses(meaning) {
            Ok(uses) => uses,
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                vec![self.access(PathBuf::new(), Use::Unknown)]
            }
            // The caller is gone, or the kernel will refuse its arguments too.
            Err(_) => Vec::new(),
        };
        own.flat_map(of_row).collect()
    }

    fn access(&self, path: PathBuf, usage: Use) -> Access {
        Access {
            thread: self.thread,
            path,
            usage,
            to: None,
            takes_a_text: false,
        }
    }

    fn path(&self, (folder, path): Place) -> io::Result<PathBuf> {
        self.absolute(folder, self.string(self.arguments[path])?)
    }

    fn uses(&self, meaning: Meaning) -> io::Result<Vec<Access>> {
        Ok(match meaning {
            Plain(place, usage) => vec![self.access(self.path(place)?, usage)],
            Open(place) => self.opens(place, self.arguments[place.1 + 1])?,
            OpenHow => {
                let mut flags = [0; 8];
                self.read(self.arguments[2], &mut flags)?;
                self.opens(AT, u64::from_ne_bytes(flags))?
            }
            Rename(from, to) => {
                let (from, to) = (
                    self.access(self.path(from)?, Use::Move),
                    Some(self.path(to)?),
                );
                vec![Access { to, ..from }]
            }
            Bind => self.bound()?,
            Listen => Vec::from_iter(self.listens()),
            Connect => {
                let unknown = |_| Some(self.access(PathBuf::new(), Use::Reach));
                Vec::from_iter(self.connects().unwrap_or_else(unknown))
            }
            Pathless(usage) => vec![self.access(PathBuf::new(), usage)],
        })
    }

    fn opens(&self, place: Place, flags: u64) -> io::Result<Vec<Access>> {
        let (path, uses) = (self.path(place)?, uses_of_open(flags));
        let access = |&usage: &Use| Access {
            takes_a_text: uses == [Use::Read] && flags as i32 & libc::O_DIRECTORY == 0,
            ..self.access(path.clone(), usage)
        };
        Ok(uses.iter().map(access).collect())
    }

    fn bound(&self) -> io::Result<Vec<Access>> {
        let mut address = [0; size_of::<libc::sockaddr_un>()];
        let length = address.len().min(self.arguments[2] as usize);
        self.read(self.arguments[1], &mut address[..length])?;
        let family = u16::from_ne_bytes([address[0], address[1]]);
        let name = address[2..].iter().copied().take_while(|&byte| byte != 0);
        Ok(match family.into() {
            libc::AF_UNIX if address[2] != 0 => {
                vec![self.access(self.absolute(None, name.collect())?, Use::Create)]
            }
            // An abstract socket has a name, and no file.
            libc::AF_UNIX | libc::AF_INET | libc::AF_INET6 if address[2..4] != [0, 0] => {
                vec![self.access(PathBuf::new(), Use::Port)]
            }
            _ => Vec::new(),
        })
    }

    fn listens(&self) -> Option<Access> {
        let socket = sockets::borrow(self.thread, self.arguments[0] as i32).ok()?;
        let address = self.local_address(rustix::net::getsockname(socket).ok()?)?;
        Some(self.access(address, Use::Listen))
    }

    /// The C library connects in ways that lead nowhere, to look up a name.
    fn connects(&self) -> io::Result<Option<Access>> {
        if !sockets::is_stream(&sockets::borrow(self.thread, self.arguments[0] as i32)?) {
            return Ok(None);
        }
        let mut bytes = [0; size_of::<libc::sockaddr_storage>()];
        let length =
            (self.arguments[2] as usize).clamp(size_of::<libc::sa_family_t>(), bytes.len());
        self.read(self.arguments[1], &mut bytes[..length])?;
        // SAFETY: `bytes` has that length, which is enough for a family and not too much for any address.
        let address = unsafe { SocketAddrAny::read(bytes.as_ptr().cast(), length as u32) };
        Ok(match self.local_address(address) {
            Some(path) if path.is_absolute() && !path.exists() => None,
            Some(address) => Some(self.access(address, Use::Connect)),
            None => Some(self.access(PathBuf::new(), Use::Reach)),
        })
    }

    fn local_address(&self, address: SocketAddrAny) -> Option<PathBuf> {
        if let Ok(address) = SocketAddr::try_from(address.clone()) {
            let is_local = address.ip().is_loopback() || address.ip().is_unspecified();
            return is_local.then(|| address.port().to_string().into());
        }
        let address = SocketAddrUnix::try_from(address).ok()?;
        self.absolute(None, address.path_bytes()?.to_vec()).ok()
    }

    fn absolute(&self, folder: Option<usize>, path: Vec<u8>) -> io::Result<PathBuf> {
        let path = PathBuf::from(OsString::from_vec(path));
        let start = match folder.map(|argument| self.arguments[argument] as i32) {
            // The call is about a file that is open already.
            _ if path.as_os_str().is_empty() => return Err(io::ErrorKind::NotFound.into()),
            _ if path.is_absolute() => return Ok(path),
            None | Some(libc::AT_FDCWD) => format!("/proc/{}/cwd", self.thread),
            Some(file) => format!("/proc/{}/fd/{file}", self.thread),
        };
        Ok(std::fs::read_link(start)?.join(path))
    }

    fn string(&self, address: u64) -> io::Result<Vec<u8>> {
        const CHUNK: u64 = 256;
        let mut text = Vec::new();
        while text.len() < libc::PATH_MAX as usize {
            let (start, at) = (text.len(), address.wrapping_add(text.len() as u64));
            text.resize(start + CHUNK.min(PAGE - at % PAGE) as usize, 0);
            self.read(at, &mut text[start..])?;
            if let Some(end) = text[start..].iter().position(|&byte| byte == 0) {
                text.truncate(start + end);
                break;
            }
        }
        Ok(text)
    }

    fn read(&self, address: u64, into: &mut [u8]) -> io::Result<()> {
        let iov_len = into.len();
        let part = |iov_base| libc::iovec { iov_base, iov_len };
        let (own, theirs) = (part(into.as_mut_ptr().cast()), part(address as *mut _));
        // SAFETY: `own` is exactly `into`, and the kernel checks the other process's address.
        match unsafe { libc::process_vm_readv(self.thread as i32, &own, 1, &theirs, 1, 0) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }
}

fn uses_of_open(flags: u64) -> Vec<Use> {
    let flags = flags as i32;
    let has = |bits: i32| flags & bits == bits;
    if has(libc::O_PATH) || has(libc::O_TMPFILE) {
        vec![Use::Look]
    } else if has(libc::O_CREAT | libc::O_EXCL) {
        vec![Use::Create]
    } else if flags & (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) == 0 {
        vec![Use::Read]
    } else if has(libc::O_TRUNC) {
        vec![Use::Write]
    } else {
        vec![Use::Read, Use::Write]
    }
}
