//! Looks for cases that a survivor changes, by running many with the fault off and on.

mod drivers;
mod explorer;
mod rounds;
mod shrinking;

pub use drivers::{Drivers, LIMITS, build};
pub use rounds::{Effort, Found, Results, Search};
