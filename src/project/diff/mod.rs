//! Reads a unified diff as people save it: line ends, prose around it and
//! blank lines that lost their leading space do not matter.

mod files;
mod hunk;

pub use files::{FileDiff, Malformed, files};
pub use hunk::{Hunk, Line, Side, bare};

use crate::model::{Text, tidy};
use camino::{Utf8Path, Utf8PathBuf};

const NOT_AN_EDIT: &str = "a fault can only edit text files, not add, delete, rename or chmod them";

/// The hunks of a fault's patch.
pub fn hunks(patch: &Text) -> Result<Vec<Hunk<'_>>, Malformed> {
    let files = files(patch)?;
    match files.iter().find(|file| !file.is_plain_edit()) {
        Some(file) => Err(Malformed {
            why: NOT_AN_EDIT,
            line: file.header,
        }),
        None => Ok(files.into_iter().flat_map(|file| file.hunks).collect()),
    }
}

/// The paths from the workspace root that a path in a patch may stand for, likeliest first. It may
/// start with git's `b/`, and then with the folders between the repository's root and the workspace's.
pub fn readings(root: &Utf8Path, path: &str) -> Vec<Utf8PathBuf> {
    let mut paths = [path.split_once('/').map(|(_, rest)| rest), Some(path)];
    if !path.starts_with("b/") {
        paths.reverse();
    }
    let mut readings = Vec::new();
    for path in paths.into_iter().flatten().map(tidy) {
        let folders = Vec::from_iter(path.ancestors().skip(1));
        let above = (folders.into_iter().rev()).filter(|it| *it == "" || root.ends_with(it));
        readings.extend(above.filter_map(|it| Some(path.strip_prefix(it).ok()?.to_owned())));
    }
    readings
}
