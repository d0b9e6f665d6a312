//! The compiler that cargo would use at the workspace root, and the cfgs that it sets.

use super::{CargoConfig, Settings};
use crate::project::tool;
use crate::syntax::CfgSet;
use camino::Utf8Path;
use std::process::Command;

pub(in crate::project) struct Toolchain {
    /// What `rustc -vV` prints.
    pub version: String,
    pub config: CargoConfig,
    /// Under the user's flags, before the profile.
    pub(super) cfgs: CfgSet,
    /// The user's flags overrule the profile on this.
    pub(super) flags_set_debug_assertions: bool,
}

impl Toolchain {
    pub fn ask(root: &Utf8Path, settings: &Settings) -> anyhow::Result<Toolchain> {
        let rustc = |arguments: &[&str], flags: &[String]| {
            let mut command = Command::new(settings.rustc());
            tool::output(command.current_dir(root).args(arguments), flags)
        };
        let target = settings.target();
        let print_cfgs = |flags: &[String]| {
            let mut arguments = vec!["--print=cfg", "-Cdebug-assertions=off"];
            arguments.extend(target.iter().flat_map(|triple| ["--target", triple]));
            rustc(&arguments, flags)
        };
        let version = rustc(&["-vV"], &[])?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        let triple = target.as_deref().or(host).unwrap_or_default();
        // Flags may hang on cfgs and set them too, so cargo asks twice.
        let first_flags = settings.rustflags(triple, &[]);
        let mut lines = print_cfgs(&first_flags)?;
        let cfgs: Vec<_> = lines.lines().filter_map(|line| line.parse().ok()).collect();
        let flags = settings.rustflags(triple, &cfgs);
        if flags != first_flags {
            lines = print_cfgs(&flags)?;
        }
        Ok(Toolchain {
            config: CargoConfig::new(settings, triple, host.unwrap_or_default(), &cfgs),
            cfgs: CfgSet::from_lines(&lines),
            flags_set_debug_assertions: flags
                .iter()
                .any(|flag| flag.replace('_', "-").contains("debug-assertions")),
            version,
        })
    }
}
