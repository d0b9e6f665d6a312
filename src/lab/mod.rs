//! Runs tests against faults.
