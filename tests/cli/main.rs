//! Drives the real program on throwaway projects.

mod support;

mod assertions;
mod first_run;
mod shards;
mod specs;
