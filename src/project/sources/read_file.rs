//! A Rust file's text, with what the index knows of it.

use crate::model::{Compiled, Role, SourceFile, Text};
use crate::project::read;
use crate::syntax::{CfgSet, IndexedFile, SyntaxIndex};
use camino::{Utf8Path, Utf8PathBuf};
use std::sync::Arc;

/// A file as read, before any cfg is known.
pub(super) struct ReadFile {
    text: Text,
    edition: u16,
    pub indexed: Arc<IndexedFile>,
    /// Why it could not be read or parsed.
    failure: Option<String>,
}

impl ReadFile {
    pub fn unread(edition: u16) -> ReadFile {
        ReadFile {
            text: Text::new(""),
            edition,
            indexed: Arc::default(),
            failure: None,
        }
    }

    pub fn read(path: &Utf8Path, edition: u16, syntax: &SyntaxIndex) -> ReadFile {
        let mut source = ReadFile::unread(edition);
        let outcome = read::exact(path).and_then(|text| {
            source.text = text;
            source.indexed = syntax.file(&source.text, edition)?;
            Ok(())
        });
        source.failure = outcome.err();
        source
    }

    /// As a file of no package. `units` are those that may read it, each with whether it does.
    pub fn into_file(self, path: Utf8PathBuf, units: &[(&CfgSet, Compiled)]) -> SourceFile {
        SourceFile {
            path,
            text: self.text,
            role: self.failure.map_or(Role::Code, Role::Unparsed),
            package: None,
            selected: false,
            edition: self.edition,
            compiled: units
                .iter()
                .map(|(_, read)| *read)
                .max()
                .unwrap_or(Compiled::No),
            runs_in_compiler: false,
            is_in_macro: false,
            mounts: Vec::new(),
            regions: self.indexed.regions(units),
            items: self.indexed.items.clone(),
            bodies: self.indexed.bodies.clone(),
        }
    }
}
