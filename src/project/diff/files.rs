//! Splits a diff, from git or from `diff -u`, into its files.
//!
//! `diffy` parses each file's part. It passes over all else in silence, so that is checked here.

use super::hunk::{Hunk, Rows, rows};
use crate::model::{Span, Text};
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};

const GIT_HEADER: &str = "diff --git ";

const NO_DIFF: &str = "it is not a unified diff";
const STRAY: &str = "this line lies outside every hunk; check the counts in the `@@` line above";
const NO_FILE: &str = "this hunk follows neither another hunk nor the `---` and `+++` lines";
const ONLY_IN: &str = "it names a file without its text; give `diff` the option -N";
const COMBINED: &str = "it is the combined diff of a merge; compare with one parent";
const MISCOUNTED: &str =
    "a hunk of this file does not have the number of lines that its header says";
const BAD_HEADER: &str = "each hunk's header must read like `@@ -12,3 +12,4 @@`";
const DISORDER: &str = "the hunks of this file overlap, or are out of order";

pub struct Malformed {
    pub why: &'static str,
    pub line: Span,
}

#[derive(Default)]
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
    let (rows, plain) = rows(text);
    let (mut files, mut follows_hunk, mut rest) = (Vec::new(), false, &rows[..]);
    while let [row, after @ ..] = rest {
        let (line, header) = (row.text, row.span);
        let malformed = |why| Malformed { why, line: header };
        let is_named = after.first().is_some_and(|it| it.text.starts_with("+++ "));
        if line.starts_with(GIT_HEADER) || line.starts_with("--- ") && is_named {
            let file = FileDiff::take(&plain[row.plain_start..], &mut rest).map_err(malformed)?;
            follows_hunk = !file.hunks.is_empty();
            files.push(file);
            continue;
        }
        rest = after;
        if line.starts_with("@@") {
            return Err(malformed(NO_FILE));
        } else if line.starts_with("diff --cc ") || line.starts_with("diff --combined ") {
            return Err(malformed(COMBINED));
        } else if line.starts_with("Only in ") && line.contains(": ") {
            return Err(malformed(ONLY_IN));
        } else if follows_hunk && is_stray_change(line) {
            return Err(malformed(STRAY));
        } else if line.starts_with("From ") || line.starts_with("commit ") {
            follows_hunk = false;
        } else if let Some(name) = binary_file(line) {
            files.push(FileDiff {
                path: name.to_owned(),
                may_have_prefix: true,
                is_opaque: true,
                header,
                ..FileDiff::default()
            });
        }
    }
    let first = rows.iter().find(|row| !row.text.trim().is_empty());
    match first.map(|row| row.span) {
        Some(line) if files.is_empty() => Err(Malformed { why: NO_DIFF, line }),
        _ => Ok(files),
    }
}

impl<'a> FileDiff<'a> {
    /// Takes one file's part off the start of `rest`, where `plain` starts too.
    fn take(plain: &str, rest: &mut &Rows<'a>) -> Result<FileDiff<'a>, &'static str> {
        let options = match plain.starts_with(GIT_HEADER) {
            true => ParseOptions::gitdiff(),
            false => ParseOptions::unidiff(),
        };
        // As bytes, since a quoted name need not be UTF-8.
        let parsed = PatchSet::parse_bytes(plain.as_bytes(), options).next();
        let parsed = parsed.ok_or(NO_DIFF)?.map_err(explain)?;
        let hunks = parsed.patch().as_text().map_or(&[][..], |it| it.hunks());

        let ends: &[&str] = match hunks {
            [] => &["@@", "diff ", "--- ", "Only in "],
            _ => &["@@"],
        };
        let is_header = |text: &str| !ends.iter().any(|end| text.starts_with(end));
        let length = 1 + rest[1..].iter().take_while(|it| is_header(it.text)).count();
        let header = rest.split_off(..length).unwrap_or_default();
        // diffy drops the mode on the `index` line, which alone marks an edited symlink or submodule.
        let is_link = |text: &str| text.ends_with(" 120000") || text.ends_with(" 160000");

        let name = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
        let operation = parsed.operation();
        let (path, from) = match operation {
            FileOperation::Create(path) | FileOperation::Delete(path) => (name(path), None),
            FileOperation::Modify { modified, .. } => (name(modified), None),
            FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => {
                (name(to), Some(name(from)))
            }
        };
        Ok(FileDiff {
            may_have_prefix: from.is_none(),
            renamed_from: from.filter(|_| operation.is_rename()),
            is_new: operation.is_create(),
            is_deleted: operation.is_delete(),
            // All of a copy is new code, whatever it was copied from.
            is_opaque: operation.is_copy()
                || parsed.patch().is_binary()
                || header.iter().any(|row| is_link(row.text)),
            changes_mode: parsed.old_mode().is_some() && parsed.new_mode().is_some(),
            header: header[0].span,
            hunks: Vec::from_iter(hunks.iter().map(|it| Hunk::take(&path, it, rest))),
            path,
        })
    }

