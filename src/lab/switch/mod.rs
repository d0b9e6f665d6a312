//! The switch engine: all faults compiled in once, each behind a run-time check.

mod optimise;
mod prepare;
mod run;

pub use crate::instrument::{Insert, Owner, Placement, Plan, Probes, Sources, Splices, Survey};
pub use prepare::{Prepared, prepare};
pub use run::{Reach, judge};
