//! Decides where each fault is compiled in, and writes the guarded sources. It does no I/O.

pub mod blame;
mod constants;
mod flatten;
mod foresight;
mod guards;
mod hazards;
mod operator;
mod placement;
mod plan;
mod probes;
mod shadows;
mod slots;
mod splice;
mod survey;
mod withdrawals;

pub use placement::{Placement, Shape};
pub use plan::Plan;
pub use probes::{Probes, Unit};
pub use splice::{Insert, Owner, Sources, Splices};
pub use survey::Survey;
