//! Results that outlast a run: each is written as it arrives, and kept while nothing that it ran changes.

pub mod carry;
pub mod file;
pub mod folder;
pub mod inputs;
pub mod record;
pub mod reuse;
pub mod snapshot;
#[cfg(test)]
mod tests;
