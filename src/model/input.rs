//! What a build or a test depends on, other than the sources that are compiled.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

/// Paths are from the workspace root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    /// The bytes of a file, or the names in a folder.
    Content(Utf8PathBuf),
    /// Whether anything is there, and its kind, link target, mode and length.
    Entry(Utf8PathBuf),
    Variable(String),
    /// Which variables are set.
    VariableNames,
}

/// Why an input counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reader {
    Build,
    Test,
    /// What was read could not be seen, so everything counts.
    Unseen,
}
