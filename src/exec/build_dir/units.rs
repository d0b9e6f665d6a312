//! What cargo keeps of each compilation and each run of a build script, and how another build folder gets it.
//!
//! Cargo decides for itself which units are fresh, so any may be left out.

use super::caches;
use crate::exec::platform;
use anyhow::Result;
use camino::Utf8Path;
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// A target's folder, a profile's, `build`, the package, the hash, and the fingerprint.
const DEEPEST_FINGERPRINT: usize = 6;
const HASH_DIGITS: usize = 16;

pub struct Unit {
    pub package: String,
    /// It follows from all that decides how the unit is built, and is in the path of each of its files.
    hash: String,
    /// The folder of its profile, from the build folder.
    pub profile: PathBuf,
}

/// Those that cargo has made room for, which it does before it builds any.
pub fn units_in(build: &Utf8Path) -> Vec<Unit> {
    let entries = WalkDir::new(build).max_depth(DEEPEST_FINGERPRINT);
    let is_searched = |it: &DirEntry| it.file_type().is_dir() && !caches::is_cache(it.file_name());
    let unit = |entry: DirEntry| {
        let path = Utf8Path::from_path(entry.path().strip_prefix(build).ok()?)?;
        let (profile, package, hash) = match Vec::from_iter(path)[..] {
            [ref profile @ .., ".fingerprint", name] => {
                let (package, hash) = name.rsplit_once('-')?;
                (PathBuf::from_iter(profile), package, hash)
            }
            // Cargo's newer layout.
            [ref profile @ .., "build", package, hash, "fingerprint"] => {
                (PathBuf::from_iter(profile), package, hash)
            }
            _ => return None,
        };
        Some(Unit {
            package: package.into(),
            hash: hash.into(),
            profile,
        })
    };
    let entries = entries.into_iter().filter_entry(is_searched);
    entries.flatten().filter_map(unit).collect()
}

impl Unit {
    /// What it printed, if it is a run of a build script.
    pub fn output(&self, build: &Utf8Path) -> Option<String> {
        let Unit { package, hash, .. } = self;
        let scripts = build.as_std_path().join(&self.profile).join("build");
        let layouts = [
            format!("{package}-{hash}/output"),
            format!("{package}/{hash}/run/stdout"),
        ];
        layouts
            .iter()
            .find_map(|it| std::fs::read_to_string(scripts.join(it)).ok())
    }
}

/// Copies their files, with their times. Tells how many units it found.
pub fn copy(units: &[Unit], from: &Utf8Path, to: &Utf8Path) -> Result<usize> {
    let hashes = HashSet::<&str>::from_iter(units.iter().map(|it| it.hash.as_str()));
    let profiles = BTreeSet::from_iter(units.iter().map(|it| from.as_std_path().join(&it.profile)));
    let mut found = HashSet::new();
    for profile in profiles.iter().filter(|it| it.is_dir()) {
        let hash_of = |entry: &DirEntry| {
            let below = entry.path().strip_prefix(profile).ok()?;
            below.iter().find_map(hash_in).map(str::to_owned)
        };
        let is_searched = |it: &DirEntry| {
            hash_of(it).map_or(!caches::is_cache(it.file_name()), |it| {
                hashes.contains(&*it)
            })
        };
        for entry in WalkDir::new(profile).into_iter().filter_entry(is_searched) {
            let entry = entry?;
            if let Some(hash) = hash_of(&entry) {
                let below = entry.path().strip_prefix(from)?;
                copy_entry(&entry, &to.as_std_path().join(below))?;
                found.insert(hash);
            }
        }
    }
    Ok(found.len())
}

/// Of `HASH`, `NAME-HASH` or `NAME-HASH.*`.
fn hash_in(name: &OsStr) -> Option<&str> {
    let last = name.to_str()?.split('.').next()?.rsplit('-').next()?;
    (last.len() == HASH_DIGITS && last.bytes().all(|it| it.is_ascii_hexdigit())).then_some(last)
}

fn copy_entry(entry: &DirEntry, twin: &Path) -> Result<()> {
    let (path, kind) = (entry.path(), entry.file_type());
    if kind.is_dir() {
        return Ok(fs_err::create_dir_all(twin)?);
    }
    fs_err::create_dir_all(twin.with_file_name(""))?;
    if kind.is_symlink() {
        platform::link(&fs_err::read_link(path)?, twin)?;
    } else if kind.is_file()
        && !(is_only_ever_replaced(path) && std::fs::hard_link(path, twin).is_ok())
    {
        fs_err::copy(path, twin)?;
        platform::set_modified(twin, entry.metadata()?.modified()?)?;
    }
    Ok(())
}

/// rustc renames these into place. Any other file might be written through a hard link.
fn is_only_ever_replaced(path: &Path) -> bool {
    let is_library = path
        .extension()
        .is_some_and(|it| it == "rlib" || it == "rmeta");
    is_library && path.file_name().and_then(hash_in).is_some()
}
