//! Reads what cargo and rustc say about a build.

use crate::exec::shim::TELLING_LINT;
use crate::exec::tree::Tree;
use crate::model::{CompileError, Span};
use camino::Utf8Path;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, Message};

#[derive(Default)]
pub struct Messages {
    pub artifacts: Vec<Artifact>,
    pub errors: Vec<CompileError>,
    /// Those that tell of constants' values.
    pub warnings: Vec<CompileError>,
}

pub fn read(stdout: &str, tree: &Tree) -> Messages {
    let mut read = Messages::default();
    for message in Message::parse_stream(stdout.as_bytes()).flatten() {
        let found = match message {
            Message::CompilerArtifact(artifact) => {
                read.artifacts.push(artifact);
                continue;
            }
            Message::CompilerMessage(found) => found.message,
            _ => continue,
        };
        match (found.level, read.errors.last_mut()) {
            (DiagnosticLevel::Error | DiagnosticLevel::Ice, _) => {
                let error = compile_error(&found, tree);
                tracing::debug!("rustc says:\n{}", error.rendered.trim_end());
                read.errors.push(error);
            }
            _ if found
                .code
                .as_ref()
                .is_some_and(|it| it.code == TELLING_LINT) =>
            {
                read.warnings.push(compile_error(&found, tree));
            }
            // Such as the call for which a generic function was being instantiated.
            (DiagnosticLevel::Note, Some(last)) => {
                last.places.extend(compile_error(&found, tree).places)
            }
            _ => {}
        }
    }
    read
}

fn compile_error(diagnostic: &Diagnostic, tree: &Tree) -> CompileError {
    let places_of = |span: &DiagnosticSpan| {
        let calls = std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span));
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
