//! Finds a diff's files in the tree, and makes sure that they are as the diff leaves them.

use super::{ChangedLines, FileChange};
use crate::model::{Problem, Problems, Span, Text, relative};
use crate::project::diff::{self, FileDiff, Line, Side, bare};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::HashSet;
use tracing::debug;

const MAKE_AGAIN: &str = "the tree must be as the diff leaves it; make the diff again with `git diff --no-color BASE`, or use `--since BASE`";
const MAX_PROBLEMS: usize = 10;

pub struct WorkingTree<'a> {
    /// The workspace root, absolute.
    pub root: &'a Utf8Path,
    /// The absolute folders that the diff's paths may start from, likeliest first.
    pub starts: &'a [Utf8PathBuf],
    /// The text at an absolute path: `None` if nothing is there, and empty if it is no file.
    pub read: &'a dyn Fn(&Utf8Path) -> Option<String>,
}

/// Why a file is not as the diff leaves it, and the line of the diff that shows so.
type Mismatch = (String, Span);

/// `name` is only for messages.
pub fn changes(name: &str, diff: &Text, tree: &WorkingTree) -> Result<Vec<FileChange>, Problems> {
    let files = files(name, diff)?;
    let is_prefixed = |file: &FileDiff| !file.may_have_prefix || file.path.find('/') == Some(1);
    let prefix_first = files.iter().all(is_prefixed);
    let mut best: Option<((usize, usize), Vec<_>)> = None;
    for has_prefix in [prefix_first, !prefix_first] {
        for start in tree.starts {
            let reading = PathReading {
                tree,
                start,
                has_prefix,
            };
            let found = Vec::from_iter(files.iter().map(|file| reading.change(file)));
            // Where the files are comes first: a deleted one is absent from every wrong place too.
            let misfit = (
                files.iter().map(|file| reading.missing_parts(file)).sum(),
                found.iter().filter(|it| it.is_err()).count(),
            );
            if best.as_ref().is_none_or(|(least, _)| misfit < *least) {
                best = Some((misfit, found));
            }
        }
    }
    let (mut changes, mut problems) = (Vec::new(), Vec::new());
    for found in best.into_iter().flat_map(|(_, found)| found) {
        match found {
            Ok(change) => changes.push(change),
            Err((why, line)) => problems.push(
                Problem::new(format!("the diff does not match the tree: {why}"))
                    .at(name, diff, line, "here")
                    .help(MAKE_AGAIN),
            ),
        }
    }
    problems.truncate(MAX_PROBLEMS);
    Problems(problems).or(changes)
}

/// For a diff that git has just made at the first of the starts. Where git's filters make a file
/// differ from what the diff shows, all of it counts as changed.
pub fn changes_from_git(diff: &Text, tree: &WorkingTree) -> Result<Vec<FileChange>, Problems> {
    let reading = PathReading {
        tree,
        start: tree.starts.first().map_or(tree.root, |start| start),
        has_prefix: true,
    };
    let change = |file: &FileDiff| {
        let unknown = |(why, _): Mismatch| {
            debug!(why, "all of a file counts as changed");
            FileChange::unknown(reading.in_workspace(reading.name(file)))
        };
        reading.change(file).unwrap_or_else(unknown)
    };
    Ok(files("git diff", diff)?.iter().map(change).collect())
}

fn files<'a>(name: &str, diff: &'a Text) -> Result<Vec<FileDiff<'a>>, Problems> {
    let refuse = |why: &str, line| {
        let problem = Problem::new(format!("`{name}` cannot be used: {why}"));
        Problems(vec![problem.at(name, diff, line, "here").help(MAKE_AGAIN)])
    };
    let files = diff::files(diff).map_err(|it| refuse(it.why, it.line))?;
    let mut seen = HashSet::new();
    let mut kept = files.iter().filter(|file| !file.is_deleted);
    match kept.find(|file| !seen.insert(&file.path)) {
        Some(file) => Err(refuse(
            "it changes one file twice, as a series of commits does",
            file.header,
        )),
        None => Ok(files),
    }
}

