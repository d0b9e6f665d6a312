//! Evidence as people and other programs read it.

mod hunks;
pub mod markdown;
pub mod nextest;
mod phrases;
#[cfg(test)]
mod sample;
pub mod terminal;
mod test_names;
pub mod words;
