//! Reads what cargo and rustc say about a build.

use crate::exec::tree::Tree;
use crate::model::{CompileError, Span};
use crate::project::Project;
use camino::Utf8PathBuf;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, Message};

#[derive(Default)]
pub struct Messages {
    pub artifacts: Vec<Artifact>,
    pub errors: Vec<CompileError>,
    pub warnings: Vec<CompileError>,
}

/// The project's name for a file that rustc or a panic has named.
pub fn source_named(project: &Project, tree: &Tree, printed: &str) -> Option<Utf8PathBuf> {
    let paths = project.cargo_config.compiler.unmapped(printed.into());
    let mut sources = paths.iter().filter_map(|path| tree.source_path(path));
    let known = sources.find(|source| project.file(source).is_some());
    known.or_else(|| tree.source_path(printed.into()))
}

/// Those that cargo has compiled, and not found fresh.
pub fn units(stdout: &str) -> impl Iterator<Item = Artifact> {
    let messages = Message::parse_stream(stdout.as_bytes()).flatten();
    messages.filter_map(|message| match message {
        Message::CompilerArtifact(unit) if !unit.fresh => Some(unit),
        _ => None,
    })
}

pub fn read(stdout: &str, project: &Project, tree: &Tree) -> Messages {
    let compile_error = |found: &Diagnostic| compile_error(found, project, tree);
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
                let error = compile_error(&found);
                tracing::debug!("rustc says:\n{}", error.rendered.trim_end());
                read.errors.push(error);
            }
            (DiagnosticLevel::Warning, _) if found.code.is_some() => {
                read.warnings.push(compile_error(&found))
            }
            // Such as the call for which a generic function was being instantiated.
            (DiagnosticLevel::Note, Some(last)) => last.places.extend(compile_error(&found).places),
            _ => {}
        }
    }
    read
}

fn compile_error(diagnostic: &Diagnostic, project: &Project, tree: &Tree) -> CompileError {
    let places_of = |span: &DiagnosticSpan| {
        let calls = std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span));
        let place = |span: &DiagnosticSpan| {
            let file = source_named(project, tree, &span.file_name)?;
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
