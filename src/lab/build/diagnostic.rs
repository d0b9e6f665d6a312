//! rustc's errors, as places in the copy's files.

use crate::lab::tree::Tree;
use crate::model::Span;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};

#[derive(Clone, Debug)]
pub struct CompileError {
    pub code: Option<String>,
    pub message: String,
    pub rendered: String,
    /// Where it points in the project, then the macro calls that led there.
    pub primary: Vec<(Utf8PathBuf, Span)>,
    /// Those and every other place in the project that it mentions.
    pub places: Vec<(Utf8PathBuf, Span)>,
}

impl CompileError {
    pub fn new(diagnostic: &Diagnostic, tree: &Tree) -> CompileError {
        let places_of = |span: &DiagnosticSpan| {
            let calls =
                std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span));
            let place = |span: &DiagnosticSpan| {
                let file = tree.source_path(Utf8Path::new(&span.file_name))?;
                Some((
                    file,
                    Span::new(span.byte_start as usize, span.byte_end as usize),
                ))
            };
            calls.filter_map(place).collect::<Vec<_>>()
        };
        // A suggestion may point anywhere, such as at the top of the file for an import.
        let notes = diagnostic.children.iter().flat_map(|child| &child.spans);
        let notes = notes.filter(|span| span.suggested_replacement.is_none());
        CompileError {
            code: diagnostic.code.as_ref().map(|code| code.code.clone()),
            message: diagnostic.message.clone(),
            rendered: diagnostic
                .rendered
                .clone()
                .unwrap_or_else(|| diagnostic.message.clone()),
            primary: diagnostic
                .spans
                .iter()
                .filter(|span| span.is_primary)
                .flat_map(places_of)
                .collect(),
            places: diagnostic
                .spans
                .iter()
                .chain(notes)
                .flat_map(places_of)
                .collect(),
        }
    }

    pub fn summary(&self) -> String {
        let message = self.message.lines().next().unwrap_or_default();
        match &self.code {
            Some(code) => format!("{code}: {message}"),
            None => message.to_owned(),
        }
    }
}
