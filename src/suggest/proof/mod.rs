//! Turns what the search found into tests, and shows none that has not been proved.

mod candidate;
mod kills;
mod layout;
mod names;
mod plainly;

pub use kills::prove;
pub use layout::{Formatter, Piece};
pub use plainly::finish;
