//! What cargo and rustc say about a workspace, with no build.

mod arguments;
mod config;
mod graph;
mod outside;
mod selection;
mod settings;
mod toolchain;
mod units;

pub(super) use arguments::Arguments;
pub use config::CargoConfig;
pub(super) use graph::Graph;
pub(super) use outside::outside_packages;
pub(super) use selection::Selection;
pub(super) use settings::Settings;
pub(super) use toolchain::Toolchain;
pub(super) use units::{Build, Unit};

use super::{CargoOptions, Package, Target, paths, read, tool};
use anyhow::{Context, bail};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{MetadataCommand, TargetKind};
use std::process::Command;

/// Cargo's config files that apply in a folder, nearest first.
pub fn cargo_config_files(root: &Utf8Path) -> Vec<toml::Value> {
    let settings = Settings::at(root);
    settings.files().map(|(_, file)| file.clone()).collect()
}

pub(super) struct Workspace {
    pub root: Utf8PathBuf,
    pub target_dir: Utf8PathBuf,
    /// The root's `Cargo.toml`.
    pub manifest: toml::Value,
    /// Sorted by name.
    pub members: Vec<Member>,
}

pub(super) struct Member {
    pub about: cargo_metadata::Package,
    /// Absolute and with no symlinks.
    pub dir: Utf8PathBuf,
    /// Cargo picks it when no package is named.
    pub is_default: bool,
}

impl Workspace {
    pub fn find(manifest: Option<&Utf8Path>, options: &CargoOptions) -> anyhow::Result<Workspace> {
        let mut command = cargo("metadata", options);
        command.args(["--no-deps", "--format-version", "1"]);
        if let Some(manifest) = manifest {
            command.arg("--manifest-path").arg(manifest);
            // The project's own cargo config and toolchain file count, wherever the user stands.
            if manifest.is_file() {
                command.current_dir(paths::folder_of(manifest));
            }
        }
        let metadata = MetadataCommand::parse(tool::output(&mut command, &[])?)
            .context("cannot read what `cargo metadata` printed")?;
        let defaults = metadata.workspace_default_members;
        if defaults.is_missing() {
            bail!("this cargo is too old: Touchstone needs 1.71 or later");
        }
        let member = |about: cargo_metadata::Package| Member {
            dir: paths::resolved(paths::folder_of(&about.manifest_path)),
            is_default: defaults.contains(&about.id),
            about,
        };
        let mut members: Vec<Member> = metadata.packages.into_iter().map(member).collect();
        members.sort_by(|one, other| one.name().cmp(other.name()));
        let root = paths::resolved(&metadata.workspace_root);
        Ok(Workspace {
            manifest: read::cargo_toml(&root.join("Cargo.toml")),
            target_dir: paths::resolved(&metadata.target_directory),
            root,
            members,
        })
    }

    pub fn packages(&self, selection: &Selection) -> Vec<Package> {
        let package = |(index, member): (usize, &Member)| {
            let manifest = read::cargo_toml(&member.about.manifest_path);
            let target = |target: &cargo_metadata::Target| Target {
                name: target.name.clone(),
                kind: kind_of(target).to_owned(),
                source: paths::relative(&self.root, &paths::resolved(&target.src_path)),
                harness: has_harness(&manifest, target),
            };
            Package {
                name: member.name().to_owned(),

                dir: paths::relative(&self.root, &member.dir),
                selected: selection.selected.contains(&index),
                tested: selection.tested.contains(&index),
                targets: member.about.targets.iter().map(target).collect(),
            }
        };
        self.members.iter().enumerate().map(package).collect()
    }
}

impl Member {
    pub fn name(&self) -> &str {
        &self.about.name
    }

    pub fn edition(&self) -> u16 {
        year(self.about.edition)
    }

    /// The entries of its manifest that lead to another member.
    fn dependencies_on(&self, other: &Member) -> impl Iterator<Item = &cargo_metadata::Dependency> {
        self.about.dependencies.iter().filter(|dependency| {
            dependency.name == other.name()
                && dependency
                    .path
                    .as_ref()
                    .is_some_and(|path| paths::resolved(path) == other.dir)
        })
    }
}

pub(super) fn year(edition: cargo_metadata::Edition) -> u16 {
    edition.as_str().parse().unwrap_or(u16::MAX)
}

pub(super) fn kind_of(target: &cargo_metadata::Target) -> &'static str {
    match target.kind.first() {
        Some(TargetKind::ProcMacro) => "proc-macro",
        Some(TargetKind::Bin) => "bin",
        Some(TargetKind::Test) => "test",
        Some(TargetKind::Example) => "example",
        Some(TargetKind::Bench) => "bench",
        Some(TargetKind::CustomBuild) => "custom-build",
        _ => "lib",
    }
}

/// `cargo metadata` leaves this out.
fn has_harness(manifest: &toml::Value, target: &cargo_metadata::Target) -> bool {
    let is_it = |table: &&toml::Value| {
        table.get("name").and_then(toml::Value::as_str) == Some(&target.name)
    };
    let table = match kind_of(target) {
        "lib" | "proc-macro" => manifest.get("lib"),
        kind => manifest
            .get(kind)
            .and_then(|list| list.as_array()?.iter().find(is_it)),
    };
    table
        .and_then(|table| table.get("harness")?.as_bool())
        .unwrap_or(true)
}

fn cargo(subcommand: &str, options: &CargoOptions) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args([subcommand, "--color", "never"]);
    command.args(options.locked.then_some("--locked"));
    command.args(options.offline.then_some("--offline"));
    // These are relative to the user's folder, which the command may leave.
    for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"] {
        if let Some(Ok(folder)) = std::env::var_os(name).map(std::path::absolute) {
            command.env(name, folder);
        }
    }
    command
}
