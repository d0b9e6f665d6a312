//! The compiler that cargo would use, and the cfgs that it sets.

use super::{CargoConfig, Compiler, Place, Settings};
use crate::project::tool;
use crate::syntax::CfgSet;

pub(in crate::project) struct Toolchain {
    /// What `rustc -vV` prints.
    pub version: String,
    pub config: CargoConfig,
    /// Under the user's flags, before the profile.
    pub(super) cfgs: CfgSet,
    /// The user's flags turn debug assertions on or off, which overrules the profile.
    pub(super) flags_set_debug_assertions: bool,
}

impl Toolchain {
    pub fn ask(place: &Place, settings: &Settings) -> anyhow::Result<Toolchain> {
        let mut compiler = Compiler::named_by(settings);
        let rustc = |arguments: &[&str], flags: &[String]| {
            let words = Vec::from_iter(compiler.wrappers().chain([&compiler.rustc]));
            let mut command = place.command(words[0]);
            tool::output(command.args(&words[1..]).args(arguments), flags)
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
        compiler.flags = Vec::from_iter(target.iter().map(|it| format!("--target={it}")));
        compiler.flags.extend_from_slice(&flags);
        // Any other cargo passes over its unstable settings.
        let is_unstable = ["-nightly", "-dev"].iter().any(|it| version.contains(it))
            || std::env::var_os("RUSTC_BOOTSTRAP").is_some();
        Ok(Toolchain {
            config: CargoConfig {
                place: place.clone(),
                compiler,
                builds_std: is_unstable && settings.builds_std(),
                ..CargoConfig::new(settings, triple, host.unwrap_or_default(), &cfgs)
            },
            cfgs: CfgSet::from_lines(&lines),
            flags_set_debug_assertions: flags
                .iter()
                .any(|flag| flag.replace('_', "-").contains("debug-assertions")),
            version,
        })
    }
}
