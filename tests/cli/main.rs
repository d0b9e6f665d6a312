//! Drives the real program on throwaway projects.

mod support;

mod assertions;
mod awkward;
mod first_run;
#[cfg(target_os = "linux")]
mod isolation;
#[cfg(target_os = "linux")]
mod mishaps;
mod from_cargo_mutants;
mod manual;
mod setup;
mod diffs;
mod first_run;
mod replay;
mod shards;
mod specs;
#[cfg(unix)]
mod surroundings;
mod generated_programs;
mod shards;
mod specs;
mod switch_lies;
