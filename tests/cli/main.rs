//! Drives the real program on throwaway projects.

mod support;

mod first_run;
mod shards;
