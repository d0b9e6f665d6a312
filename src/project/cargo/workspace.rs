//! The workspace and its members, as `cargo metadata` gives them.

use super::{CargoOptions, Place, Settings};
use crate::project::{paths, read, tool};
use anyhow::{Context, bail};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{MetadataCommand, TargetKind};

pub(in crate::project) struct Workspace {
    pub root: Utf8PathBuf,
    pub target_dir: Utf8PathBuf,
    pub build_dir: Utf8PathBuf,
    pub place: Place,
    /// The root's `Cargo.toml`.
    pub manifest: toml::Value,
    /// Sorted by name.
    pub members: Vec<Member>,
}

pub(in crate::project) struct Member {
    pub about: cargo_metadata::Package,
    /// Absolute and with no symlinks.
    pub dir: Utf8PathBuf,
    /// Cargo picks it when no package is named.
    pub is_default: bool,
}

impl Workspace {
    /// Cargo starts where the user stands. For a workspace elsewhere it starts beside the manifest, so that
    /// the project's own config and toolchain file count.
    pub fn find(manifest: Option<&Utf8Path>, options: &CargoOptions) -> anyhow::Result<Workspace> {
        let here = paths::resolved(options.dir.as_deref().unwrap_or(".".into()));
        let beside = manifest.filter(|it| it.is_file()).map(paths::folder_of);
        let start = beside.unwrap_or(if here.is_dir() { &here } else { ".".into() });
        let found = Workspace::ask(manifest, Place::at(start), options)?;
        if here == found.place.folder || !here.starts_with(&found.root) {
            return Ok(found);
        }
        let place = Place::at(&here);
        match Settings::at(&here).is_like(&Settings::at(&found.place.folder)) {
            true => Ok(Workspace { place, ..found }),
            false => Workspace::ask(manifest, place, options),
        }
    }

    fn ask(
        manifest: Option<&Utf8Path>,
        place: Place,
        options: &CargoOptions,
    ) -> anyhow::Result<Workspace> {
        let mut command = options.command(&place, "metadata");
        command.args(["--no-deps", "--format-version", "1"]);
        if let Some(manifest) = manifest {
            command.arg("--manifest-path").arg(manifest);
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
            build_dir: paths::resolved(
                &metadata
                    .build_directory
                    .unwrap_or(metadata.target_directory),
            ),
            root,
            place,
            members,
        })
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
    pub(super) fn dependencies_on(
        &self,
        other: &Member,
    ) -> impl Iterator<Item = &cargo_metadata::Dependency> {
        self.about.dependencies.iter().filter(|dependency| {
            dependency.name == other.name()
                && dependency
                    .path
                    .as_ref()
                    .is_some_and(|path| paths::resolved(path) == other.dir)
        })
    }
}

pub(in crate::project) fn year(edition: cargo_metadata::Edition) -> u16 {
    edition.as_str().parse().unwrap_or(u16::MAX)
}

pub(in crate::project) fn kind_of(target: &cargo_metadata::Target) -> &'static str {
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
