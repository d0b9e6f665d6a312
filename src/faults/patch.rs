//! A fault's patch as a unified diff.
//!
//! The edits already say what changes, so no diff algorithm has to read the whole file.

use crate::model::{Edit, Fault, Text, apply_edits};
use crate::project::Project;

const CONTEXT: u32 = 3;

/// A diff that `git apply` takes at the workspace root.
pub fn patch(project: &Project, fault: &Fault) -> String {
    diff(project, &fault.edits)
}

/// The edits are sorted.
pub fn diff(project: &Project, edits: &[Edit]) -> String {
    let mut diff = String::new();
    for edits in edits.chunk_by(|a, b| a.file == b.file) {
        let path = &edits[0].file;
        let file = project
            .file(path)
            .expect("a fault edits files of its project");
        diff += &format!(
            "--- {}\n+++ {}\n",
            header("a", path.as_str()),
            header("b", path.as_str())
        );
        let changes = changes(&file.text, edits);
        let mut shift = 0;
        for hunk in changes.chunk_by(|a, b| b.first <= a.end + 2 * CONTEXT) {
            write_hunk(&mut diff, &file.text, hunk, &mut shift);
        }
    }
    diff
}

/// Git ends a name that has a space with a tab, and quotes one that has stranger characters.
fn header(side: &str, path: &str) -> String {
    let escapes = [
        ('\\', r"\\"),
        ('"', r#"\""#),
        ('\t', r"\t"),
        ('\n', r"\n"),
        ('\r', r"\r"),
    ];
    let escape = |path: String, (from, to)| path.replace(from, to);
    match escapes.into_iter().fold(path.to_owned(), escape) {
        escaped if escaped != path => format!("\"{side}/{escaped}\""),
        _ if path.contains(' ') => format!("{side}/{path}\t"),
        _ => format!("{side}/{path}"),
    }
}

/// The lines `first..end`, and what they become.
struct ChangedLines {
    first: u32,
    end: u32,
    new: String,
}

fn changes(text: &Text, edits: &[Edit]) -> Vec<ChangedLines> {
    let share_a_line = |a: &Edit, b: &Edit| text.line_of(b.span.start) <= text.line_of(a.span.end);
    let change = |edits: &[Edit]| {
        let first = text.line_of(edits[0].span.start);
        let last = text.line_of(edits[edits.len() - 1].span.end);
        let span = text.line_span(first).join(text.line_span(last));
        let patched = apply_edits(text.as_str(), span, edits);
        let old: Vec<&str> = text[span].split_inclusive('\n').collect();
        let new: Vec<&str> = patched.split_inclusive('\n').collect();
        // Git refuses a hunk with no change, so a no-op keeps its lines.
        let (head, tail) = if old == new {
            (0, 0)
        } else {
            common_ends(&old, &new)
        };
        ChangedLines {
            first: first + head as u32,
            end: first + (old.len() - tail) as u32,
            new: new[head..new.len() - tail].concat(),
        }
    };
    edits.chunk_by(share_a_line).map(change).collect()
}

fn common_ends(old: &[&str], new: &[&str]) -> (usize, usize) {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tails = old[head..].iter().rev().zip(new[head..].iter().rev());
    (head, tails.take_while(|(a, b)| a == b).count())
}

/// `shift` is how many lines the earlier hunks have added.
fn write_hunk(diff: &mut String, text: &Text, changes: &[ChangedLines], shift: &mut i64) {
    let old = |sign, lines: std::ops::Range<u32>| {
        let lines = lines.map(move |line| (sign, &text[text.line_span(line)]));
        lines.filter(|(_, line)| !line.is_empty())
    };
    let start = changes[0].first.saturating_sub(CONTEXT).max(1);
    let (mut lines, mut next) = (Vec::new(), start);
    for change in changes {
        lines.extend(old(' ', next..change.first));
        lines.extend(old('-', change.first..change.end));
        lines.extend(change.new.split_inclusive('\n').map(|line| ('+', line)));
        next = change.end;
    }
    lines.extend(old(' ', next..next + CONTEXT));

    let count = |other| lines.iter().filter(|(sign, _)| *sign != other).count() as i64;
    let (before, after) = (count('+'), count('-'));
    let range = |start: i64, count: i64| format!("{},{count}", start - i64::from(count == 0));
    let start = i64::from(start);
    *diff += &format!(
        "@@ -{} +{} @@\n",
        range(start, before),
        range(start + *shift, after)
    );
    *shift += after - before;
    for (sign, line) in lines {
        diff.push(sign);
        diff.push_str(line);
        if !line.ends_with('\n') {
            diff.push_str("\n\\ No newline at end of file\n");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::faults::harness::discovered;
    use crate::faults::sample::project;
    use crate::model::Span;

    /// A file's path, its text, and the first matches to replace in it, in order.
    type Case<'a> = (&'a str, &'a str, &'a [(&'a str, &'a str)]);

    /// Lets git apply the patch, and compares the files with what the edits give.
    fn check_with_git(files: &[Case]) {
        let folder = tempfile::tempdir().unwrap();
        let mut fault = discovered("fn f() { g() }").remove(0);
        fault.edits.clear();
        for &(path, text, replacements) in files {
            fs_err::write(folder.path().join(path), text).unwrap();
            fault.edits.extend(replacements.iter().map(|&(old, new)| {
                let start = if old.is_empty() {
                    text.len()
                } else {
                    text.find(old).unwrap()
                };
                let span = Span::new(start, start + old.len());
                Edit {
                    file: path.into(),
                    span,
                    replacement: new.to_owned(),
                }
            }));
        }
        let sources: Vec<_> = files.iter().map(|&(path, text, _)| (path, text)).collect();
        let diff = patch(&project(&sources), &fault);
        fs_err::write(folder.path().join("fault.diff"), &diff).unwrap();
        let git = std::process::Command::new("git")
            .args(["-c", "core.autocrlf=false", "apply", "fault.diff"])
            .env("GIT_CEILING_DIRECTORIES", folder.path().parent().unwrap())
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(git.status.success(), "{git:?}\n{diff}");
        for (path, text) in sources {
            let edits = fault.edits.iter().filter(|edit| edit.file == path);
            let expected = apply_edits(text, Span::new(0, text.len()), edits);
            assert_eq!(
                fs_err::read_to_string(folder.path().join(path)).unwrap(),
                expected
            );
        }
    }

    #[test]
    fn git_takes_every_kind_of_file() {
        let long: String = (0..30).map(|line| format!("<{line}>\n")).collect();
        check_with_git(&[
            (
                "bom.rs",
                "\u{feff}a\r\nb\r\nc\r\n",
                &[("a", "x"), ("c", "y")],
            ),
            ("cut.rs", "a\nb", &[("b", "c")]),
            ("ends.rs", "a\nb", &[("a", "c")]),
            ("gains.rs", "a\n", &[("", "b")]),
            ("empty.rs", "", &[("", "a\n")]),
            ("joined.rs", "a\nb\nc\n", &[("a\n", "x "), ("c\n", "")]),
            (
                "long.rs",
                &long,
                &[("<1>\n", ""), ("<8>", "a\nb\nc"), ("<25>\n<26>", "d")],
            ),
            ("same.rs", "a\n", &[("a", "a")]),
            ("zwei wörter.rs", "ä\n", &[("ä", "ö")]),
        ]);
    }

    #[test]
    fn a_hunk_has_three_lines_of_context() {
        let source = "//1\n//2\n//3\n//4\nconst A: bool = !B;\n//6\n";
        let diff = patch(&project(&[("src/lib.rs", source)]), &discovered(source)[0]);
        let hunk =
            "@@ -2,5 +2,5 @@\n //2\n //3\n //4\n-const A: bool = !B;\n+const A: bool = B;\n //6\n";
        assert_eq!(diff, format!("--- a/src/lib.rs\n+++ b/src/lib.rs\n{hunk}"));
    }
}
