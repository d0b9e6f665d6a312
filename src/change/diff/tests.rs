use super::*;
use camino::Utf8Path;

const FILES: [(&str, &str); 6] = [
    ("/repo/ws/src/lib.rs", "\u{feff}a\r\nb\r\nc\r\n"),
    ("/repo/ws/src/größe 1.rs", "x\n"),
    ("/repo/ws/logo.png", "\0"),
    ("/repo/ws/tests/kept.rs", ""),
    ("/repo/README.md", "r\n"),
    ("/repo/ws/Cargo.toml", ""),
];
const EDIT: &str = "@@ -1,3 +1,3 @@\n a\n-old\n+b\n c\n";

/// A line for each file: its path, its runs, and its old text.
fn read(diff: &str) -> Result<String, String> {
    let read = |path: &Utf8Path| {
        let mut files = FILES.iter();
        let (found, text) = files.find(|(file, _)| Utf8Path::new(file).starts_with(path))?;
        Some(if path == *found { *text } else { "" }.to_owned())
    };
    let tree = WorkingTree {
        root: "/repo/ws".into(),
        starts: &["/repo".into(), "/repo/ws".into()],
        read: &read,
    };
    let line = |change: &FileChange| {
        let from = change.renamed_from.iter().map(|from| format!("{from} => "));
        let runs = change.runs.iter();
        let runs = String::from_iter(runs.map(|run| format!(" {:?}>{:?}", run.old, run.new)));
        let old = change.old.as_ref().map(Text::as_str);
        let told = old.map_or(" unknown".to_owned(), |old| format!("{runs} {old:?}"));
        format!("{}{}{told}", String::from_iter(from), change.path)
    };
    let changes = changes("x.diff", &Text::new(diff), &tree).map_err(|it| it.to_string())?;
    Ok(Vec::from_iter(changes.iter().map(line)).join("\n"))
}

#[test]
fn every_spelling_of_one_edit_reads_alike() {
    let expected = Ok(r#"src/lib.rs 2..3>2..3 "a\nold\nc\n""#.to_owned());
    for (old, new) in [
        ("a/ws/src/lib.rs", "b/ws/src/lib.rs"),
        ("ws/src/lib.rs", "ws/src/lib.rs"),
        ("i/src/lib.rs", "w/src/lib.rs"),
        ("src/lib.rs.orig\t2024-01-01", "./src/lib.rs\t2024-01-02"),
        ("before/src/lib.rs", "after/src/lib.rs"),
        ("/tmp/lib.rs", "/repo/ws/src/lib.rs"),
    ] {
        let diff = format!("Subject: x\n- a list\n---\n--- {old}\n+++ {new}\n{EDIT}-- \n2.4\n");
        assert_eq!(read(&diff), expected, "{new}");
        let windows = format!("\u{feff}{}", diff.replace('\n', "\r\n"));
        assert_eq!(read(&windows), expected, "{new}");
    }
}

#[test]
fn files_are_added_deleted_renamed_and_binary() {
    let odd = r#""a/ws/src/gr\303\266\303\237e 1.rs" "b/ws/src/gr\303\266\303\237e 1.rs""#;
    let new = r#""b/ws/src/gr\303\266\303\237e 1.rs""#;
    let rename = "diff --git a/ws/src/o.rs b/ws/src/lib.rs\nrename from ws/src/o.rs\nrename to ws/src/lib.rs\n";
    for (diff, expected) in [
        ("\n".to_owned(), ""),
        (
            format!("diff --git {odd}\nnew file mode 100644\n--- /dev/null\n+++ {new}\t\n@@ -0,0 +1 @@\n+x\n"),
            r#"src/größe 1.rs 1..1>1..2 """#,
        ),
        (
            "--- a/tests/gone.rs\n+++ /dev/null\n@@ -1 +0,0 @@\n-t\n".to_owned(),
            r#"tests/gone.rs 1..2>1..1 "t\n""#,
        ),
        (
            "--- a/ws/src/lib.rs\n+++ b/ws/src/lib.rs\n@@ -3 +2,0 @@\n-gone\n".to_owned(),
            r#"src/lib.rs 3..4>3..3 "a\nb\ngone\nc\n""#,
        ),
        (rename.to_owned(), r#"src/o.rs => src/lib.rs "a\nb\nc\n""#),
        (
            format!("{rename}--- a/ws/src/o.rs\n+++ b/ws/src/lib.rs\n{EDIT}"),
            r#"src/o.rs => src/lib.rs 2..3>2..3 "a\nold\nc\n""#,
        ),
        (
            "diff --git a/ws/logo.png b/ws/logo.png\nBinary files a/ws/logo.png and b/ws/logo.png differ\n".to_owned(),
            "logo.png unknown",
        ),
        (
            "--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-r\r\n+r\n".to_owned(),
            r#"../README.md "r\n""#,
        ),
    ] {
        assert_eq!(read(&diff).as_deref(), Ok(expected), "{diff}");
    }
}

#[test]
fn a_diff_of_another_tree_or_no_diff_at_all_is_refused() {
    let lib = "--- a/src/lib.rs\n+++ b/src/lib.rs\n";
    for (diff, expected) in [
        (
            format!("{lib}{}", EDIT.replace("+b", "+B")),
            "x.diff:3: the diff does not match the tree: line 2 of `src/lib.rs` differs",
        ),
        (format!("{lib}@@ -9 +9 @@\n-x\n+a\n"), "line 9 of"),
        (format!("{lib}@@ -1 +{},0 @@\n-a\n", usize::MAX), "differs"),
        (lib.replace("lib", "nil") + EDIT, "no `src/nil.rs`"),
        (
            "--- /dev/null\n+++ b/src/lib.rs\n@@ -0,0 +1 @@\n+a\n".to_owned(),
            "has more lines",
        ),
        (
            "--- a/src/lib.rs\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n".to_owned(),
            "has not been deleted",
        ),
        (format!("{lib}@@ -1,3 +1,3 @@\n a\n"), "number of lines"),
        (format!("{lib}{EDIT}+d\n"), "outside every hunk"),
        (format!("{lib}{EDIT}").repeat(2), "one file twice"),
        ("fatal: bad revision\n".to_owned(), "not a unified diff"),
        ("Only in b/src: new.rs\n".to_owned(), "-N"),
    ] {
        let error = read(&diff).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
