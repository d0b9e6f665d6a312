//! What the matrix says about assertions, rules, tests and the gate. No I/O.

mod gate;

pub use gate::*;
