//! Process groups, links and permissions on Unix.

use rustix::process::{Pid, Resource, Rlimit, Signal};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

pub const TEMP_VARIABLES: &[&str] = &["TMPDIR"];

/// Makes the command lead a group that [`kill_group`] can end whole.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

pub fn own_group() -> u32 {
    Pid::as_raw(Some(rustix::process::getpgrp())) as u32
}

pub fn kill_group(leader: u32) {
    if let Some(group) = Pid::from_raw(leader as i32) {
        // The group may have ended already.
        let _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
}

/// Crashes are routine in cells, and a core file for each would fill the disk.
pub fn forbid_core_files() {
    let maximum = rustix::process::getrlimit(Resource::Core).maximum;
    let _ = rustix::process::setrlimit(
        Resource::Core,
        Rlimit {
            current: Some(0),
            maximum,
        },
    );
}

/// Runs a command in this process's stead.
pub fn hand_over(command: &mut Command) -> io::Result<ExitStatus> {
    Err(command.exec())
}

pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    fs_err::os::unix::fs::symlink(target, link)
}

/// Gives this program another name.
pub fn alias(program: &Path, name: &Path) -> io::Result<()> {
    link(program, name)
}

pub fn is_program(path: &Path) -> bool {
    (path.metadata()).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

pub fn set_modified(path: &Path, time: std::time::SystemTime) -> io::Result<()> {
    fs_err::File::open(path)?.file().set_modified(time)
}

/// The room that is left on a folder's disk, if the file system tells.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok()?;
    let is_root = rustix::process::geteuid().is_root();
    let free = if is_root { disk.f_bfree } else { disk.f_bavail };
    (disk.f_blocks > 0).then(|| free.saturating_mul(disk.f_frsize))
}

/// Lets the owner add and remove files, in a folder and all below it.
pub fn open_up(path: &Path) -> io::Result<()> {
    let found = fs_err::symlink_metadata(path)?;
    // A file keeps its own, since it may be a hard link to one of the user's.
    if !found.is_dir() {
        return Ok(());
    }
    let mode = found.permissions().mode();
    if mode & 0o700 != 0o700 {
        fs_err::set_permissions(path, PermissionsExt::from_mode(mode | 0o700))?;
    }
    for entry in fs_err::read_dir(path)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            open_up(&entry.path())?;
        }
    }
    Ok(())
}
