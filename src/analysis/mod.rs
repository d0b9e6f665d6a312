//! What the matrix says about assertions, rules, tests and the gate. No I/O.

mod gate;
mod tally;

pub use gate::*;
pub use tally::Tally;
