//! The switch engine: all faults compiled in once, each behind a run-time check.

mod blame;
mod constants;
mod flatten;
mod foresight;
mod guards;
mod hazards;
mod inference;
mod operator;
mod optimise;
mod outline;
mod placement;
mod plan;
mod prepare;
mod probes;
mod returns;
mod run;
mod shadows;
mod slots;
mod splice;
mod survey;
mod withdrawals;

pub use placement::Placement;
pub use plan::Plan;
pub use prepare::{Prepared, prepare};
pub use probes::Probes;
pub use run::{Reach, judge};
pub use splice::{Insert, Splices};
pub use splice::{Owner, Sources};
pub use survey::Survey;
