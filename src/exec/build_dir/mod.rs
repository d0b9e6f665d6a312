//! The folders in which the project is built. Each has a copy of it, and a target folder of its own.

pub mod caches;
mod cargo;
mod dependencies;
mod diagnostic;
mod dir;
mod dirs;
mod nested;
pub mod nextest;
mod programs;
mod pruning;
mod regenerated;
mod shown;
mod test_crates;
mod units;

pub use diagnostic::source_named;
pub use dir::BuildDir;
pub use dirs::BuildDirs;
pub use test_crates::TestCrateSources;
