//! Drives the real program on throwaway projects.

mod support;

mod after_an_edit;
#[cfg(unix)]
mod as_cargo_would;
mod assertions;
mod awkward;
mod blind_spots;
#[cfg(target_os = "linux")]
mod blocked;
mod builds;
mod choosing_tests;
mod dependencies;
mod diffs;
mod docs_in_macros;
mod first_run;
mod from_cargo_mutants;
mod generated_programs;
mod ids;
#[cfg(target_os = "linux")]
mod inputs;
#[cfg(target_os = "linux")]
mod isolation;
mod log;
mod manual;
#[cfg(target_os = "linux")]
mod mishaps;
#[cfg(unix)]
mod nextest;
mod own_files;
mod patience;
#[cfg(target_os = "linux")]
mod proc_macros;
mod programs;
mod replay;
mod reruns;
mod self_check;
mod setup;
mod shards;
mod sightings;
mod specs;
#[cfg(target_os = "linux")]
mod suggest;
#[cfg(target_os = "linux")]
mod supervisor;
#[cfg(unix)]
mod surroundings;
mod switch_lies;
mod test_crates;
mod threads;
mod undecided;
