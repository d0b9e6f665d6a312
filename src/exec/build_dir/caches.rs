//! Gives rebuilds incremental caches of their own, so that the next run finds those of the guarded build.

use crate::exec::folder::Folder;
use anyhow::Result;
use std::ffi::OsString;
use std::path::Path;
use walkdir::WalkDir;

/// Set for cargo during a rebuild. Cargo does not look at it, so what is fresh stays fresh.
pub const REBUILD_VARIABLE: &str = "TOUCHSTONE_REBUILD";
pub const CACHE: &str = "incremental";
const OWN_CACHE: &str = "incremental-rebuilds";

/// One of rustc's arguments, as a rebuild has it.
pub fn redirected(argument: &OsString) -> OsString {
    let cache = argument
        .to_str()
        .filter(|it| it.starts_with("incremental="));
    let stem = cache.and_then(|it| it.strip_suffix(CACHE));
    stem.map_or(argument.clone(), |it| format!("{it}{OWN_CACHE}").into())
}

pub fn is_cache(name: &std::ffi::OsStr) -> bool {
    name == CACHE || name == OWN_CACHE
}

/// The first rebuild starts from what the guarded build left. rustc never writes into an existing file.
pub fn seed(folder: &Folder) -> Result<()> {
    // A profile's folder may lie in that of a target.
    for profile in WalkDir::new(folder.build())
        .max_depth(2)
        .into_iter()
        .flatten()
    {
        let (cache, own) = (profile.path().join(CACHE), profile.path().join(OWN_CACHE));
        if cache.is_dir() && !own.exists() {
            let draft = own.with_extension("draft");
            crate::exec::folder::remove(&draft)?;
            // Without hard links, rustc starts from nothing.
            match link_all(&cache, &draft) {
                Ok(()) => fs_err::rename(draft, own)?,
                Err(error) => tracing::debug!("rebuilds start with no cache: {error}"),
            }
        }
    }
    Ok(())
}

fn link_all(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let twin = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs_err::create_dir_all(twin)?;
        } else {
            fs_err::hard_link(entry.path(), twin)?;
        }
    }
    Ok(())
}
