//! The compiled dependencies: what they follow from, and how another build folder gets them.

use super::caches;
use crate::exec::folder::Folder;
use crate::exec::platform;
use crate::project::Project;
use anyhow::Result;
use camino::Utf8PathBuf;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use walkdir::{DirEntry, WalkDir};

/// It stays the same while cargo would resolve the same packages and features.
/// `pruned` has the manifests that differ from the user's.
pub fn key(project: &Project, pruned: &BTreeMap<Utf8PathBuf, String>) -> String {
    let members = project.packages.iter().map(|it| project.root.join(&it.dir));
    let folders = members.chain(project.outside_packages.iter().cloned());
    let manifests = folders.map(|folder| folder.join("Cargo.toml"));
    let files = ["Cargo.toml", "Cargo.lock"].map(|name| project.root.join(name));
    let texts = Vec::from_iter(
        manifests
            .chain(files)
            .chain(project.cargo_config.lockfile.clone())
            .map(|it| std::fs::read_to_string(it).ok()),
    );
    let settings = (
        Vec::from_iter(project.commands()),
        &project.toolchain,
        &project.cargo_config.files,
        &project.cargo_config.compiler,
    );
    blake3::hash(format!("{texts:?}{pruned:?}{settings:?}").as_bytes()).to_string()
}

/// Cargo decides for itself what of this is fresh, so anything may be left out. What was built of the
/// project's own code is, since a test that looks for it by name must find only the one with the fault.
pub fn share(project: &Project, from: &Folder, to: &Folder) -> Result<()> {
    let (from, to) = (from.build(), to.build());
    let targets = project.packages.iter().flat_map(|it| &it.targets);
    let own = HashSet::from_iter(targets.map(|it| it.name.replace('-', "_")));
    let is_wanted = |it: &DirEntry| {
        !caches::is_cache(it.file_name())
            && (it.file_type().is_dir() || !is_output_of(&own, it.path()))
    };
    for entry in WalkDir::new(&from).into_iter().filter_entry(is_wanted) {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type());
        let twin = to.as_std_path().join(path.strip_prefix(&from)?);
        if kind.is_dir() {
            fs_err::create_dir_all(twin)?;
        } else if kind.is_symlink() {
            platform::link(&fs_err::read_link(path)?, &twin)?;
        } else if kind.is_file()
            && !(is_only_ever_replaced(path) && std::fs::hard_link(path, &twin).is_ok())
        {
            fs_err::copy(path, &twin)?;
            platform::set_modified(&twin, entry.metadata()?.modified()?)?;
        }
    }
    Ok(())
}

/// Whether it is `NAME-HASH.*` or `libNAME-HASH.*` among rustc's output, or has such a name where cargo puts what is finished.
fn is_output_of(crates: &HashSet<String>, path: &Path) -> bool {
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let name = file.split('-').next().unwrap_or_default();
    let is_own = crates.contains(name)
        || name
            .strip_prefix("lib")
            .is_some_and(|it| crates.contains(it));
    let is_finished = path.parent().is_some_and(is_profile) || lies_in("examples", path);
    (is_finished && crates.iter().any(|it| file.replace('-', "_").contains(it)))
        || (is_own && is_from_rustc(path))
}

/// rustc renames these into place. Any other file might be written through a hard link.
fn is_only_ever_replaced(path: &Path) -> bool {
    is_from_rustc(path)
        && path
            .extension()
            .is_some_and(|it| it == "rlib" || it == "rmeta")
}

/// Cargo's newer layout has `build/PACKAGE/HASH/out` for each unit, and `run` beside it for a build script's.
fn is_from_rustc(path: &Path) -> bool {
    let is_unit = |out: &Path| out.ends_with("out") && !out.with_file_name("run").exists();
    let package = path.ancestors().nth(3);
    lies_in("deps", path)
        || package.is_some_and(|it| lies_in("build", it)) && path.parent().is_some_and(is_unit)
}

/// A build script's own output may have a folder of that name too.
fn lies_in(name: &str, path: &Path) -> bool {
    let folder = path.parent().filter(|folder| folder.ends_with(name));
    folder.and_then(Path::parent).is_some_and(is_profile)
}

fn is_profile(folder: &Path) -> bool {
    folder.join(".cargo-lock").exists()
}
