//! The options that cargo itself has.

use super::Place;
use camino::Utf8PathBuf;
use std::process::Command;

#[derive(Clone, Debug, Default)]
pub struct CargoOptions {
    /// A `Cargo.toml`; by default cargo finds it from the current folder.
    pub manifest_path: Option<Utf8PathBuf>,
    /// The folder to work from, in the place of the current one.
    pub dir: Option<Utf8PathBuf>,
    pub packages: Vec<String>,
    pub workspace: bool,
    /// Run the tests of these packages only.
    pub test_packages: Vec<String>,
    /// Whether the tests of every member run, or only those of the packages that get faults.
    pub test_workspace: Option<bool>,
    /// The packages that a test command adds to the tested ones, and those that it takes away.
    pub also_tested: Vec<String>,
    pub not_tested: Vec<String>,
    /// The flags that choose targets.
    pub targets: Vec<String>,
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub profile: Option<String>,
    pub locked: bool,
    pub offline: bool,
    /// What a config asks for that has no meaning here.
    pub notices: Vec<String>,
}

impl CargoOptions {
    /// One `--features` may list several, with commas or spaces between them.
    pub(in crate::project) fn feature_names(&self) -> impl Iterator<Item = &str> {
        let names = self.features.iter().flat_map(|list| list.split([',', ' ']));
        names.filter(|name| !name.is_empty())
    }

    pub(super) fn command(&self, place: &Place, subcommand: &str) -> Command {
        let mut command = place.cargo();
        command.args([subcommand, "--color", "never"]);
        command.args(self.locked.then_some("--locked"));
        command.args(self.offline.then_some("--offline"));
        // These are relative to the user's folder, which the command may leave.
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"] {
            if let Some(Ok(folder)) = std::env::var_os(name).map(std::path::absolute) {
                command.env(name, folder);
            }
        }
        command
    }
}
