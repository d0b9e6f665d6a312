//! Evidence as people and other programs read it.

pub mod markdown;
pub mod words;
