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

pub fn own_group() -> u32 {
    std::process::id()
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

/// Symlinks need a privilege, which junctions and copies do not.
pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    use fs_err::os::windows::fs::{symlink_dir, symlink_file};
    if !target.is_dir() {
        return symlink_file(target, link).or_else(|_| fs_err::copy(target, link).map(drop));
    }
    symlink_dir(target, link).or_else(|error| {
        let mut command = Command::new("cmd");
        command.args(["/C", "mklink", "/J"]).args([link, target]);
        command
            .output()?
            .status
            .success()
            .then_some(())
            .ok_or(error)
    })
}

pub fn is_program(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "exe")
}

pub fn set_modified(path: &Path, time: std::time::SystemTime) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
    let mut options = std::fs::OpenOptions::new();
    options
        .access_mode(FILE_WRITE_ATTRIBUTES)
        .open(path)?
        .set_modified(time)
}

pub fn free_bytes(_folder: &Path) -> Option<u64> {
    None
}

pub fn alias(program: &Path, name: &Path) -> io::Result<()> {
    fs_err::hard_link(program, name).or_else(|_| fs_err::copy(program, name).map(drop))
}

pub fn open_up(path: &Path) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(path) {
        let entry = entry?;
        if entry.file_type().is_symlink() {
            continue;
        }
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
