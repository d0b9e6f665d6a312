//! All that differs between operating systems. Linux has the fast paths; elsewhere every cell is
//! a new process, watched by the clock.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
pub use linux::*;

#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(not(target_os = "linux"))]
pub use portable::*;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

use std::time::Duration;

/// What a process is doing at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Activity {
    pub cpu: Duration,
    pub running: bool,
    /// Every thread waits, with no time limit, on a lock that only this process can release.
    pub deadlocked: bool,
}
