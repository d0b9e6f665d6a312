//! Which faults a diff affects: through their code, their killers, or what is written about them.

mod accepted;
mod code;
mod diff;
mod killers;
mod settings;
#[cfg(test)]
mod tests;

pub use diff::Diff;

use crate::change::diff::FileChange;
use crate::change::marks;
use crate::model::Fault;
use std::iter::zip;

/// How a diff affects a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Affected {
    Code,
    Killers,
    /// The config, a patch file, the accepted survivors or a rule.
    Settings,
}

impl<'a> Diff<'a> {
    /// For each fault, the first way in which it is affected. It gives the changed code too.
    pub fn affects(&self, faults: &[Fault]) -> (Vec<Option<Affected>>, code::ChangedCode<'a>) {
        let marks = marks(self.changes, self.project);
        let code = code::ChangedCode::new(self.project, &marks);
        let killers = killers::ChangedKillers::new(self, &marks, faults);
        let settings = settings::ChangedSettings::new(self);
        let way = |fault: &Fault| {
            (code.holds(fault).then_some(Affected::Code))
                .or_else(|| killers.affect(fault).then_some(Affected::Killers))
                .or_else(|| settings.affect(fault).then_some(Affected::Settings))
        };
        let mut ways = Vec::from_iter(faults.iter().map(way));
        let chosen = zip(faults, &ways).filter_map(|(fault, way)| way.and(Some(fault)));
        let unsettled = accepted::unsettled(self, &marks, faults, chosen);
        for (fault, way) in zip(faults, &mut ways) {
            if unsettled.contains(&*fault.id) || unsettled.contains(&*fault.name) {
                way.get_or_insert(Affected::Settings);
            }
        }
        (ways, code)
    }

    /// The changed files that steer the whole build, whose effect no diff can show.
    pub fn build_files(&self) -> Vec<&str> {
        let steers = |change: &&FileChange| {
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
}
