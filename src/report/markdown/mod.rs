//! The evidence document, which is meant for git.

mod book;
mod document;
pub mod escape;
mod faults;
mod generated;
mod overview;
mod parts;
mod suite;
#[cfg(test)]
mod tests;

pub use book::may_name_a_page;
pub use document::pages;
pub use parts::row;
