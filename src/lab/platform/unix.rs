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

/// Lets the owner change a file, or everything in a folder.
pub fn open_up(path: &Path) -> io::Result<()> {
    let found = fs_err::symlink_metadata(path)?;
    if found.is_symlink() {
        return Ok(());
    }
    let owner = if found.is_dir() { 0o700 } else { 0o600 };
    fs_err::set_permissions(
        path,
        PermissionsExt::from_mode(found.permissions().mode() | owner),
    )?;
    if found.is_dir() {
        fs_err::read_dir(path)?.try_for_each(|entry| open_up(&entry?.path()))?;
    }
    Ok(())
}
