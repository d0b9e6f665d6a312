//! What a supervised process asks of a path, and what it is told.

use std::path::PathBuf;
use std::sync::Arc;

pub struct Access {
    /// The thread that asks.
    pub thread: u32,
    /// Absolute, and else as the process spelt it. Empty if the use has no path or address.
    pub path: PathBuf,
    pub usage: Use,
    /// Where a rename leads.
    pub to: Option<PathBuf>,
    /// It opens the file only to read, so it can be given a text in its place.
    pub takes_a_text: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(dead_code, reason = "only Linux tells of any")]
pub enum Use {
    /// It asks what is there, and opens nothing.
    Look,
    /// It opens or runs a file, or lists a folder.
    Read,
    /// It makes something, and fails if anything is there.
    Create,
    /// It changes what the path leads to, or makes it.
    Write,
    /// It removes the entry, even if that is a symlink.
    Remove,
    /// It renames the entry, with all below it.
    Move,
    /// It takes a port of its own choice.
    Port,
    /// It listens at an address: a socket's file, or the number of a port.
    Listen,
    /// It connects to such an address on this machine.
    Connect,
    /// It deals with the world in another way: through the network, an alarm, or a lock that has no path.
    Reach,
    /// It does something that cannot be followed.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Allow,
    /// It gets a file that holds this.
    Text(String),
    NotFound,
    ReadOnly,
    /// As for a rename from one disk to another.
    OtherDisk,
}

/// The process waits while this decides.
pub type Observer = Arc<dyn Fn(&Access) -> Answer + Send + Sync>;
