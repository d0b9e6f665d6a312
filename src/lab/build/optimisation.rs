//! What a second, optimised build asks of cargo.

use super::Program;
use crate::project::Project;
use std::collections::BTreeSet;

/// Debug assertions and overflow checks stay as the profile has them.
pub struct Optimisation {
    /// Otherwise only the workspace's members are compiled again, with the generic code that they use.
    pub of_dependencies: bool,
    /// The only test binaries that are wanted.
    pub programs: Vec<Program>,
}

impl Optimisation {
    pub(super) fn arguments(&self, project: &Project, profile: &str) -> Vec<String> {
        let tables: Vec<String> = if self.of_dependencies {
            vec![format!("profile.{profile}")]
        } else {
            let members = project.packages.iter().filter(|package| package.tested);
            members
                .map(|package| format!("profile.{profile}.package.\"{}\"", package.name))
                .collect()
        };
        let settings = tables.iter().flat_map(|table| {
            ["opt-level=2", "incremental=false"]
                .map(|setting| format!("--config={table}.{setting}"))
        });
        let target = |program: &Program| match program.target_kind.as_str() {
            kind @ ("bin" | "test" | "bench" | "example") => format!("--{kind}={}", program.target),
            _ => "--lib".to_owned(),
        };
        settings
            .chain(
                self.programs
                    .iter()
                    .map(target)
                    .collect::<BTreeSet<String>>(),
            )
            .collect()
    }
}