    /// It changes some lines of a text file, and nothing else about it.
    pub(super) fn is_plain_edit(&self) -> bool {
        !(self.is_new || self.is_deleted || self.is_opaque || self.changes_mode)
            && self.renamed_from.is_none()
    }
}

/// diffy tells the kind of an error only in words.
fn explain(error: impl ToString) -> &'static str {
    let kinds = [
        ("does not match hunk", MISCOUNTED),
        ("in hunk body", MISCOUNTED),
        ("hunk header", BAD_HEADER),
        ("range", BAD_HEADER),
        ("not in order", DISORDER),
    ];
    let error = error.to_string();
    let kind = kinds.iter().find(|(words, _)| error.contains(words));
    kind.map_or(NO_DIFF, |(_, why)| why)
}

fn binary_file(line: &str) -> Option<&str> {
    let names = line.strip_prefix("Binary files ")?;
    Some(names.strip_suffix(" differ")?.rsplit_once(" and ")?.1)
}

/// `git format-patch` ends with `-- `, which is no change.
fn is_stray_change(text: &str) -> bool {
    text.starts_with(['+', '-']) && text.trim_end() != "--"
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file's path, what is special about it, and its number of hunks.
    fn read(diff: &str) -> Result<String, &'static str> {
        let describe = |file: &FileDiff| {
            let flags = [(file.is_opaque, " opaque"), (file.changes_mode, " mode")];
            let flags = String::from_iter(flags.iter().filter(|it| it.0).map(|it| it.1));
            format!("{}{flags} {}", file.path, file.hunks.len())
        };
        let text = Text::new(diff);
        let files = files(&text).map_err(|it| it.why)?;
        Ok(Vec::from_iter(files.iter().map(describe)).join(", "))
    }

    #[test]
    fn each_kind_of_file_leaves_the_next_one_readable() {
        let next = "diff --git a/z b/z\n--- a/z\n+++ b/z\n@@ -1 +1 @@\n-a\n+b\n";
        let edit = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n";
        let git = |rest: &str| format!("diff --git a/x b/x\n{rest}");
        for (diff, expected) in [
            (git("old mode 100644\nnew mode 100755\n"), "b/x mode 0"),
            (git("new file mode 100644\nindex 0..1\n"), "b/x 0"),
            (git(&format!("index 1..2 160000\n{edit}")), "b/x opaque 1"),
            (git("copy from x\ncopy to y z\n"), "y z opaque 0"),
            (git("Binary files a/x and b/x differ\n"), "b/x opaque 0"),
            (
                git("GIT binary patch\nliteral 2\nJcmZQz1ONa700IC2\n\nliteral 0\nHcmV?d00001\n\n"),
                "b/x opaque 0",
            ),
            ("Binary files a/x and b/x differ\n".into(), "b/x opaque 0"),
            (format!("{edit}\\ Kein Zeilenumbruch\n-- \n2.43\n"), "b/x 1"),
            (edit.replace("b/x", r#""b/\351""#), "b/\u{fffd} 1"),
        ] {
            for line_end in ["\n", "\r\n"] {
                let diff = format!("{diff}{next}").replace('\n', line_end);
                assert_eq!(read(&diff), Ok(format!("{expected}, b/z 1")), "{diff}");
            }
        }
    }

    #[test]
    fn each_refusal_has_its_reason() {
        for (hunks, why) in [
            ("@@ -1,2 +1,2 @@\n a\n", MISCOUNTED),
            ("@@ -1,2 +1,2 @@\n a\nprose\n", MISCOUNTED),
            ("@@ -1 +1\n a\n", BAD_HEADER),
            ("@@ -x +1 @@\n a\n", BAD_HEADER),
            ("@@ -5 +5 @@\n a\n@@ -1 +1 @@\n a\n", DISORDER),
            ("@@ -1 +1 @@\n a\nprose\n@@ -5 +5 @@\n a\n", NO_FILE),
        ] {
            assert_eq!(read(&format!("--- a\n+++ b\n{hunks}")), Err(why), "{hunks}");
        }
    }
}
