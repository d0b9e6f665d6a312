//! Turns the diff that a `patch` key names into edits of the source.

use super::anchor::Place;
use super::change::{Change, line_end};
use super::{Context, Key};
use crate::model::{Edit, Problems, SourceFile, Span, Text, shared_bytes};
use crate::project::Project;
use crate::project::diff::{self, Hunk, Side};

const SAVE_AGAIN: &str = "make the change by hand, and save it again with `git diff`";

pub(super) fn changes<'a>(context: Context<'a>, key: &Key) -> Result<Vec<Change<'a>>, Problems> {
    let (project, name) = (context.project, key.get_ref());
    let Some(patch) = project.patches.iter().find(|patch| patch.path == *name) else {
        let problem = context.problem(format!("cannot read the patch `{name}`"), key);
        let help = "`patch` is relative to the folder of this file";
        return Err(Problems(vec![problem.help(help)]));
    };
    let problem = |message: String, span: Span, label: &str| {
        context
            .problem(message, key)
            .at(&patch.path, &patch.text, span, label)
            .help(SAVE_AGAIN)
    };
    let hunks = diff::hunks(&patch.text).map_err(|it| {
        let message = format!("`{name}` cannot be used: {}", it.why);
        Problems(vec![problem(message, it.line, "here")])
    })?;

    let (mut changes, mut problems) = (Vec::new(), Vec::new());
    for hunk in &hunks {
        let Some(file) = file_of(project, &hunk.path) else {
            let message = format!(
                "`{name}` edits `{}`, which is no file of the workspace",
                hunk.path
            );
            problems.push(problem(message, hunk.header, "in this hunk"));
            continue;
        };
        match lines_before(file, hunk) {
            Some(before) => changes.extend(apply(file, hunk, before)),
            None => {
                let message = format!("`{name}` does not apply to `{}`", file.path);
                let problem = problem(
                    message,
                    hunk.header,
                    "the file does not have this hunk's lines",
                );
                let span = line(file, hunk.lines_before);
                problems.push(match span.is_empty() {
                    true => problem,
                    false => Place { file, span }.shown_in(problem, "it should start here"),
                });
            }
        }
    }
    if problems.is_empty() && changes.is_empty() {
        let problem = context.problem(format!("`{name}` changes nothing"), key);
        problems.push(problem.help(format!("it must be a unified diff: {SAVE_AGAIN}")));
    }
    Problems(problems).or(changes)
}

/// The edits of a fault's stored patch, or why it does not apply.
pub fn edits_of(project: &Project, patch: &str) -> Result<Vec<Edit>, String> {
    let (patch, mut edits) = (Text::new(patch), Vec::new());
    for hunk in diff::hunks(&patch).map_err(|it| it.why)? {
        let misfit = || format!("`{}` does not have its lines", hunk.path);
        let file = file_of(project, &hunk.path).ok_or_else(misfit)?;
        let changes = apply(file, &hunk, lines_before(file, &hunk).ok_or_else(misfit)?);
        edits.extend(changes.into_iter().flat_map(|change| change.edits));
    }
    edits.sort();
    match edits.is_empty() {
        true => Err("it changes nothing".to_owned()),
        false => Ok(edits),
    }
}

fn file_of<'a>(project: &'a Project, path: &str) -> Option<&'a SourceFile> {
    let readings = diff::readings(&project.root, path);
    readings.iter().find_map(|path| project.file(path))
}

/// A line by its index from 0. Empty past the end.
fn line(file: &SourceFile, index: usize) -> Span {
    file.text
        .visible_line(u32::try_from(index).map_or(u32::MAX, |it| it.saturating_add(1)))
}

/// Like `git apply`, takes the place nearest to the stated one that has the hunk's old lines.
fn lines_before(file: &SourceFile, hunk: &Hunk) -> Option<usize> {
    let lines: Vec<&str> = file
        .text
        .as_str()
        .split_inclusive('\n')
        // Editors add and strip spaces at the ends of lines.
        .map(|line| diff::bare(line).trim_end())
        .collect();
    let old = hunk.lines.iter().filter(|line| line.side != Side::New);
    let old: Vec<&str> = old.map(|line| line.text.trim_end()).collect();
    if old.is_empty() {
        return Some(hunk.lines_before).filter(|&before| before <= lines.len());
    }
    let fitting = lines
        .windows(old.len())
        .enumerate()
        .filter(|(_, window)| *window == old);
    fitting
        .map(|(before, _)| before)
        .min_by_key(|before| before.abs_diff(hunk.lines_before))
}

/// One change for each run of removed and added lines.
fn apply<'a>(file: &'a SourceFile, hunk: &Hunk, mut before: usize) -> Vec<Change<'a>> {
    let start_of = |index: usize| line(file, index).start;
    let mut changes = Vec::new();
    for run in hunk
        .lines
        .chunk_by(|a, b| (a.side == Side::Both) == (b.side == Side::Both))
    {
        let start = start_of(before);
        before += run.iter().filter(|line| line.side != Side::New).count();
        if run[0].side == Side::Both {
            continue;
        }
        let mut new = String::new();
        for line in run.iter().filter(|line| line.side == Side::New) {
            new += line.text;
            new.extend(line.has_line_end.then(|| line_end(file, start)));
        }
        changes.extend(narrowed(file, Span::new(start, start_of(before)), &new));
    }
    changes
}

/// The bytes that really differ, if any do.
fn narrowed<'a>(file: &'a SourceFile, span: Span, new: &str) -> Option<Change<'a>> {
    let old = &file.text[span];
    if old == new {
        return None;
    }
    let head = shared_bytes(old.chars(), new.chars());
    let tail = shared_bytes(old[head..].chars().rev(), new[head..].chars().rev());
    let span = Span::new(span.start + head, span.end - tail);
    let replacement = new[head..new.len() - tail].to_owned();
    let place = Place { file, span };
    let edits = vec![place.edit(span, replacement)];
    Some(Change { place, edits })
}
