//! Reads a fault's patch back. Source shown from it is always the source that was judged.

use crate::model::Text;
use crate::project::diff::{self, Hunk, Line, Side};

/// The changed lines alone, with no line numbers, context or shared indentation. `@@` stands
/// between changes, and names each file but `home`. A run of one sign is cut at `longest_run`.
pub fn changed_lines(patch: &str, home: &str, longest_run: usize) -> Vec<String> {
    let text = Text::new(patch);
    let hunks = diff::hunks(&text).unwrap_or_default();
    if hunks.is_empty() {
        // A patch that cannot be read is still shown.
        return patch.lines().map(String::from).collect();
    }
    let is_change = |line: &Line| line.side != Side::Both;
    let lines = hunks.iter().flat_map(|hunk| &hunk.lines);
    let written = lines.filter(|line| is_change(line) && !line.text.trim().is_empty());
    let indent_of = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
    let indent = written.map(|line| indent_of(line.text)).min().unwrap_or(0);

    let mut shown = Vec::new();
    let mut file = home;
    for hunk in &hunks {
        let changes = hunk.lines.split(|line| !is_change(line));
        for change in changes.filter(|change| !change.is_empty()) {
            if std::mem::replace(&mut file, file_of(hunk)) != file {
                shown.push(format!("@@ {file}"));
            } else if !shown.is_empty() {
                shown.push("@@".to_owned());
            }
            for run in change.chunk_by(|a, b| a.side == b.side) {
                let sign = if run[0].side == Side::Old { '-' } else { '+' };
                // A deleted statement leaves its indentation behind.
                if (sign, run.len(), run[0].text.trim()) == ('+', 1, "") && change.len() > 1 {
                    continue;
                }
                let is_cut = run.len() - 1 > longest_run;
                let kept = if is_cut { longest_run } else { run.len() };
                for Line { text, .. } in &run[..kept] {
                    let line = format!("{sign} {}", text.get(indent..).unwrap_or_default());
                    shown.push(line.trim_end().to_owned());
                }
                if is_cut {
                    shown.push(format!("{sign} … {} more lines", run.len() - kept));
                }
            }
        }
    }
    shown
}

/// A line of a file as it was before the patch, if the patch shows it.
pub fn original_line(patch: &str, file: &str, line: u32) -> Option<String> {
    let text = Text::new(patch);
    let hunks = diff::hunks(&text).ok()?;
    let mut in_file = hunks.iter().filter(|it| file_of(it) == file);
    in_file.find_map(|hunk| {
        let mut original = hunk.lines.iter().filter(|it| it.side != Side::New);
        let index = (line as usize).checked_sub(hunk.lines_before + 1)?;
        Some(original.nth(index)?.text.to_owned())
    })
}

fn file_of<'a>(hunk: &'a Hunk) -> &'a str {
    hunk.path.strip_prefix("b/").unwrap_or(&hunk.path)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &str = "--- a/src/a.rs\n+++ b/src/a.rs\n@@ -7,6 +7,4 @@\n near\n-    a\r\n-      b\n-    c\n\
        +    d\n between\n-    e\n+    f\n--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n-    -- g\n+    h\n";

    #[test]
    fn only_the_changes_are_shown() {
        assert_eq!(
            changed_lines(PATCH, "src/a.rs", usize::MAX).join("|"),
            "- a|-   b|- c|+ d|@@|- e|+ f|@@ q.sql|- -- g|+ h"
        );
    }

    #[test]
    fn a_deletion_shows_no_empty_addition() {
        let patch = "--- a/a.rs\n+++ b/a.rs\n@@ -1 +1 @@\n-    a();\n+    \n";
        assert_eq!(changed_lines(patch, "a.rs", 1), ["- a();"]);
    }

    #[test]
    fn a_patch_that_cannot_be_read_is_shown_whole() {
        assert_eq!(changed_lines("-a\n+b\n", "src/a.rs", 1), ["-a", "+b"]);
    }

    #[test]
    fn gits_headers_and_end_marks_are_understood() {
        let body =
            "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b\n\\ No newline at end of file\n";
        for (file, header) in [
            ("a.rs", "diff --git a/a.rs b/a.rs\n--- a/a.rs\n+++ b/a.rs\n"),
            ("a b.rs", "--- a/a b.rs\t\n+++ b/a b.rs\t\n"),
            ("名.rs", "--- a/名.rs\n+++ b/名.rs\n"),
            ("\".rs", "--- \"a/\\\".rs\"\n+++ \"b/\\\".rs\"\n"),
        ] {
            assert_eq!(
                changed_lines(&format!("{header}{body}"), file, 1),
                ["- a", "+ b"]
            );
        }
    }

    #[test]
    fn a_long_run_is_cut() {
        let lines = changed_lines(PATCH, "src/a.rs", 1);
        assert_eq!(lines[..3], ["- a", "- … 2 more lines", "+ d"]);
    }
}
