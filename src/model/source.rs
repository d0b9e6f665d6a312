//! The project's files, as plain data.

use super::{BodySyntax, Item, Span, Text};
use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Whether code is part of the test build under the current features and cfgs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compiled {
    No,
    /// Only a build can tell: a build script's cfg, or code that a macro may drop.
    Maybe,
    Yes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// Part of a library, a binary, a proc macro or a build script.
    Code,
    /// Reached only from test, bench or example targets, or through `cfg(test)`.
    Test,
    /// No module leads to it.
    Orphan,
    /// Why it could not be read or parsed.
    Unparsed(String),
    /// Not Rust: a file that a named fault edits.
    Data,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Relative to the workspace root, with `/`. It starts with `..` if the file lies outside.
    pub path: Utf8PathBuf,
    pub text: Text,
    pub role: Role,
    /// The workspace member that it belongs to.
    pub package: Option<String>,
    /// Whether its package is among those selected to get generated faults.
    pub selected: bool,
    /// The year of its package's edition.
    pub edition: u16,
    pub compiled: Compiled,
    /// It is also in a build script or a proc macro, or in a library that one of those uses, or is included as text.
    pub runs_in_compiler: bool,
    /// The compiler runs it only as a part of the workspace's own proc macros.
    pub is_in_macro: bool,
    /// Every place where it is a module, or is pasted by `include!`.
    pub mounts: Vec<Mount>,
    /// Stretches that are not simply compiled into every build of the file. They may nest.
    pub regions: Vec<Region>,
    /// In source order, outer before inner.
    pub items: Vec<Item>,
    pub bodies: Arc<BodySyntax>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mount {
    pub package: String,
    /// The cargo target's name.
    pub target: String,
    /// From the crate root; empty for the root itself.
    pub module: Vec<String>,
}

/// An item, statement, arm, field or expression under a `cfg`, or a test function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub span: Span,
    pub compiled: Compiled,
    /// It exists only under `cfg(test)`, or is a `#[test]` function.
    pub is_test: bool,
}

impl Mount {
    /// An item's path from the crate root, which is what libtest calls a test.
    pub fn path_of(&self, item: &Item) -> String {
        [&self.module[..], &item.path].concat().join("::")
    }
}

impl SourceFile {
    pub fn compiled_at(&self, offset: usize) -> Compiled {
        let regions = self.regions_at(offset).map(|region| region.compiled);
        regions.fold(self.compiled, Compiled::min)
    }

    pub fn is_test_at(&self, offset: usize) -> bool {
        self.role == Role::Test || self.regions_at(offset).any(|region| region.is_test)
    }

    /// The innermost item around an offset.
    pub fn item_at(&self, offset: usize) -> Option<&Item> {
        self.items_at(offset).next()
    }

    /// The items around an offset, innermost first.
    pub fn items_at(&self, offset: usize) -> impl Iterator<Item = &Item> {
        let begun = self.items.partition_point(|item| item.span.start <= offset);
        let earlier = self.items[..begun].iter().rev();
        earlier.filter(move |item| item.span.holds(offset))
    }

    /// The innermost item that encloses a stretch and passes a test.
    pub fn item_around(&self, span: Span, is_wanted: impl Fn(&Item) -> bool) -> Option<&Item> {
        self.items
            .iter()
            .rfind(|item| item.span.encloses(span) && is_wanted(item))
    }

    fn regions_at(&self, offset: usize) -> impl Iterator<Item = &Region> {
        self.regions
            .iter()
            .filter(move |region| region.span.holds(offset))
    }
}

/// Every item of some files, each with its file.
pub fn items_of<'a>(
    files: impl IntoIterator<Item = &'a SourceFile>,
) -> impl Iterator<Item = (&'a SourceFile, &'a Item)> {
    let with_file = |file: &'a SourceFile| file.items.iter().map(move |item| (file, item));
    files.into_iter().flat_map(with_file)
}

/// A file that is read as prose: a spec, or another file that may name rules.
#[derive(Clone, Debug)]
pub struct Document {
    /// Relative to the workspace root, with `/`.
    pub path: Utf8PathBuf,
    pub text: Text,
}

/// One line of the account of files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileEntry {
    pub path: String,
    /// The workspace member that it belongs to.
    pub package: Option<String>,
    pub status: FileStatus,
    /// Why it is excluded or unparsed.
    pub reason: Option<String>,
    /// The lines of macro calls and rules in which no code was found.
    pub lines_in_macros: Option<u32>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum FileStatus {
    Mutated,
    NoFaults,
    Test,
    NotCompiled,
    Excluded,
    Unparsed,
    /// No module leads to it.
    Orphan,
}
