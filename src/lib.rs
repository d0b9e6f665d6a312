//! Mutation testing that records every test, and every assertion, that kills each fault.
//!
//! The product is the `cargo touchstone` command; this library holds only its entry point.
#![allow(dead_code, unused_imports)]

mod analysis;
mod cli;
mod evidence;
mod faults;
mod lab;
mod model;
mod project;
mod report;
