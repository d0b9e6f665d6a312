//! Decides what runs next, and when a result stands. It does no I/O.
//!
//! Each rule is an `async` function that asks for tasks and waits for their results. The compiler
//! turns it into a state machine, which the [`Scheduler`] steps whenever a task has finished.

mod advice;
mod baseline;
mod binaries;
mod build;
mod cached_baseline;
mod cell;
mod changes;
mod compilation;
mod constants;
mod event;
mod expansions;
mod fault_run;
mod forecast;
mod isolation;
mod judge;
mod judging;
mod limits;
mod listing;
mod lock;
mod macros;
mod notices;
mod optimise;
mod overflow;
mod prepare;
mod queue;
mod reach;
mod rebuild;
mod rebuilds;
mod replay;
mod runner;
mod scheduler;
mod seeds;
mod self_check;
mod shared_baseline;
mod sighting;
mod suite_test;
mod switch;
mod task;
#[cfg(test)]
mod tests;
mod workbench;

pub use baseline::StaleBaseline;
pub use build::*;
pub use cached_baseline::CachedBaseline;
pub use cell::*;
pub use compilation::{Compilation, Effect, Kind};
pub use event::{Cost, Event, Phase};
pub use judge::{Assignment, judge, record_baseline};
pub use limits::{Limits, Spent};
pub use lock::unpoisoned;
pub use queue::Capacity;
pub use replay::{Replayed, Rerun, replay};
pub use scheduler::{Port, Scheduler, Step};
pub use shared_baseline::SharedBaseline;
pub use task::{SuiteRecord, Task};
pub use workbench::{Built, Complaint, Workbench};
