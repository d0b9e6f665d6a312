//! From cells to the journal and the matrix.

mod accepted;
mod document;
mod findings;
mod fingerprint;
mod inputs;
mod journal;
mod matrix;
mod results;
mod rules;
#[cfg(test)]
pub mod sample;

pub use accepted::*;
pub use document::*;
pub use findings::*;
pub use fingerprint::Fingerprint;
pub use inputs::{BASELINE_FILE, Inputs};
pub use journal::{Journal, Outline, Reuse};
pub use matrix::{Matrix, entries_without_patches, unjudged_entries};
pub use results::Results;
pub use rules::*;

mod merge;
mod shard;

pub use merge::{Part, merge_shards, merge_union};
pub use shard::{Shard, ShardPlan};

mod bundle;

pub use bundle::{Bundle, Expected};
