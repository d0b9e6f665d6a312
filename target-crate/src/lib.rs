//! An incremental table backend.
