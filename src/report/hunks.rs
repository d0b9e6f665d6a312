//! Reads a fault's patch back. Source shown from it is always the source that was judged.

use diffy::Line;
use diffy::patch_set::{ParseOptions, PatchSet};

pub struct Hunk {
    pub file: String,
    pub first_line: u32,
    /// Each line's sign (a space, `-` or `+`), and its text with no line end.
    pub lines: Vec<(char, String)>,
}

/// Empty if the text is no unified diff.
pub fn hunks(patch: &str) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for file in PatchSet::parse(patch, ParseOptions::unidiff()) {
        let Some(patch) = file.as_ref().ok().and_then(|it| it.patch().as_text()) else {
            return Vec::new();
        };
        let path = patch.original().unwrap_or_default();
        hunks.extend(patch.hunks().iter().map(|hunk| Hunk {
            file: path.strip_prefix("a/").unwrap_or(path).to_owned(),
            first_line: hunk.old_range().start() as u32,
            lines: hunk.lines().iter().map(signed).collect(),
        }));
    }
    hunks
}

fn signed(line: &Line<str>) -> (char, String) {
    let (sign, text) = match line {
        Line::Context(text) => (' ', text),
        Line::Delete(text) => ('-', text),
        Line::Insert(text) => ('+', text),
    };
    let text = text.trim_start_matches('\u{feff}');
    (sign, text.trim_end_matches(['\r', '\n']).to_owned())
}

/// The changed lines alone, with no line numbers, context or shared indentation. `@@` stands
/// between changes, and names each file but `home`. A run of one sign is cut at `longest_run`.
pub fn changed_lines(patch: &str, home: &str, longest_run: usize) -> Vec<String> {
    let hunks = hunks(patch);
    if hunks.is_empty() {
        // A patch that cannot be read is still shown.
        return patch.lines().map(String::from).collect();
    }
    let is_change = |(sign, _): &(char, String)| *sign != ' ';
    let lines = hunks.iter().flat_map(|hunk| &hunk.lines);
    let written = lines.filter(|line| is_change(line) && !line.1.trim().is_empty());
    let indent_of = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
    let indent = written.map(|(_, text)| indent_of(text)).min().unwrap_or(0);

    let mut shown = Vec::new();
    let mut file = home;
    for hunk in &hunks {
        for change in hunk.lines.split(|line| !is_change(line)) {
            if change.is_empty() {
                continue;
            }
            if std::mem::replace(&mut file, &hunk.file) != hunk.file {
                shown.push(format!("@@ {file}"));
            } else if !shown.is_empty() {
                shown.push("@@".to_owned());
            }
            for run in change.chunk_by(|a, b| a.0 == b.0) {
                // A deleted statement leaves its indentation behind.
                if matches!(run, [('+', text)] if text.trim().is_empty()) && change.len() > 1 {
                    continue;
                }
                let is_cut = run.len() - 1 > longest_run;
                let kept = if is_cut { longest_run } else { run.len() };
                for (sign, text) in &run[..kept] {
                    let line = format!("{sign} {}", text.get(indent..).unwrap_or_default());
                    shown.push(line.trim_end().to_owned());
                }
                if is_cut {
                    shown.push(format!("{} … {} more lines", run[0].0, run.len() - kept));
                }
            }
        }
    }
    shown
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
