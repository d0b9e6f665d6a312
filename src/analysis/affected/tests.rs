use super::*;
use crate::change::diff::{WorkingTree, changes};
use crate::evidence::sample::{evidence, fault};
use crate::evidence::{Accepted, Evidence};
use crate::faults::{self, sample_project};
use crate::model::config::ConfigFile;
use crate::model::{Document, TestKind, Text};
use std::collections::{BTreeMap, BTreeSet};

const LIB: &str = "\
const BASE: u8 = 10;
const LIMIT: u8 = BASE;

/// ```
/// assert!(demo::small(1));
/// ```
pub fn small(n: u8) -> bool {
    n < LIMIT
}

// implements: K2
pub fn sum(
    a: u8,
) -> u8 {
    let b = a * a;
    // The total.
    check(b);
    a + b
}

pub fn other(a: u8) -> u8 {
    a % a
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unit() {
        assert_eq!(other(1), 0);
    }
}
";

const SUITE: &str = "\
struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        verify();
    }
}

fn close(a: u8) {
    assert!(a > 1);
}

fn expect(a: u8) {
    close(a);
}

#[test]
fn helped() {
    expect(demo::sum(2));
}

#[test]
fn reads() {
    let _guard = Guard;
    read(\"data/cases.txt\");
}
";

const CONFIG: &str = "\
[generate]
families = ['named', 'classic']

[specs]
files = ['spec.md']

[[fault]]
name = 'first'
breaks = ['K1']
in = 'other'
find = 'a % a'
replace = '9'

[[fault]]
name = 'second'
patch = './second.diff'
";

const PATCH: &str = "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -22 +22 @@\n-    a % a\n+    7\n";
const ACCEPTED: &str = "format = 1\n[[survivor]]\nfile = 'src/lib.rs'\nid = '1'\nchange = 'c'\nfault = 'replace * with + in sum'\n";

/// Each test, where it is written, and the one fault that it killed.
const KILLS: [(&str, &str, &str); 4] = [
    (
        "src/lib.rs - small",
        "src/lib.rs",
        "replace < with > in small",
    ),
    ("tests::unit", "src/lib.rs", "replace % with + in other"),
    ("helped", "tests/suite.rs", "replace * with + in sum"),
    ("reads", "tests/suite.rs", "replace + with - in sum"),
];

/// The faults that are watched, by the short names that the cases use.
const WATCHED: [(&str, &str); 6] = [
    ("<", KILLS[0].2),
    ("%", KILLS[1].2),
    ("*", KILLS[2].2),
    ("+", KILLS[3].2),
    ("first", "first"),
    ("second", "second"),
];

fn earlier() -> Evidence {
    let kills = KILLS.iter().zip(0..);
    let faults = kills.map(|(kill, test)| fault(kill.2).killed_by(&[test]));
    let mut earlier = evidence(&KILLS.map(|kill| kill.0), faults);
    for (test, (_, file, _)) in earlier.tests.iter_mut().zip(KILLS) {
        test.file = Some(file.to_owned());
    }
    earlier.tests[0].kind = TestKind::Doctest;
    earlier
}

/// Replaces `from` with `to` in one file, and gives the watched faults that the diff affects.
fn affected(path: &str, from: &str, to: &str) -> BTreeSet<&'static str> {
    let mut files: BTreeMap<&str, String> = [
        ("src/lib.rs", LIB),
        ("tests/suite.rs", SUITE),
        ("mutants.toml", CONFIG),
        ("second.diff", PATCH),
        ("accepted.toml", ACCEPTED),
        ("spec.md", "- **K1** One holds.\n- **K2** Two holds.\n"),
        ("data/cases.txt", "1\n"),
        ("tests/snapshots/a.snap", "1\n"),
        ("README.md", "Words.\n"),
        ("Cargo.toml", "[package]\nversion = '1'\n"),
    ]
    .map(|(path, text)| (path, text.to_owned()))
    .into();
    let old = files[path].clone();
    assert!(old.contains(from), "{from}");
    files.insert(path, old.replacen(from, to, 1));
    let patch = diffy::create_patch(&old, &files[path]).to_string();
    let hunks = &patch[patch.find("@@").unwrap()..];
    let text = Text::new(format!("--- a/{path}\n+++ b/{path}\n{hunks}"));

    let mut project = sample_project(&["src/lib.rs", "tests/suite.rs"].map(|it| (it, &*files[it])));
    let document = |path: &str| Document {
        path: path.into(),
        text: Text::new(&files[path.trim_start_matches("./")]),
    };
    project.specs.push(document("spec.md"));
    project.patches.push(document("./second.diff"));
    let config = ConfigFile {
        path: project.root.join("mutants.toml"),
        config: toml::from_str(&files["mutants.toml"]).unwrap(),
        text: Text::new(&files["mutants.toml"]),
    };
    let tree = WorkingTree {
        root: &project.root,
        starts: std::slice::from_ref(&project.root),
        read: &|path| (files.get(path.strip_prefix(&project.root).ok()?.as_str())).cloned(),
    };
    let diff = Diff {
        changes: &changes("x", &text, &tree).unwrap(),
        project: &project,
        config: &config,
        config_path: "mutants.toml".into(),
        accepted: &Accepted::parse("x".into(), &files["accepted.toml"]).unwrap(),
        accepted_path: "accepted.toml".into(),
        rulebook: &faults::rules(&project, &config).unwrap(),
        earlier: &[&earlier()],
    };
    let faults = faults::discover(&project, &config, None).unwrap().faults;
    let ways = faults.iter().zip(diff.affects(&faults).0);
    let names = Vec::from_iter(ways.filter_map(|(fault, way)| way.map(|_| &*fault.name)));
    let watched = WATCHED.iter().filter(|(_, name)| names.contains(name));
    watched.map(|(short, _)| *short).collect()
}

