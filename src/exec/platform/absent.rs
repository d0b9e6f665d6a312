//! What only Linux has. None of it can be made, and callers cope.

use std::convert::Infallible;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

pub struct Watcher(Infallible);

impl Watcher {
    pub fn new(_earlier: Option<Watcher>, _folders: &[PathBuf]) -> Option<Watcher> {
        None
    }

    pub fn saw_a_change(&self) -> bool {
        match self.0 {}
    }
}

pub struct ForkServer(Infallible);

impl ForkServer {
    pub fn start(
        _command: Command,
        _spawn: impl FnOnce(&mut Command) -> io::Result<Child>,
    ) -> io::Result<Option<ForkServer>> {
        Ok(None)
    }

    pub fn fork(&mut self, _selector: &str) -> io::Result<()> {
        match self.0 {}
    }

    pub fn wait(&mut self, _patience: Duration) -> io::Result<Option<ExitStatus>> {
        match self.0 {}
    }
}
