//! What stands in for Linux's facilities elsewhere: each says "cannot tell", and callers cope.

use super::Activity;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

pub fn activity(_process: u32) -> Option<Activity> {
    None
}

pub fn can_supervise() -> bool {
    false
}

pub fn can_separate_networks() -> bool {
    false
}

pub fn in_own_network(_command: &mut Command) {}

pub fn limit_memory(_process: u32, _bytes: u64) {}

pub fn hogs_memory(_leader: u32) -> bool {
    false
}

pub fn kill_marked(_variable: &str, _spared: u32) -> bool {
    false
}

/// The signal of a closed terminal. `nohup` leads the output away from that.
pub fn hangup() -> Option<i32> {
    const SIGHUP: i32 = 1;
    (cfg!(unix) && io::IsTerminal::is_terminal(&io::stderr())).then_some(SIGHUP)
}

pub fn scratch_file(folder: &Path) -> io::Result<File> {
    // Windows cannot shorten a file that is open for appending; there all writers share one position.
    tempfile::Builder::new()
        .append(cfg!(unix))
        .tempfile_in(folder)
        .map(|file| file.into_file())
}

pub fn wait_for(child: &mut Child, patience: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < patience && child.try_wait()?.is_none() {
        std::thread::sleep(Duration::from_micros(500));
    }
    child.try_wait()
}
