//! Joins the scheduler to the lab and the store.

mod job;
mod run_loop;

pub use job::Job;
