//! Carries out tasks: builds copies of the project, and runs cells. It decides nothing, and never retries a cell.

mod build_dir;
mod environment;
mod executor;
mod expansions;
mod failure;
mod folder;
mod harness;
mod inputs;
mod interrupts;
mod lab;
mod linked;
mod platform;
mod process;
mod runtime;
mod rustc_shim;
mod servers;
mod shared_memory;
mod shim;
mod supervisor;
mod test_arguments;
mod tree;
mod worker;

pub use build_dir::BuildDirs;
pub use executor::Executor;
pub use folder::refuse_symlinks;
pub use interrupts::{check_interrupt, exit_on_interrupt, with_interrupts_held};
pub use lab::Lab;
pub use shim::run_if_shim;
