//! Mutation testing that records every test, and every assertion, that kills each fault.
//!
//! The product is the `cargo touchstone` command; this library holds only its entry point.

mod analysis;
mod change;
mod cli;
mod evidence;
mod exec;
mod faults;
#[cfg(test)]
mod fuzz;
mod instrument;
mod model;
mod project;
mod report;
mod run;
mod runtime;
mod schedule;
mod suggest;
mod syntax;

/// Runs the command that the process's arguments name, and gives its exit code.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
