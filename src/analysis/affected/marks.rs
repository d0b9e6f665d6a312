//! Turns changed lines into marks on today's sources. Blank lines and plain comments leave none.

use super::Diff;
use crate::faults::changes::{Change, Run};
use crate::model::{Role, SourceFile, Span, Text};
use camino::Utf8Path;
use proc_macro2::{TokenStream, TokenTree};
use std::ops::Range;

pub struct Mark<'a> {
    pub file: &'a SourceFile,
    pub kind: Kind,
    /// A line less the space around it. For a removal, the empty span at the code that follows.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Code,
    Removal,
    /// What was removed ends with an attribute, and so was part of what follows.
    RemovedAttribute,
    /// What was removed holds an `impl`, which may have run without being named.
    RemovedImpl,
    Doc,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    Nothing,
    Doc,
    Code,
}

pub fn all<'a>(diff: &Diff<'a>) -> Vec<Mark<'a>> {
    let (project, mut marks, mut data) = (diff.project, Vec::new(), Vec::new());
    for change in diff.changes {
        let file = project.file(&change.path);
        marks.extend(file.into_iter().flat_map(|file| in_file(file, change)));
        if is_changed_data(diff, change) {
            data.push(change.path.as_path());
            data.extend(change.renamed_from.as_deref());
        }
    }
    if !data.is_empty() {
        marks.extend(project.files.iter().flat_map(|file| readers(file, &data)));
    }
    marks
}

/// A file that code may read. A new one is read only by new code, or makes a test stricter.
pub fn is_changed_data(diff: &Diff, change: &Change) -> bool {
    let file = diff.project.file(&change.path);
    file.is_none_or(|file| matches!(file.role, Role::Data | Role::Orphan))
        && !change.is_addition()
        && (!change.runs.is_empty() || change.renamed_from.is_some())
}

fn in_file<'a>(file: &'a SourceFile, change: &Change) -> Vec<Mark<'a>> {
    let nothing = Text::new("");
    let old_text = change.old.as_ref().unwrap_or(&nothing);
    let (old, new) = (classify(file, old_text), classify(file, &file.text));
    let holding = |lines: &[Holds], range: &Range<u32>, wanted| {
        let range = range.start..range.end.min(lines.len() as u32);
        Vec::from_iter(range.filter(|&line| lines[line as usize] == wanted))
    };
    let mut marks = Vec::new();
    let mut mark = |kind, span| marks.push(Mark { file, kind, span });
    for run in &change.runs {
        let Run { old: was, new: is } = &aligned(run, old_text, &file.text);
        let (gone, added) = (
            holding(&old, was, Holds::Code),
            holding(&new, is, Holds::Code),
        );
        let docs = holding(&new, is, Holds::Doc);
        for (kind, lines) in [(Kind::Code, &added), (Kind::Doc, &docs)] {
            for &line in lines {
                mark(kind, trimmed(&file.text, line));
            }
        }
        let mut after = is.start..new.len() as u32;
        let next = after.find(|&line| new[line as usize] != Holds::Nothing);
        let end = file.text.as_str().len();
        let next = Span::at(next.map_or(end, |line| trimmed(&file.text, line).start));
        let text_of = |line: &u32| &old_text[trimmed(old_text, *line)];
        if gone.len() > added.len() {
            let last = gone.last().map_or("", text_of);
            let kind = if gone.iter().any(|line| text_of(line).starts_with("impl")) {
                Kind::RemovedImpl
            } else if last.starts_with("//") || last.ends_with(']') {
                Kind::RemovedAttribute
            } else {
                Kind::Removal
            };
            mark(kind, next);
        }
        if !holding(&old, was, Holds::Doc).is_empty() {
            // With code removed too, the docs may have been those of an item that is gone.
            mark(
                Kind::Doc,
                if gone.is_empty() { next } else { Span::at(end) },
            );
        }
    }
    marks
}

/// A diff may show a new or deleted item as ending with its neighbour's `#[test]`, or as starting
/// with its neighbour's closing brace. This moves such a run onto the item itself.
fn aligned(run: &Run, old: &Text, new: &Text) -> Run {
    let (text, lines) = match (run.old.is_empty(), run.new.is_empty()) {
        (true, false) if run.new.end < u32::MAX => (new, &run.new),
        (false, true) => (old, &run.old),
        _ => return run.clone(),
    };
    let line = |number: u32| &text[trimmed(text, number)];
    let starts = |number, starts: [&str; 2]| starts.iter().any(|it| line(number).starts_with(it));
    let up = (1..lines.start.min(run.old.start).min(run.new.start)).take_while(|by| {
        starts(lines.end - by, ["#[", "///"]) && line(lines.start - by) == line(lines.end - by)
    });
    let down = (0..lines.len() as u32).take_while(|by| {
        starts(lines.start + by, ["}", ")"]) && line(lines.start + by) == line(lines.end + by)
    });
    let (up, down) = match up.count() as u32 {
        0 => (0, down.count() as u32),
        up => (up, 0),
    };
    let moved = |lines: &Range<u32>| lines.start + down - up..lines.end + down - up;
    Run {
        old: moved(&run.old),
        new: moved(&run.new),
    }
}

