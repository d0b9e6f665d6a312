//! The evidence document, which is meant for git.

pub mod escape;
