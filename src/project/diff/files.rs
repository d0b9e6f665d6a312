//! Splits a diff, from git or from `diff -u`, into its files.

use super::Malformed;
use super::hunk::{Hunk, Lines, hunk, lines};
use crate::model::{Span, Text};

const NO_DIFF: &str = "it is not a unified diff";
const STRAY: &str = "this line lies outside every hunk; check the counts in the `@@` line above";
const NO_FILE: &str = "no `---` and `+++` lines name this hunk's file";
const ONLY_IN: &str = "it names a file without its text; give `diff` the option -N";
const COMBINED: &str = "it is the combined diff of a merge; compare with one parent";

pub struct FileDiff<'a> {
    /// As the diff gives it, unquoted.
    pub path: String,
    /// Git's lines about a rename give no `b/`.
    pub may_have_prefix: bool,
    pub renamed_from: Option<String>,
    pub is_new: bool,
    pub is_deleted: bool,
    /// A binary file, a symlink or a submodule.
    pub is_opaque: bool,
    pub changes_mode: bool,
    pub header: Span,
    pub hunks: Vec<Hunk<'a>>,
}

pub fn files(text: &Text) -> Result<Vec<FileDiff<'_>>, Malformed> {
    let lines = lines(text);
    let mut files: Vec<FileDiff> = Vec::new();
    // Whether the last file's `diff --git` line still awaits its `---`, and whether it takes hunks.
    let (mut in_header, mut in_file) = (false, false);
    let mut rest = &lines[..];
    while let [(line, text), after @ ..] = rest {
        let malformed = |why| Malformed { why, line: *line };
        if let Some((old, new)) = file_header(rest) {
            let (is_new, is_deleted) = (old == "/dev/null", new == "/dev/null");
            if !in_header {
                files.push(FileDiff::new(String::new(), *line));
            }
            if let Some(file) = files.last_mut().filter(|file| file.may_have_prefix) {
                file.path = if is_deleted { old } else { new };
                (file.is_new, file.is_deleted) = (is_new, is_deleted);
            }
            (in_header, in_file, rest) = (false, true, &rest[2..]);
            continue;
        }
        if text.starts_with("@@") {
            let file = files.last_mut().filter(|_| in_file);
            let file = file.ok_or(malformed(NO_FILE))?;
            (file.hunks).push(hunk(file.path.clone(), &mut rest).map_err(malformed)?);
            continue;
        }
        rest = after;
        if let Some(names) = text.strip_prefix("diff --git ") {
            files.push(FileDiff::new(second_half(names), *line));
            (in_header, in_file) = (true, false);
        } else if text.starts_with("diff --cc ") || text.starts_with("diff --combined ") {
            return Err(malformed(COMBINED));
        } else if text.starts_with("Only in ") && text.contains(": ") {
            return Err(malformed(ONLY_IN));
        } else if in_file && is_stray_change(text) {
            return Err(malformed(STRAY));
        } else if text.starts_with("From ") || text.starts_with("commit ") {
            (in_header, in_file) = (false, false);
        } else if let Some(file) = files.last_mut().filter(|_| in_header) {
            file.read_header(text);
        } else if let Some(name) = binary_file(text) {
            files.push(FileDiff {
                is_opaque: true,
                ..FileDiff::new(path(name), *line)
            });
        }
    }
    match lines.iter().find(|(_, text)| !text.trim().is_empty()) {
        Some(&(line, _)) if files.is_empty() => Err(Malformed { why: NO_DIFF, line }),
        _ => Ok(files),
    }
}

impl<'a> FileDiff<'a> {
    fn new(path: String, header: Span) -> FileDiff<'a> {
        FileDiff {
            path,
            may_have_prefix: true,
            renamed_from: None,
            is_new: false,
            is_deleted: false,
            is_opaque: false,
            changes_mode: false,
            header,
            hunks: Vec::new(),
        }
    }

    /// It changes some lines of a text file, and nothing else about it.
    pub(super) fn is_plain_edit(&self) -> bool {
        !(self.is_new || self.is_deleted || self.is_opaque || self.changes_mode)
            && self.renamed_from.is_none()
    }

    fn read_header(&mut self, line: &str) {
        let after = |start| line.strip_prefix(start).map(path);
        let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        if let Some(path) = after("rename to ").or(after("copy to ")) {
            (self.path, self.may_have_prefix) = (path, false);
        }
        self.renamed_from = after("rename from ").or(self.renamed_from.take());
        // All of a copy is new code, whatever it was copied from.
        self.is_opaque |= starts(&["Binary files ", "GIT binary patch", "copy to "]);
        self.changes_mode |= starts(&["old mode "]);
        self.is_new |= starts(&["new file mode "]);
        self.is_deleted |= starts(&["deleted file mode "]);
        self.is_opaque |= starts(&["index ", "new file mode ", "deleted file mode "])
            && [" 120000", " 160000"].iter().any(|it| line.ends_with(it));
    }
}

/// Names may hold spaces, but are equally long unless later lines tell of a rename.
fn second_half(names: &str) -> String {
    let names = names.trim_end();
    path(names.get(names.len() / 2 + 1..).unwrap_or(names))
}

fn binary_file(line: &str) -> Option<&str> {
    let names = line.strip_prefix("Binary files ")?;
    Some(names.strip_suffix(" differ")?.rsplit_once(" and ")?.1)
}

/// `git format-patch` ends with `-- `, which is no change.
fn is_stray_change(text: &str) -> bool {
    text.starts_with(['+', '-']) && text.trim_end() != "--"
}

fn file_header(lines: &Lines) -> Option<(String, String)> {
    let [(_, old), (_, new), ..] = lines else {
        return None;
    };
    Some((
        path(old.strip_prefix("--- ")?),
        path(new.strip_prefix("+++ ")?),
    ))
}

/// Drops a timestamp, and undoes git's quoting of unusual names.
fn path(field: &str) -> String {
    let name = field.split('\t').next().unwrap_or(field).trim_end();
    let Some(quoted) = name.strip_prefix('"').and_then(|it| it.strip_suffix('"')) else {
        return name.to_owned();
    };
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, after) = match rest {
            [
                b'\\',
                a @ b'0'..=b'3',
                b @ b'0'..=b'7',
                c @ b'0'..=b'7',
                after @ ..,
            ] => ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), after),
            [b'\\', b't', after @ ..] => (b'\t', after),
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = after;
    }
}
