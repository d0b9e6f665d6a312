//! What a diff changed, as marks on today's sources.
//!
//! A change set says which parts of items differ. The diff's own lines only narrow that down,
//! since it may show a new item as sharing lines with its neighbour.

use super::diff::{ChangedLines, FileChange};
use super::mentions::lines_that_name;
use super::parts::{ItemPart, PartKind, parts};
use super::set::{ChangeSet, pair_up};
use super::units::Unit;
use crate::model::{Item, ItemKind, Role, SourceFile, Span, Text};
use crate::project::Project;
use crate::syntax::SyntaxIndex;
use rayon::prelude::*;
use tracing::debug;

pub struct Mark<'a> {
    pub file: &'a SourceFile,
    /// The innermost item that it bears on.
    pub item: Option<&'a Item>,
    pub kind: MarkKind,
    /// A line less the space around it. It is empty for what was removed.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    /// An attribute, a signature or a header changed.
    Head,
    /// A line of a body changed, or one that stands between items.
    Line,
    /// Lines of a body, or between items, were removed or replaced by fewer.
    Removal,
    Doc,
}

/// A changed data file counts as a change to the lines that name it.
pub fn marks<'a>(changes: &[FileChange], project: &'a Project) -> Vec<Mark<'a>> {
    let files = changes.par_iter();
    let files = files.filter_map(|change| Some((project.file(&change.path)?, change)));
    let mut marks: Vec<_> = files
        .flat_map_iter(|(file, change)| in_file(file, change, &project.syntax))
        .collect();
    let data = changes.iter().filter(|change| change.is_of_data(project));
    let data = data.flat_map(|change| change.renamed_from.iter().chain([&change.path]));
    let data = Vec::from_iter(data);
    for file in project.files.iter().filter(|_| !data.is_empty()) {
        for (line, is_doc) in lines_that_name(file, &data) {
            let span = trimmed(&file.text, line);
            let kind = if is_doc {
                MarkKind::Doc
            } else {
                MarkKind::Line
            };
            let item = file.item_at(span.start);
            marks.push(Mark {
                file,
                item,
                kind,
                span,
            });
        }
    }
    marks
}

fn in_file<'a>(file: &'a SourceFile, change: &FileChange, syntax: &SyntaxIndex) -> Vec<Mark<'a>> {
    let old_file = before(file, change, syntax);
    let (old, old_units) = old_file.as_ref().map(cut).unwrap_or_default();
    let (new, new_units) = cut(file);
    let changes = ChangeSet::between(&old_units, &new_units);
    let gone = Vec::from_iter(changes.gone().map(|unit| unit as usize));
    let (predecessors, removed) = pair_up(
        changes.fresh().map(|unit| &new_units[unit as usize].name),
        gone.iter().map(|&unit| &old_units[unit].name),
    );

    let mut marks = Vec::new();
    let mut mark = |(item, kind), span| {
        marks.push(Mark {
            file,
            item,
            kind,
            span,
        })
    };
    let place_of = |run: &ChangedLines| Span::at(file.text.line_span(run.new.start).start);
    for (unit, predecessor) in changes.fresh().zip(predecessors) {
        let (now, was) = (
            &new[unit as usize],
            predecessor.map(|it| &old[gone[it as usize]]),
        );
        let is_told = old_file.is_some() && explain(&change.runs, was, now);
        for run in if is_told {
            &change.runs[..]
        } else {
            &[ChangedLines::ALL]
        } {
            for &line in now.lines.range(run.new.clone()) {
                mark(subject(now, MarkKind::Line), trimmed(&file.text, line));
            }
            if was.is_some_and(|was| was.count_in(&run.old) > now.count_in(&run.new)) {
                mark(subject(now, MarkKind::Removal), place_of(run));
            }
        }
    }
    for was in removed.into_iter().map(|it| &old[gone[it as usize]]) {
        let run = change.runs.iter().find(|run| was.count_in(&run.old) > 0);
        if let Some((heir, run)) = heir(file, was).zip(run) {
            mark(heir, place_of(run));
        }
    }
    marks
}

fn cut(file: &SourceFile) -> (Vec<ItemPart<'_>>, Vec<Unit>) {
    let parts = parts(file);
    let units = parts.iter().map(|part| part.unit(file)).collect();
    (parts, units)
}

/// Whether a diff's lines are all that differs in a part. They are not if it shows a statement as
/// staying put, and the border between two functions as moving past it.
fn explain(runs: &[ChangedLines], was: Option<&ItemPart>, now: &ItemPart) -> bool {
    let added: usize = runs.iter().map(|run| now.count_in(&run.new)).sum();
    let lost = |was: &ItemPart| runs.iter().map(|run| was.count_in(&run.old)).sum::<usize>();
    // Only the diff can tell which of two blocks that look alike is the new one.
    now.item.is_none_or(Item::is_container)
        || now.lines.len() - added == was.map_or(0, |was| was.lines.len() - lost(was))
}

