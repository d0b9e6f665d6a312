//! The work that the scheduler hands out. Each task holds the channel for its own result.

use super::build::{Build, BuildRequest, Rejection};
use super::cached_baseline::CachedBaseline;
use super::cell::{CellRequest, Dir, Listed, Observation, Program};
use super::compilation::Compilation;
use crate::instrument::Withdrawals;
use crate::model::{Known, Suite};
use crate::runtime::layout::Candidate;
use camino::Utf8PathBuf;
use futures_channel::oneshot::Sender;
use std::sync::Arc;

pub enum Task {
    Build(BuildRequest, Sender<Result<Build, Rejection>>),
    /// Compiles the doctests of a build that has passed. `None` if that had to be stopped.
    Doctests(BuildRequest, Sender<Option<Vec<Listed>>>),
    List(Dir, Arc<Program>, Sender<Vec<Listed>>),
    Cell(CellRequest, Sender<Observation>),
    /// Readies at most so many spare build folders, and tells how many there are.
    OpenSpares(usize, Sender<usize>),
    /// Leaves orders for proc macros, with the count of slots, and tells where. `None` if they cannot be watched.
    WatchMacros(u32, Vec<Candidate>, Sender<Option<Utf8PathBuf>>),
    /// Gives what they have reported since it was last asked.
    TakeCompilations {
        is_last: bool,
        reply: Sender<Vec<Compilation>>,
    },
    /// Tells what is known of each fault, now that the tests are.
    RecordSuite(Box<SuiteRecord>, Sender<Vec<Known>>),
}

/// What the next run may start from.
pub struct SuiteRecord {
    pub suite: Suite,
    pub withdrawals: Withdrawals,
    pub baseline: Option<CachedBaseline>,
}
