//! What a process is doing at one moment.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Activity {
    pub cpu: std::time::Duration,
    pub running: bool,
    /// Every thread waits, with no time limit, on a lock that only this process can release.
    pub deadlocked: bool,
    /// Every thread waits, with no time limit, and only a signal or the other end of a socket can wake one.
    pub is_blocked: bool,
}
