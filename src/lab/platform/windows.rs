//! Process trees, links and permissions on Windows.

use std::io;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

pub const TEMP_VARIABLES: &[&str] = &["TMP", "TEMP"];

pub fn in_own_group(command: &mut Command) -> &mut Command {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP)
}

pub fn kill_group(leader: u32) {
    let mut command = Command::new("taskkill");
    command.args(["/F", "/T", "/PID", &leader.to_string()]);
    // The tree may have ended already.
    let _ = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
}

/// Windows writes no core files unless it is set up to.
pub fn forbid_core_files() {}

pub fn hand_over(command: &mut Command) -> io::Result<ExitStatus> {
    command.status()
}

pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    if target.is_dir() {
        fs_err::os::windows::fs::symlink_dir(target, link)
    } else {
        fs_err::copy(target, link).map(drop)
    }
}

pub fn alias(program: &Path, name: &Path) -> io::Result<()> {
    fs_err::hard_link(program, name).or_else(|_| fs_err::copy(program, name).map(drop))
}

pub fn open_up(path: &Path) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(path) {
        let entry = entry?;
        let mut permissions = fs_err::symlink_metadata(entry.path())?.permissions();
        #[expect(
            clippy::permissions_set_readonly_false,
            reason = "the lint is about Unix"
        )]
        permissions.set_readonly(false);
        fs_err::set_permissions(entry.path(), permissions)?;
    }
    Ok(())
}
