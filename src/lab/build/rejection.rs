//! A build that failed, and what it says.

use super::CompileError;
use std::collections::HashSet;

#[derive(Debug)]
pub struct Rejection {
    pub errors: Vec<CompileError>,
    /// What cargo itself said, or why it was stopped.
    pub output: String,
}

impl Rejection {
    /// A full disk or a killed compiler says nothing about a fault.
    pub(super) fn is_over_the_code(&self) -> bool {
        let report = self.report();
        let says = |words: &[&str]| words.iter().any(|word| report.contains(word));
        says(&[
            "could not compile",
            "failed to run custom build command",
            "failed to parse manifest",
        ]) && !says(&[
            "No space left on device",
            "Disk quota exceeded",
            "(signal: 9, SIGKILL",
        ])
    }

    /// Whether the compiler points into the project's own files.
    pub fn names_a_place(&self) -> bool {
        self.errors.iter().any(|error| !error.places.is_empty())
    }

    pub fn summary(&self) -> String {
        let cargo_error = self
            .output
            .lines()
            .find_map(|line| line.strip_prefix("error: "));
        self.errors.first().map_or_else(
            || cargo_error.unwrap_or(&self.output).to_owned(),
            CompileError::summary,
        )
    }

    pub fn report(&self) -> String {
        let mut seen = HashSet::new();
        let errors = self
            .errors
            .iter()
            .map(|error| error.rendered.as_str())
            .filter(|error| seen.insert(*error));
        let cargo_error = self
            .output
            .find("error")
            .map_or(self.output.as_str(), |at| &self.output[at..]);
        errors
            .take(10)
            .chain([cargo_error])
            .collect::<String>()
            .trim_end()
            .to_owned()
    }
}
