//! A family of tests as a grammar. One *driver* is compiled from it, and can then run any of its *cases*.

mod case;
mod driver;
mod shape;
mod shrink;
mod trace;
mod value;
mod vary;

pub use case::{Case, Moment};
pub use driver::{Driver, SUPPORT};
pub use shape::{Kind, Leaf, Listing, Look, Shape};
pub use trace::{Ending, Trace, View};
pub use value::{Sort, Value, in_thousands};
pub use vary::{Dictionary, Varier};
