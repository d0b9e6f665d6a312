//! The workspace's members, as the later stages see them.

use super::{Member, Selection, Workspace, kind_of};
use crate::project::{paths, read};
use camino::Utf8PathBuf;

#[derive(Clone, Debug)]
pub struct Package {
    pub name: String,
    /// What cargo's messages call it.
    pub id: String,
    /// Relative to the workspace root; empty for the root package.
    pub dir: Utf8PathBuf,
    /// It gets generated faults.
    pub selected: bool,
    /// Its tests run: it is selected, or depends on a package that is.
    pub tested: bool,
    /// Its library has the crate type `dylib`.
    pub is_dylib: bool,
    pub targets: Vec<Target>,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub name: String,
    /// `lib` (for every kind of library), `proc-macro`, `bin`, `test`, `example`, `bench` or `custom-build`.
    pub kind: String,
    /// Its root file, relative to the workspace root.
    pub source: Utf8PathBuf,
    pub harness: bool,
    /// As cargo's messages describe it.
    pub described: serde_json::Value,
}

impl Workspace {
    pub fn packages(&self, selection: &Selection) -> Vec<Package> {
        let package = |(index, member): (usize, &Member)| {
            let manifest = read::cargo_toml(&member.about.manifest_path);
            let target = |target: &cargo_metadata::Target| Target {
                name: target.name.clone(),
                kind: kind_of(target).to_owned(),
                source: paths::relative(&self.root, &paths::resolved(&target.src_path)),
                harness: has_harness(&manifest, target),
                described: serde_json::json!(target),
            };
            Package {
                name: member.name().to_owned(),
                id: member.about.id.to_string(),
                dir: paths::relative(&self.root, &member.dir),
                selected: selection.selected.contains(&index),
                tested: selection.tested.contains(&index),
                is_dylib: member.about.targets.iter().any(|it| it.is_dylib()),
                targets: member.about.targets.iter().map(target).collect(),
            }
        };
        self.members.iter().enumerate().map(package).collect()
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