fn trimmed(text: &Text, line: u32) -> Span {
    let span = text.visible_line(line);
    let rest = text[span].trim_start();
    let start = span.end - rest.len();
    Span::new(start, start + rest.trim_end().len())
}

/// What each line holds, by its number. Where the text is not Rust, every line is code.
fn classify(file: &SourceFile, text: &Text) -> Vec<Holds> {
    let (source, start) = (text.as_str(), text.code_start());
    let count = text.line_of(source.len()) as usize + 1;
    let is_rust = matches!(file.role, Role::Code | Role::Test);
    let Some(Ok(stream)) = is_rust.then(|| source[start..].parse::<TokenStream>()) else {
        return vec![Holds::Code; count];
    };
    let (mut lines, mut streams) = (vec![Holds::Nothing; count], vec![stream]);
    while let Some(stream) = streams.pop() {
        for token in stream {
            let bytes = token.span().byte_range();
            let span = Span::new(start + bytes.start, start + bytes.end);
            let first = text.line_of(span.start) as usize;
            let last = text.line_of(span.end.saturating_sub(1).max(span.start)) as usize;
            let is_doc = text[span].starts_with("//") || text[span].starts_with("/*");
            let holds = if is_doc { Holds::Doc } else { Holds::Code };
            let mut set = |line: usize| lines[line] = lines[line].max(holds);
            match token {
                TokenTree::Group(group) if !is_doc => {
                    [first, last].into_iter().for_each(&mut set);
                    streams.push(group.stream());
                }
                _ => (first..=last).for_each(set),
            }
        }
    }
    // A skip comment decides which faults run, as an attribute does.
    for (at, _) in source.match_indices("touchstone:") {
        lines[text.line_of(at) as usize] = Holds::Code;
    }
    lines
}

/// The lines whose strings name one of these files, or a folder that holds one.
fn readers<'a>(file: &'a SourceFile, data: &[&Utf8Path]) -> Vec<Mark<'a>> {
    let mut marks = Vec::new();
    if !matches!(file.role, Role::Code | Role::Test) {
        return marks;
    }
    for (line, number) in file.text.as_str().lines().zip(1..) {
        let mut strings = line.split('"').skip(1).step_by(2);
        if strings.any(|string| data.iter().any(|path| names(string, path))) {
            let kind = match line.trim_start() {
                line if line.starts_with("///") || line.starts_with("//!") => Kind::Doc,
                line if line.starts_with("//") => continue,
                line if line.contains("doc = ") => Kind::Doc,
                _ => Kind::Code,
            };
            let span = trimmed(&file.text, number);
            marks.push(Mark { file, kind, span });
        }
    }
    marks
}

/// Whether the plain parts of a string, up to its first wildcard or hole, lie along a path.
fn names(string: &str, path: &Utf8Path) -> bool {
    let is_open = |part: &&str| part.contains(['*', '{', '$']);
    let parts = string.split(['/', '\\']);
    let parts = parts.filter(|part| !["", ".", ".."].contains(part));
    let parts = Vec::from_iter(parts.skip_while(is_open).take_while(|part| !is_open(part)));
    !parts.is_empty()
        && Vec::from_iter(path)
            .windows(parts.len())
            .any(|it| it == parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_moved_onto_whole_items() {
        let (one, two) = ("#[test]\nfn a() {\n}\n", "#[test]\nfn b() {\n}\n");
        let both = Text::new([one, two].concat());
        for (kept, shown, meant) in [(two, 2, 1), (one, 3, 4), (one, 4, 4)] {
            let (kept, run) = (Text::new(kept), |at, old, new| Run {
                old: at..at + old,
                new: at..at + new,
            });
            assert_eq!(aligned(&run(shown, 0, 3), &kept, &both), run(meant, 0, 3));
            assert_eq!(aligned(&run(shown, 3, 0), &both, &kept), run(meant, 3, 0));
        }
    }
}
