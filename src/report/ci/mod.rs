//! Reports that CI systems and other tools read.
//!
//! `workspace` is the workspace's path below the repository's root, with `/`; empty at the root.

mod alert;
mod github;
mod gitlab;
mod junit;
mod limit;
mod mutant;
mod mutants_out;
#[cfg(test)]
mod sample;
mod sarif;
mod stryker;

pub use github::{github_annotations, github_summary};
pub use gitlab::gitlab;
pub use junit::junit;
pub use mutant::{Mutant, diff_of};
pub use mutants_out::{LISTS, MUTANTS, OUTCOMES, mutants_out};
pub use sarif::sarif;
pub use stryker::stryker;
