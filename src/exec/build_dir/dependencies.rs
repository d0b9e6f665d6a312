//! The compiled dependencies: what they follow from, and how another build folder gets them.

use super::units::{self, Unit, units_in};
use crate::exec::folder::{self, Folder};
use crate::exec::interrupts::check_interrupt;
use crate::project::{Project, read};
use crate::schedule::Rejection;
use anyhow::{Result, ensure};
use camino::Utf8PathBuf;
use itertools::Itertools;
use std::collections::{BTreeMap, HashSet};
use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};
use tracing::info;

/// An editor's `cargo check` is soon over, and waiting for it costs less than building anew.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// It is in a build folder that started from the user's.
const ADOPTED: &str = "adopted";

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

/// What was built of the project's own code is left out, since a test that looks for it by name must
/// find only the one with the fault.
pub fn share(project: &Project, from: &Folder, to: &Folder) -> Result<()> {
    let mut units = units_in(&from.build());
    units.retain(|unit| project.packages.iter().all(|it| it.name != unit.package));
    units::copy(&units, &from.build(), &to.build())?;
    Ok(())
}

/// Fills an empty build folder with the published packages that the user's cargo has built. All are
/// taken at once, since a unit fits only the very dependencies that it was compiled with.
/// `plan` has cargo make room for the units that it wants.
pub fn adopt(project: &Project, to: &Folder, plan: impl FnOnce() -> Result<()>) -> Result<()> {
    let (from, published) = (&project.build_dir, published_packages(project));
    // What a wrapper did to a build cannot be told from its files.
    let is_wrapped = project.cargo_config.compiler.wrappers().next().is_some();
    // Cargo leaves this wherever it has built.
    if published.is_empty() || is_wrapped || !from.join(".rustc_info.json").exists() {
        return Ok(());
    }
    plan()?;
    let mut units = units_in(&to.build());
    units.retain(|it| published.contains(&it.package));
    // A build script that names one of the user's files runs again, so that its reads are seen.
    units.retain(|unit| {
        let output = unit.output(from).unwrap_or_default();
        !output
            .replace(from.as_str(), "")
            .contains(project.root.as_str())
    });
    let copied = lock(project, &units).and_then(|_locks| units::copy(&units, from, &to.build()));
    match copied {
        Ok(found) => {
            info!("finds {found} of {} units built in `{from}`", units.len());
            if found > 0 {
                fs_err::write(to.build().join(ADOPTED), "")?;
            }
        }
        Err(error) => {
            check_interrupt()?;
            info!("builds the dependencies anew, since {error:#}");
            folder::make_empty(&to.build())?;
        }
    }
    Ok(())
}

/// A build script that runs again may refuse what it left in another folder, as CMake does.
pub fn may_be_to_blame(folder: &Folder, rejection: &Rejection) -> bool {
    !rejection.names_a_place() && folder.build().join(ADOPTED).exists()
}

/// Those from a registry or from git. What a build reads of any other must be seen.
pub fn published_packages(project: &Project) -> HashSet<String> {
    let usual = project.root.join("Cargo.lock");
    let lockfile = read::cargo_toml(project.cargo_config.lockfile.as_ref().unwrap_or(&usual));
    let packages = lockfile.get("package").and_then(toml::Value::as_array);
    let named = packages.into_iter().flatten().filter_map(|package| {
        let name = package.get("name")?.as_str()?.to_owned();
        Some((name, package.get("source").is_some()))
    });
    let by_name = named.into_group_map().into_iter();
    let published = by_name.filter(|(_, sources)| !sources.contains(&false));
    published.map(|(name, _)| name).collect()
}

/// Keeps the user's cargo from building while the files are open.
fn lock(project: &Project, units: &[Unit]) -> Result<Vec<File>> {
    let profiles = units.iter().map(|it| &it.profile).unique();
    let paths = profiles.cartesian_product([".cargo-lock", ".cargo-build-lock"]);
    let build = project.build_dir.as_std_path();
    let open = |(profile, name)| File::open(build.join(profile).join(name)).ok();
    let (files, start) = (Vec::from_iter(paths.filter_map(open)), Instant::now());
    for file in &files {
        while let Err(TryLockError::WouldBlock) = file.try_lock_shared() {
            check_interrupt()?;
            ensure!(start.elapsed() < LONGEST_WAIT, "another cargo is at work");
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    Ok(files)
}