#[track_caller]
fn check(path: &str, cases: &[(&str, &str, &str)]) {
    let wrong = cases.iter().filter_map(|&(from, to, expected)| {
        let found = affected(path, from, to);
        (found != expected.split_whitespace().collect()).then_some((from, to, expected, found))
    });
    assert_eq!(Vec::from_iter(wrong), [], "{path}");
}

#[test]
fn changed_code_selects_its_faults() {
    check(
        "src/lib.rs",
        &[
            ("a * a", "a * 3", "*"),
            ("    check(b);\n", "", "* +"),
            ("check(b);", "// check(b);", "* +"),
            ("    a: u8,", "    a: u16,", "* +"),
            ("= 10", "= 11", "<"),
            ("The total.", "All of it.", ""),
            ("// implements: K2\n", "", ""),
            ("implements: K2", "implements: K2.", "* +"),
            ("pub fn other", "fn new() {}\n\npub fn other", ""),
        ],
    );
}

#[test]
fn a_changed_killer_selects_what_it_killed() {
    check(
        "src/lib.rs",
        &[
            ("assert_eq!(other(1), 0);", "other(1);", "%"),
            ("    #[test]\n", "", "%"),
            ("    #[test]\n", "    #[test]\n    #[ignore]\n", "%"),
            ("cfg(test)", "cfg(any())", "%"),
            ("super::*", "crate::fake::*", "%"),
            ("/// assert!(demo::small(1));\n", "", "<"),
            ("/// ```\n", "/// ```ignore\n", "<"),
        ],
    );
    let helped = "#[test]\nfn helped() {\n    expect(demo::sum(2));\n}\n\n";
    check(
        "tests/suite.rs",
        &[
            (helped, "", "*"),
            (&SUITE[15..SUITE.find("fn close").unwrap()], "", "* +"),
            ("a > 1", "a > 0", "*"),
            ("        verify();\n", "", "+"),
            (helped, &format!("{helped}#[test]\nfn new() {{}}\n\n"), ""),
        ],
    );
    check("data/cases.txt", &[("1", "2", "+")]);
    check("tests/snapshots/a.snap", &[("1", "2", "< % * +")]);
    check("README.md", &[("Words", "More words", "")]);
    check(
        "Cargo.toml",
        &[
            ("'1'", "'2'", ""),
            ("'1'", "'1'\nautotests = false", "< % * +"),
        ],
    );
}

#[test]
fn changed_settings_select_the_faults_that_they_are_about() {
    check(
        "mutants.toml",
        &[
            ("'9'", "'8'", "first"),
            ("'9'", "\"9\" # Nine.", ""),
            ("'classic']", "'classic']\nskip_calls = ['f']", "< % * +"),
            (
                "[specs]",
                "[tests]\nskip = ['a']\n[specs]",
                "< % * + first second",
            ),
        ],
    );
    check("second.diff", &[("7", "6", "second")]);
    check("accepted.toml", &[(&ACCEPTED[11..], "", "*")]);
    check("spec.md", &[("One", "1", "first"), ("Two", "2", "* +")]);
}