/// The file before the change, unless that is unknown or cannot be parsed.
fn before(file: &SourceFile, change: &FileChange, syntax: &SyntaxIndex) -> Option<SourceFile> {
    let text = change.old.clone()?;
    let items = match file.role {
        Role::Code | Role::Test => syntax.file(&text, file.edition).map(|it| it.items.clone()),
        _ => Ok(Vec::new()),
    };
    let items = items.inspect_err(
        |why| debug!(file = %file.path, why, "all of it counts as changed, since its old text does not parse"),
    );
    Some(SourceFile {
        items: items.ok()?,
        text,
        ..file.clone()
    })
}

fn subject<'a>(part: &ItemPart<'a>, in_body: MarkKind) -> (Option<&'a Item>, MarkKind) {
    match part.kind {
        PartKind::Head => (part.item, MarkKind::Head),
        PartKind::Body => (part.item, in_body),
        PartKind::Docs => (part.item, MarkKind::Doc),
    }
}

/// Where the loss of a whole part is felt. An item that is gone touches none of its neighbours.
fn heir<'a>(file: &'a SourceFile, gone: &ItemPart) -> Option<(Option<&'a Item>, MarkKind)> {
    let path = gone.item.map_or(&[][..], |item| &item.path);
    let today = |path: &[String]| file.items.iter().find(|item| item.path == path);
    match (gone.kind, gone.item.map(|item| item.kind)) {
        (PartKind::Docs, _) => Some((today(path), MarkKind::Doc)),
        // An `impl` may have run without being named, as `Drop` does.
        (PartKind::Head, Some(ItemKind::Impl)) => {
            Some((today(&path[..path.len() - 1]), MarkKind::Line))
        }
        (PartKind::Body, None) => Some((None, MarkKind::Removal)),
        _ => None,
    }
}

fn trimmed(text: &Text, line: u32) -> Span {
    let span = text.visible_line(line);
    let rest = text[span].trim_start();
    let start = span.end - rest.len();
    Span::new(start, start + rest.trim_end().len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::faults::sample_project;

    /// The diff has `-`, `+` or a space before each line, and `|` for a line end.
    #[track_caller]
    fn check(diff: &str, expected: &str) {
        let (mut old, mut new, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        let lines = Vec::from_iter(diff.split('|').map(|line| line.split_at(1)));
        for run in lines.chunk_by(|a, b| (a.0 == " ") == (b.0 == " ")) {
            let (old_start, new_start) = (old.len() as u32 + 1, new.len() as u32 + 1);
            old.extend(run.iter().filter(|it| it.0 != "+").map(|it| it.1));
            new.extend(run.iter().filter(|it| it.0 != "-").map(|it| it.1));
            runs.extend((run[0].0 != " ").then_some(ChangedLines {
                old: old_start..old.len() as u32 + 1,
                new: new_start..new.len() as u32 + 1,
            }));
        }
        let change = FileChange {
            old: Some(Text::new(old.join("\n"))),
            runs,
            ..FileChange::added("src/lib.rs".into())
        };
        let project = sample_project(&[("src/lib.rs", &new.join("\r\n"))]);
        let describe = |mark: &Mark| {
            let item = mark.item.map_or("file".into(), |it| it.path.join("::"));
            format!("{:?} {item}", mark.kind)
        };
        let mut found = Vec::from_iter(marks(&[change], &project).iter().map(describe));
        found.dedup();
        assert_eq!(found.join(", "), expected, "{diff}");
    }

    #[test]
    fn a_mark_says_what_part_of_which_item_changed() {
        check(" fn a() {|-x();|+y();| }", "Line a");
        check(" fn a() {|-x();| y();| }", "Removal a");
        check("-#[inline]| fn a() {| }", "Head a");
        check("-// touchstone: skip slow| fn a() {| }", "Head a");
        check("-/// Docs.| fn a() {| }", "Doc a");
        check("-/// A.|+/// B.| #[m]| fn a() {}", "Head a, Doc a");
        check(" fn a() {| m! {|-/// A.|+/// B.| }| }", "Line a, Doc a");
        check("-impl<T> A {|+impl<U> A {| fn a() {}| }", "Head A");
        check(" mod m {|-use x;| use y;| }", "Removal m");
        check(" mod m {|-impl Drop for A {}| }", "Line m");
        check(" fn a() {|-// One.|+// Two.|+| }", "");
    }

    #[test]
    fn a_neighbour_is_spared_however_the_diff_is_aligned() {
        check(
            " #[test]|+fn a() {|+}|+#[test]| fn b() {| }",
            "Head a, Line a",
        );
        check(" fn a() {|+}|+fn b() {| }", "Head b, Line b");
        check(" #[test]|-fn a() {|-}|-#[test]| fn b() {| }", "");
        check(" fn a() {|-}|-fn b() {| }", "");
        check("-fn a() {}| fn b() {}|+fn a() {}", "");
    }

    #[test]
    fn all_counts_as_changed_where_the_diff_does_not_tell() {
        check(
            " fn a() {|+}|+fn b() {| x();|-}|-fn b() {| }",
            "Line a, Line b",
        );
        check("-fn (| fn a() {| }", "Head a, Line a");
    }
}
