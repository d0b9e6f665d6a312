//! For systems on which a process cannot be supervised.

use super::access::Observer;
use std::process::{Child, Command};

#[cfg(target_os = "linux")]
pub fn can_supervise() -> bool {
    false
}

pub fn spawn(command: &mut Command, _: Observer) -> std::io::Result<Child> {
    command.spawn()
}
