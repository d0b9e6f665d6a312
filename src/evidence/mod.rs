//! From cells to the journal and the matrix.

mod accepted;
mod branches;
mod bundle;
mod data_files;
mod document;
mod findings;
mod fingerprint;
mod journal;
mod matrix;
mod merge;
mod rules;
#[cfg(test)]
pub mod sample;
mod shard;
mod store;
mod suggestions;

pub use accepted::*;
pub use branches::*;
pub use bundle::{Bundle, Expected};
pub use data_files::BASELINE_FILE;
pub use document::*;
pub use findings::*;
pub use fingerprint::Fingerprint;
pub use journal::folder::Cache;
pub use journal::inputs::InputState;
pub use journal::snapshot::Snapshot;
pub use matrix::{Matrix, entries_without_patches, unjudged_entries};
pub use merge::{Part, merge_shards, merge_union};
pub use rules::*;
pub use shard::{Shard, ShardPlan};
pub use store::{Reuse, Store};
pub use suggestions::*;
