//! The plain types that every stage shares.

mod bits;
mod branch;
mod check;
mod compile_error;
pub mod config;
mod error;
mod fault;
mod input;
mod judgement;
mod known;
mod options;
mod path;
mod rule;
mod sighting;
mod source;
mod syntax;
mod test;
mod text;

pub use bits::*;
pub use branch::*;
pub use check::*;
pub use compile_error::*;
pub use error::*;
pub use fault::*;
pub use input::*;
pub use judgement::*;
pub use known::*;
pub use options::*;
pub use path::*;
pub use rule::*;
pub use sighting::*;
pub use source::*;
pub use syntax::*;
pub use test::*;
pub use text::*;
