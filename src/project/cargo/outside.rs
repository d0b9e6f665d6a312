//! The packages beyond the workspace root that cargo needs on disk.

use super::{Settings, Workspace};
use crate::project::paths;
use crate::project::read::{cargo_toml, entries, value_at};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeSet;
use toml::Value;

/// Cargo reads the manifest of every path dependency, also of those that it does not build.
pub(in crate::project) fn outside_packages(
    workspace: &Workspace,
    settings: &Settings,
) -> Vec<Utf8PathBuf> {
    let dependencies = workspace
        .members
        .iter()
        .flat_map(|member| &member.about.dependencies);
    let mut pending: Vec<Utf8PathBuf> = dependencies
        .filter_map(|dependency| dependency.path.clone())
        .collect();
    for (base, file) in settings
        .files()
        .chain([(workspace.root.as_path(), &workspace.manifest)])
    {
        pending.extend(patched_paths(file).map(|path| base.join(path)));
    }
    pending.extend(settings.overrides());
    let members = workspace.members.iter().map(|member| member.dir.clone());
    let mut found: BTreeSet<Utf8PathBuf> = members.collect();
    while let Some(folder) = pending.pop() {
        let folder = paths::resolved(&folder);
        if folder.is_dir() && found.insert(folder.clone()) {
            pending.extend(path_dependencies(&folder));
        }
    }
    found
        .into_iter()
        .filter(|folder| !folder.starts_with(&workspace.root))
        .collect()
}

/// The folders that `[patch]` and `[replace]` name.
pub(super) fn patched_paths(file: &Value) -> impl Iterator<Item = &str> {
    let patches = entries(file.get("patch")).flat_map(|(_, source)| entries(Some(source)));
    patches
        .chain(entries(file.get("replace")))
        .filter_map(|(_, entry)| entry.get("path")?.as_str())
}

fn path_dependencies(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let manifest = cargo_toml(&folder.join("Cargo.toml"));
    let platforms = entries(manifest.get("target")).map(|(_, platform)| platform);
    let tables = platforms.chain([&manifest]).flat_map(|platform| {
        ["dependencies", "build-dependencies", "build_dependencies"].map(|kind| platform.get(kind))
    });
    let path = |(name, entry): (&String, &Value)| match entry.get("workspace") {
        Some(_) => inherited_path(folder, name),
        None => Some(folder.join(entry.get("path")?.as_str()?)),
    };
    tables.flat_map(entries).filter_map(path).collect()
}

fn inherited_path(folder: &Utf8Path, name: &str) -> Option<Utf8PathBuf> {
    let mut manifests = folder
        .ancestors()
        .map(|above| (above, cargo_toml(&above.join("Cargo.toml"))));
    let (root, manifest) = manifests.find(|(_, manifest)| manifest.get("workspace").is_some())?;
    Some(root.join(value_at(&manifest, &["workspace", "dependencies", name, "path"])?.as_str()?))
}
