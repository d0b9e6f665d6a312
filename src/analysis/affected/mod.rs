//! Which faults a diff affects: through their code, their killers, or what is written about them.

mod code;
mod killers;
mod marks;
mod settings;
#[cfg(test)]
mod tests;

use crate::evidence::{Accepted, Evidence};
use crate::faults::changes::Change;
use crate::model::config::ConfigFile;
use crate::model::words;
use crate::model::{Fault, Rulebook};
use crate::project::Project;
use camino::Utf8Path;

/// A diff, and the project as it leaves it.
pub struct Diff<'a> {
    pub changes: &'a [Change],
    pub project: &'a Project,
    pub config: &'a ConfigFile,
    /// Relative to the workspace root, as is `accepted_path`.
    pub config_path: &'a Utf8Path,
    pub accepted: &'a Accepted,
    pub accepted_path: &'a Utf8Path,
    pub rulebook: &'a Rulebook,
    /// Evidence from before the diff. There may be none.
    pub earlier: &'a [Evidence],
}

/// How a diff reaches a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Code,
    Killers,
    /// The config, a patch file, the accepted survivors or a rule.
    Settings,
}

impl Diff<'_> {
    /// For each fault, the first way in which it is affected.
    pub fn reach(&self, faults: &[Fault]) -> Vec<Option<Reach>> {
        let marks = marks::all(self);
        let code = code::ChangedCode::new(self.project, &marks);
        let killers = killers::ChangedKillers::new(self, &marks, faults);
        let settings = settings::ChangedSettings::new(self);
        let reach = |fault: &Fault| {
            (code.holds(fault).then_some(Reach::Code))
                .or_else(|| killers.affect(fault).then_some(Reach::Killers))
                .or_else(|| settings.affect(fault).then_some(Reach::Settings))
        };
        faults.iter().map(reach).collect()
    }

    /// The changed files that steer the whole build, whose effect no diff can show.
    pub fn build_files(&self) -> Vec<&str> {
        let steers = |change: &&Change| {
            let path = change.path.as_path();
            let ends = [
                "Cargo.toml",
                "Cargo.lock",
                "build.rs",
                "rust-toolchain",
                "rust-toolchain.toml",
                ".cargo/config.toml",
            ];
            !change.is_addition()
                && !change.runs.is_empty()
                && ends.iter().any(|end| path.ends_with(end))
        };
        let changes = self.changes.iter().filter(steers);
        changes.map(|change| change.path.as_str()).collect()
    }

    fn change_of(&self, path: &Utf8Path) -> Option<&Change> {
        self.changes.iter().find(|change| change.path == path)
    }
}
