//! All that differs between operating systems. Linux has the fast paths; elsewhere every cell is
//! a new process, watched by the clock.

mod access;
mod activity;
mod portable;

pub use access::{Access, Answer, Observer, Use};
pub use activity::Activity;

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod calls;
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "no_seccomp.rs"
)]
mod seccomp;

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod network;
#[cfg(target_os = "linux")]
mod sockets;
#[cfg(target_os = "linux")]
mod waits;
#[cfg(target_os = "linux")]
pub use linux::{ForkServer, Watcher};

#[cfg(not(target_os = "linux"))]
mod absent;
#[cfg(not(target_os = "linux"))]
pub use absent::{ForkServer, Watcher};

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

/// Where it can, it has `observer` answer each use of a path by the process and its descendants.
pub fn spawn(command: &mut Command, observer: Option<Observer>) -> io::Result<Child> {
    match observer.filter(|_| can_supervise()) {
        Some(observer) => seccomp::spawn(command, observer),
        None => command.spawn(),
    }
}

/// Each function is Linux's own unless that is turned down, and else the portable one.
macro_rules! by_platform {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)?;)*) => {$(
        pub fn $name($($argument: $kind),*) $(-> $result)? {
            #[cfg(target_os = "linux")]
            if linux::is_wanted() {
                return linux::$name($($argument),*);
            }
            portable::$name($($argument),*)
        }
    )*};
}

by_platform! {
    fn activity(process: u32) -> Option<Activity>;
    fn hangup() -> Option<i32>;
    fn hogs_memory(leader: u32) -> bool;
    fn in_own_network(command: &mut Command);
    fn can_separate_networks() -> bool;
    fn kill_marked(variable: &str, spared: u32) -> bool;
    fn limit_memory(process: u32, bytes: u64);
    fn scratch_file(folder: &Path) -> io::Result<File>;
    fn can_supervise() -> bool;
    fn wait_for(child: &mut Child, patience: Duration) -> io::Result<Option<ExitStatus>>;
}
