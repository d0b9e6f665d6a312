//! Paths as the evidence spells them, and the folders that hold nothing of the user's.

pub(super) use crate::model::{relative, tidy};
use anyhow::Context;
use camino::{Utf8Path, Utf8PathBuf};

pub(super) fn absolute(path: &Utf8Path) -> anyhow::Result<Utf8PathBuf> {
    camino::absolute_utf8(path).with_context(|| format!("cannot find the folder of `{path}`"))
}

/// Absolute and with no symlinks, as far as the path exists.
pub(super) fn resolved(path: &Utf8Path) -> Utf8PathBuf {
    match (
        path.canonicalize_utf8(),
        path.parent(),
        path.components().next_back(),
    ) {
        (Ok(real), ..) => real,
        (_, Some(parent), Some(last)) => tidy(resolved(parent).join(last)),
        _ => path.to_owned(),
    }
}

pub(super) fn folder_of(file: &Utf8Path) -> &Utf8Path {
    file.parent().unwrap_or(file)
}

/// Git's own folder, or one that a build fills.
pub(super) fn is_tool_folder(folder: &std::path::Path, target_dir: &Utf8Path) -> bool {
    folder == target_dir
        || folder.ends_with(".git")
        || folder.join("CACHEDIR.TAG").exists()
        || folder.ends_with("target") && folder.with_file_name("Cargo.toml").exists()
}
