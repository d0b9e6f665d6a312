//! Faults and mistakes, shown the way rustc shows an error.

use super::screen::{BAD, GOOD, Screen, printable_lines, styled};
use crate::evidence::FaultEntry;
use crate::model::{Excerpt, Problems, Span};
use crate::report::hunks::{changed_lines, original_line};
use crate::report::phrases::MACRO_BODY;
use crate::report::words::{printable, printable_line};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::Style;
use itertools::Itertools;

/// Mistakes in what the user wrote, each with the places that show it.
pub fn problems(problems: &Problems) -> String {
    let mut screen = Screen::default();
    for problem in &problems.0 {
        let title = Level::ERROR.primary_title(printable_lines(&problem.message));
        let kinds = [AnnotationKind::Primary].into_iter();
        let kinds = kinds.chain(std::iter::repeat(AnnotationKind::Context));
        let places = problem.excerpts.iter().zip(kinds);
        let help = problem.help.as_deref().map(printable_lines);
        let group = Group::with_title(title)
            .elements(places.map(|(excerpt, kind)| snippet(excerpt, kind)))
            .elements(help.map(|help| Level::HELP.message(help)));
        screen.rendered(&Renderer::styled().render(&[group]));
    }
    screen.finish()
}

pub struct FaultDiagnostic<'a> {
    pub fault: &'a FaultEntry,
    /// The word before the fault's name.
    pub status: &'a str,
    pub is_bad: bool,
    /// What stands beside the marked code.
    pub label: String,
    pub notes: Vec<(&'static str, String)>,
    /// How many removed or added lines in a row are shown.
    pub longest_run: usize,
}

impl FaultDiagnostic<'_> {
    pub fn render(mut self) -> String {
        let fault = self.fault;
        let level = if self.is_bad {
            Level::WARNING
        } else {
            Level::NOTE
        };
        let title = level.with_name(self.status);
        let title = title.primary_title(printable_line(&fault.name));
        let mut group = Group::with_title(title.id(printable_line(&fault.id)));
        group = match excerpt(fault, &self.label) {
            Some(excerpt) => group.element(snippet(&excerpt, AnnotationKind::Primary)),
            None => {
                self.notes.insert(0, ("note", self.label));
                let origin = Origin::path(printable(&fault.file)).line(fault.line as usize);
                group.element(origin.char_column(fault.column as usize))
            }
        };

        let patch = changed_lines(&fault.patch, &fault.file, self.longest_run);
        let patch = patch.iter().map(|line| patch_line(line)).join("\n");
        let conditions = fault.conditions.iter().map(|it| ("under", it.clone()));
        let in_macro = fault.in_macro_body.then(|| ("note", MACRO_BODY.to_owned()));
        let notes = conditions.chain(in_macro).chain(self.notes);
        let notes = notes.map(|(name, note)| (name, printable_line(&note)));
        let messages = std::iter::once(("patch", patch)).chain(notes);
        let messages = messages.filter(|(_, text)| !text.is_empty());
        let messages = messages.map(|(name, text)| Level::NOTE.with_name(name).message(text));
        Renderer::styled().render(&[group.elements(messages)])
    }
}

fn patch_line(line: &str) -> String {
    let style = match line.chars().next() {
        Some('-') => BAD,
        Some('+') => GOOD,
        _ => Style::new(),
    };
    styled(style, line)
}

/// The first line of what the fault points at. The patch shows the rest.
fn excerpt(fault: &FaultEntry, label: &str) -> Option<Excerpt> {
    let line = original_line(&fault.patch, &fault.file, fault.line)?;
    let offset = |column: u32| {
        let start = line.char_indices().nth(column.saturating_sub(1) as usize);
        start.map_or(line.len(), |(offset, _)| offset)
    };
    let end = match fault.end_line == fault.line {
        true => offset(fault.end_column.max(fault.column)),
        false => line.len(),
    };
    Some(Excerpt {
        file: fault.file.as_str().into(),
        first_line: fault.line,
        marked: Span::new(offset(fault.column), end),
        lines: line,
        label: label.to_owned(),
    })
}

fn snippet(excerpt: &Excerpt, kind: AnnotationKind) -> Snippet<'static, Annotation<'static>> {
    let lines = &excerpt.lines;
    let start = lines.floor_char_boundary(excerpt.marked.start);
    let end = lines.ceil_char_boundary(excerpt.marked.end).max(start);
    // Spelling out a control character moves what follows it.
    let mut source = printable_lines(&lines[..start]);
    let marked_from = source.len();
    source += &printable_lines(&lines[start..end]);
    let marked = marked_from..source.len();
    source += &printable_lines(&lines[end..]);
    let label = Some(printable_line(&excerpt.label)).filter(|label| !label.is_empty());
    Snippet::source(source)
        .path(printable(excerpt.file.as_str()))
        .line_start(excerpt.first_line as usize)
        .annotation(kind.span(marked).label(label))
}
