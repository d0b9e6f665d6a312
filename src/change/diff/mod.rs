//! What a diff did to the tree, file by file. The tree is as the diff leaves it.

mod locate;
#[cfg(test)]
mod tests;

pub use locate::{WorkingTree, changes, changes_from_git};

use crate::model::{Role, Text};
use crate::project::Project;
use camino::Utf8PathBuf;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// Relative to the workspace root, with `/`. The file may have been deleted.
    pub path: Utf8PathBuf,
    pub renamed_from: Option<Utf8PathBuf>,
    /// Empty for a new file, and `None` where the diff does not tell, as for a binary file.
    pub old: Option<Text>,
    /// Known where `old` is, unless git does not track the file.
    pub new: Option<Text>,
    /// In order. There are none if the file was only renamed.
    pub runs: Vec<ChangedLines>,
}

/// Old lines, and the new ones that took their place. Lines start at 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedLines {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

impl ChangedLines {
    pub const ALL: ChangedLines = ChangedLines {
        old: 1..1,
        new: 1..u32::MAX,
    };
}

impl FileChange {
    /// A file that was not there before.
    pub fn added(path: Utf8PathBuf) -> FileChange {
        FileChange {
            old: Some(Text::new("")),
            ..FileChange::unknown(path)
        }
    }

    /// Any line of it may have changed.
    fn unknown(path: Utf8PathBuf) -> FileChange {
        FileChange {
            path,
            renamed_from: None,
            old: None,
            new: None,
            runs: vec![ChangedLines::ALL],
        }
    }

    pub fn is_addition(&self) -> bool {
        self.old.as_ref().is_some_and(|old| old.as_str().is_empty())
    }

    /// Whether it changes a file that code may read. A new file is read only by new code, or makes a test stricter.
    pub fn is_of_data(&self, project: &Project) -> bool {
        let file = project.file(&self.path);
        file.is_none_or(|file| matches!(file.role, Role::Data | Role::Orphan))
            && !self.is_addition()
            && (!self.runs.is_empty() || self.renamed_from.is_some())
    }

    /// The old lines that were changed or removed.
    pub fn lost_lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.runs.iter().flat_map(|run| run.old.clone());
        lines.filter_map(|line| self.old.as_ref().map(|old| &old[old.line_span(line)]))
    }
}