/// One way to take the diff's paths.
struct PathReading<'a> {
    tree: &'a WorkingTree<'a>,
    start: &'a Utf8Path,
    has_prefix: bool,
}

impl PathReading<'_> {
    fn name<'f>(&self, file: &'f FileDiff) -> &'f str {
        let split = file.path.split_once('/');
        let split = split.filter(|_| self.has_prefix && file.may_have_prefix);
        split.map_or(&file.path, |(_, rest)| rest)
    }

    fn in_workspace(&self, name: &str) -> Utf8PathBuf {
        let path: Utf8PathBuf = self.start.join(name).components().collect();
        relative(self.tree.root, &path)
    }

    fn missing_parts(&self, file: &FileDiff) -> usize {
        let path = self.start.join(self.name(file));
        let is_missing = |part: &&Utf8Path| (self.tree.read)(part).is_none();
        path.ancestors().take_while(is_missing).count()
    }

    fn change(&self, file: &FileDiff) -> Result<FileChange, Mismatch> {
        let name = self.name(file);
        let today = (self.tree.read)(&self.start.join(name));
        let mut lines = file.hunks.iter().flat_map(|hunk| &hunk.lines);
        // `diff -N` shows a deleted file as an emptied one.
        let is_emptied = lines.all(|line| line.side == Side::Old)
            && (file.hunks.first()).is_some_and(|hunk| hunk.new_lines_before == 0);
        let today = match today {
            Some(_) if file.is_deleted => {
                return Err((format!("`{name}` has not been deleted"), file.header));
            }
            None if !file.is_deleted && !is_emptied => {
                return Err((format!("there is no `{name}`"), file.header));
            }
            today => today.unwrap_or_default(),
        };
        let mut change = FileChange::unknown(self.in_workspace(name));
        change.renamed_from = (file.renamed_from.as_deref()).map(|old| self.in_workspace(old));
        if !file.is_opaque {
            let (old, runs) = undo(file, name, &today)?;
            if file.is_new && !old.is_empty() {
                return Err((format!("`{name}` has more lines"), file.header));
            }
            (change.old, change.runs) = (Some(Text::new(old)), runs);
            change.new = Some(Text::new(today));
        }
        Ok(change)
    }
}

/// The file's text before the diff, and the lines that differ.
fn undo(file: &FileDiff, name: &str, today: &str) -> Result<(String, Vec<ChangedLines>), Mismatch> {
    let today: Vec<&str> = today.split_inclusive('\n').map(bare).collect();
    let (mut old, mut runs, mut done) = (Vec::<&str>::new(), Vec::new(), 0);
    for hunk in &file.hunks {
        let mismatch = |line: usize| {
            (
                format!("line {} of `{name}` differs", line.saturating_add(1)),
                hunk.header,
            )
        };
        let unchanged = today.get(done..hunk.new_lines_before);
        old.extend(unchanged.ok_or_else(|| mismatch(hunk.new_lines_before))?);
        done = hunk.new_lines_before;
        let is_context = |line: &Line| line.side == Side::Both;
        for run in hunk.lines.chunk_by(|a, b| is_context(a) == is_context(b)) {
            let (old_start, new_start) = (old.len(), done);
            for line in run {
                if line.side != Side::New {
                    old.push(line.text);
                }
                if line.side != Side::Old {
                    // Editors and mail strip the spaces at the end of a diff's lines.
                    if today.get(done).map(|it| it.trim_end()) != Some(line.text.trim_end()) {
                        return Err(mismatch(done));
                    }
                    done += 1;
                }
            }
            let lines = |from: usize, to: usize| from as u32 + 1..to as u32 + 1;
            if !is_context(&run[0]) && old[old_start..] != today[new_start..done] {
                runs.push(ChangedLines {
                    old: lines(old_start, old.len()),
                    new: lines(new_start, done),
                });
            }
        }
    }
    old.extend(&today[done..]);
    Ok((old.iter().flat_map(|line| [line, "\n"]).collect(), runs))
}
