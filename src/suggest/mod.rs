//! Finds tests that kill survivors, and proves them. It does no I/O, and asks the scheduler for builds and cells.

mod additions;
mod api;
mod assertion;
mod drafts;
mod grammar;
mod proof;
mod script;
mod search;

pub use script::Request;
