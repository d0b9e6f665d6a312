//! Decides where each fault is compiled in, and writes the guarded sources. It does no I/O.

pub mod blame;
mod branches;
mod built_in;
mod choice;
mod constants;
mod flatten;
#[cfg(test)]
mod fuzz;
mod guards;
mod hazards;
mod instrumentation;
mod keys;
mod late;
mod macro_inputs;
mod macros;
mod operator;
mod overflows;
mod placement;
mod previews;
mod probes;
mod slots;
mod splice;
mod survey;
mod trial;
mod withdrawals;
mod write;

pub use constants::ACCESSORS;
pub use instrumentation::Instrumentation;
pub use keys::SlotKeys;
pub use overflows::{OVERFLOW_LINT, overflows};
pub use placement::Placement;
pub use probes::{Probed, Probes};
pub use splice::Sources;
pub use survey::Survey;
pub use withdrawals::Withdrawals;
