use super::*;
use crate::model::{Document, Text};

pub(super) fn with_patch(files: &[(&str, &str)], diff: &str) -> Project {
    let mut project = project(files);
    project.patches.push(Document {
        path: "x.diff".into(),
        text: Text::new(diff),
    });
    project
}

const SOURCE: &str = "fn f() {\n\n    a + b\n}\n";
const DIFF: &str = "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -1,4 +1,4 @@\n fn f() {\n \n-    a + b\n+    a - b\n }\n";

#[test]
fn a_patch_applies_however_it_was_saved_and_edits_only_what_differs() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for diff in [
        DIFF.to_owned(),
        saved(DIFF),
        DIFF.replace("{\n", "{  \n"),
        DIFF.replace("\n \n", "\n\n").trim_end().to_owned(),
        DIFF.replace("a/src", "src")
            .replace("b/src/lib.rs", "./src/lib.rs\t2020-01-01 10:00:00"),
        DIFF.replace("/src", "/demo/src"),
        DIFF.replace("-1,4 +1,4 @@", "-31,4 +31,4 @@ impl T {"),
        format!(
            "From 1 Mon\nSubject: x\n\n- why\n---\n src/lib.rs | 2 +-\n\ndiff --git a b\nindex 1..2\n{DIFF}-- \n2.43.0\n"
        ),
    ] {
        for source in [SOURCE.to_owned(), saved(SOURCE)] {
            let project = with_patch(&[("src/lib.rs", &source)], &diff);
            let fault = fault(&project, "patch = 'x.diff'");
            assert_eq!(
                patched(&project, &fault),
                source.replace('+', "-"),
                "{diff}"
            );
            assert_eq!(
                (fault.edits[0].span.len(), fault.function.as_deref()),
                (1, Some("f"))
            );
        }
    }
}

#[test]
fn a_patch_may_edit_several_files() {
    let diff = "--- \"a/gr\\303\\266\\303\\237e.txt\"\n+++ \"b/gr\\303\\266\\303\\237e.txt\"\n\
        @@ -1,0 +2 @@\n+new\n@@ -2 +3 @@\n-ä\n\\ No newline at end of file\n+ö\n\
        --- a/query.sql\n+++ b/query.sql\n@@ -1,2 +1 @@\n--- note\n select\n";
    let project = with_patch(
        &[("größe.txt", "a\r\nä"), ("query.sql", "-- note\nselect\n")],
        diff,
    );
    assert_eq!(
        patched(&project, &fault(&project, "patch = 'x.diff'")),
        "a\r\nnew\r\nö\r\n|select\n"
    );
}

#[test]
fn a_patch_that_cannot_be_applied_in_full_is_refused() {
    for (diff, expected) in [
        (
            DIFF.replace("a + b", "a * b"),
            "does not apply to `src/lib.rs`: 'x.diff' | @@ -1,4 +1,4 @@ | fn f() {",
        ),
        (
            DIFF.replace("/src", "/other/src"),
            "edits `b/other/src/lib.rs`, which is no file",
        ),
        (DIFF.replace("a - b", "a + b"), "changes nothing"),
        ("some words".to_owned(), "not a unified diff"),
        (
            DIFF.replace(",4", ",9"),
            "does not have the number of lines",
        ),
        (DIFF.replace(",4", ",2"), "lies outside every hunk"),
        (DIFF.replace("-1,4 +1,4", "…"), "must read like"),
        (
            DIFF.replace("a/src/lib.rs", "/dev/null"),
            "can only edit text files",
        ),
        (
            format!("{DIFF}diff --git a/x b/y\nrename from x\nrename to y\n"),
            "can only edit text files",
        ),
        (DIFF.repeat(2), "two edits of this fault overlap"),
    ] {
        let found = complaints(resolve(
            &with_patch(&[("src/lib.rs", SOURCE)], &diff),
            "patch = 'x.diff'",
        ));
        assert!(
            matches!(&found[..], [one] if one.contains(expected)),
            "{diff}: {found:?}"
        );
    }
}
