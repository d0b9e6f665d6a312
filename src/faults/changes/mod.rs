//! What a diff did to the tree, file by file. The tree is as the diff leaves it.

mod locate;
#[cfg(test)]
mod tests;

pub use locate::{Tree, changes, changes_from_git};

use crate::model::Text;
use camino::Utf8PathBuf;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Relative to the workspace root, with `/`. The file may have been deleted.
    pub path: Utf8PathBuf,
    pub renamed_from: Option<Utf8PathBuf>,
    /// Empty for a new file, and `None` where the diff does not tell, as for a binary file.
    pub old: Option<Text>,
    /// Known where `old` is, unless git does not track the file.
    pub new: Option<Text>,
    /// In order. There are none if the file was only renamed.
    pub runs: Vec<Run>,
}

/// Old lines, and the new ones that took their place. Lines start at 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

impl Change {
    /// A file that was not there before.
    pub fn added(path: Utf8PathBuf) -> Change {
        Change {
            old: Some(Text::new("")),
            ..Change::unknown(path)
        }
    }

    /// Any line of it may have changed.
    fn unknown(path: Utf8PathBuf) -> Change {
        let (old, new) = (1..1, 1..u32::MAX);
        Change {
            path,
            renamed_from: None,
            old: None,
            new: None,
            runs: vec![Run { old, new }],
        }
    }

    pub fn is_addition(&self) -> bool {
        self.old.as_ref().is_some_and(|old| old.as_str().is_empty())
    }
}
