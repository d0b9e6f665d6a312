//! What people write: sources, the config, anchors, patterns, patches, diffs and specs.

use super::{run, seed};
use crate::change::diff::{ChangedLines, WorkingTree, changes};
use crate::evidence::Snapshot;
use crate::faults::{self, sample_project};
use crate::model::config::ConfigFile;
use crate::model::{Document, Edit, Fault, Problems, Span, Text, apply_edits};
use crate::project::{self, Project};
use crate::report::terminal;
use camino::Utf8Path;

const LIBRARY: &str = r##"const LIMIT: u8 = 10;
macro_rules! twice { ($a:expr) => { $a + $a }; }
mod größe {
    pub fn total(net: u8) -> u8 { net + tax(net) /* é */ + twice!(1) }
}
impl<T> From<Vec<Vec<T>>> for Bag<T> {
    fn from(all: Vec<Vec<T>>) -> Self { log(r#"a"b"#, 'c', 1.0e3,); Bag(all.len() >> 1) }
}
#[cfg(windows)] fn twin() { a.checked_add(b) }
#[cfg(unix)] fn twin() { if let Some(x) = a.checked_add(b * 2) { out.flush()?; } }
"##;
const DIFFS: [&str; 4] = [
    "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -1,2 +1,2 @@\n-const LIMIT: u8 = 10;\n+const LIMIT: u8 = 10 ;\n macro_rules! twice { ($a:expr) => { $a + $a }; }\n",
    "diff --git a/x.txt b/x.txt\nindex 1..2 100644\n--- a/x.txt\t2020-01-01\n+++ b/x.txt\n@@ -1,3 +1,3 @@ é\n a\n-b\n+c\n-d\n\\ No newline at end of file\n+e\n",
    "diff --git \"a/\\303\\251 1\" \"b/x.txt\"\nsimilarity index 90%\nrename from \"\\303\\251 1\"\nrename to x.txt\n--- \"a/\\303\\251 1\"\n+++ \"b/x.txt\"\n@@ -1,0 +2 @@\n+b\n",
    "diff --git a/gone b/gone\ndeleted file mode 100644\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\ndiff --git a/x.txt b/x.txt\nBinary files a/x.txt and b/x.txt differ\n",
];
const DATA: &str = "\u{feff}a\r\nb\nd";

/// Each operator's example, and each short paragraph of the projects that tests judge.
pub fn rust_seeds() -> Vec<String> {
    let operators = faults::catalogue().into_iter().flat_map(|it| it.operators);
    let mut seeds = vec![LIBRARY.to_owned()];
    seeds.extend(operators.map(|it| format!("fn f() {{ {} }}", it.before)));
    for folder in ["awkward", "projects"] {
        let folder = format!("{}/tests/{folder}", env!("CARGO_MANIFEST_DIR"));
        let entries = walkdir::WalkDir::new(folder).sort_by_file_name();
        let entries = entries
            .into_iter()
            .filter_entry(|it| it.file_name() != "target");
        for entry in entries.map(Result::unwrap) {
            if entry.path().extension().is_some_and(|it| it == "rs") {
                let text = fs_err::read_to_string(entry.path()).unwrap_or_default();
                let is_short = |part: &&str| part.len() < 500 && part.contains('{');
                seeds.extend(text.split("\n\n").filter(is_short).map(str::to_owned));
            }
        }
    }
    seeds
}

fn library() -> Project {
    sample_project(&[("src/lib.rs", LIBRARY), ("x.txt", DATA)])
}

fn config(toml: &str) -> Option<ConfigFile> {
    Some(ConfigFile {
        path: "/repository/demo/mutants.toml".into(),
        text: Text::new(toml),
        config: toml::from_str(toml).ok()?,
    })
}

/// A refusal must have something to show.
fn or_shown<T>(result: Result<T, Problems>) -> Option<T> {
    let show = |problems| assert!(!terminal::problems(&problems).is_empty());
    result.map_err(show).ok()
}

fn applied(project: &Project, edits: &[Edit]) -> Vec<String> {
    let apply = |edits: &[Edit]| {
        let text = project.file(&edits[0].file).unwrap().text.as_str();
        apply_edits(text, Span::new(0, text.len()), edits)
    };
    edits.chunk_by(|a, b| a.file == b.file).map(apply).collect()
}

/// The new texts, which another reader of diffs must also get from the fault's patch.
fn patched(project: &Project, fault: &Fault) -> Vec<String> {
    let (texts, patch) = (
        applied(project, &fault.edits),
        faults::patch(project, fault),
    );
    if let [text] = &texts[..] {
        let old = project.file(&fault.edits[0].file).unwrap().text.as_str();
        assert_ne!(old, text, "a fault changes nothing: {}", fault.name);
        let other = diffy::apply(old, &diffy::Patch::from_str(&patch).unwrap());
        assert!(
            other.is_ok_and(|it| it == *text),
            "a patch is not its fault: {patch}"
        );
    }
    texts
}

fn assert_patches_parse(project: &Project, faults: &[Fault]) {
    for fault in faults.iter().filter(|it| it.excluded.is_none()) {
        let text = patched(project, fault).remove(0);
        if let Err(why) = crate::syntax::parse(&Text::new(&text), 2024) {
            panic!("{} breaks the syntax: {why}: {text}", fault.operator);
        }
    }
}

/// One table, from lines of a key and its value, so that few inputs are lost to TOML's syntax.
fn table(heading: &str, lines: &str) -> String {
    let entry = |(key, value): (&str, &str)| match key {
        "line" | "each" => format!("{key} = {value}\n"),
        _ => format!("{key} = {}\n", toml::Value::from(value)),
    };
    let entries = lines.split('\n').filter_map(|line| line.split_once(' '));
    format!("{heading}\n{}", String::from_iter(entries.map(entry)))
}

fn resolves(project: &Project, toml: &str) -> bool {
    let named = config(toml).and_then(|config| or_shown(faults::named(project, &config)));
    named
        .iter()
        .flatten()
        .for_each(|it| drop(patched(project, it)));
    named.is_some()
}

#[test]
fn sources() {
    let config = config("").unwrap();
    run(&rust_seeds(), |source| {
        let project = sample_project(&[("src/lib.rs", source)]);
        let found = faults::discover(&project, &config, None).unwrap().faults;
        let checks = faults::checks(&project, &config.config);
        Snapshot::new(&project.files, &checks, &[]);
        // Parsing a patched source takes most of the time, so a long one gets a sample.
        let sample = found.iter().step_by(found.len() / 8 + 1).cloned();
        assert_patches_parse(&project, &Vec::from_iter(sample));
        !found.is_empty()
    });
}

#[test]
fn anchors() {
    let seeds = [
        "in größe::total\nfind + tax(net)\nreplace - 1",
        "in <Bag<T> as From<Vec<Vec<T>>>>::from\nfind all.len() >> 1\nafter  + 1",
        "in Bag::from\nwithin log(r#\"a\"b\"#, 'c', 1.0e3)\nfind 'c'\nbefore 0, ",
        "in twice!\nfind $a\nreplace 0\neach true",
        "in twin\nbody { None }\ncfg all(unix, not(feature = \"x\"))",
        "file src/lib.rs\nline 1\nfind 10\nreplace 11",
        "file x.txt\nfind b\nreplace é",
    ];
    let project = library();
    run(&seeds, |lines| {
        resolves(&project, &table("[[fault]]\nname = 'x'", lines))
    });
}

#[test]
fn patterns() {
    let seeds = [
        "find $a.checked_add($b)\nreplace Some($a.wrapping_add($b))",
        "find $file.flush()?;\nreplace ",
        "find $a + $b\nreplace $b * -$a",
        "find if let Some($x) = $value { $body }\nreplace if let $x = $value.unwrap() { $body }",
        "find $list.$method() >> $n\nreplace ($list.$method() as u8) << $n",
        "find twice!($a)\nreplace $a",
    ];
    let (project, families) = (library(), ["own".to_owned()]);
    run(&seeds, |lines| {
        let discover = |config| or_shown(faults::discover(&project, &config, Some(&families)));
        let found = config(&table("[[pattern]]\nfamily = 'own'", lines)).and_then(discover);
        found
            .map(|it| assert_patches_parse(&project, &it.faults))
            .is_some()
    });
}

#[test]
fn patch_files() {
    let project = library();
    run(&DIFFS, |diff| {
        let mut project = project.clone();
        project.patches.push(Document {
            path: "x.diff".into(),
            text: Text::new(diff),
        });
        resolves(&project, "[[fault]]\nname = 'x'\npatch = 'x.diff'")
    });
}

#[test]
fn diffs() {
    let read = |path: &Utf8Path| match path.as_str() {
        "/repository/src/lib.rs" => Some(LIBRARY.replacen("10;", "10 ;", 1)),
        "/repository/x.txt" => Some("a\nc\ne\n".to_owned()),
        folder => ["/repository", "/repository/src"]
            .contains(&folder)
            .then(String::new),
    };
    run(&DIFFS, |diff| {
        let tree = WorkingTree {
            root: "/repository".into(),
            starts: &["/repository".into()],
            read: &read,
        };
        let found = or_shown(changes("x.diff", &Text::new(diff), &tree));
        for change in found.iter().flatten() {
            let is_ordered = |a: &ChangedLines, b: &ChangedLines| {
                a.old.end <= b.old.start && a.new.end <= b.new.start
            };
            assert!(
                change.runs.is_sorted_by(is_ordered),
                "runs overlap: {change:?}"
            );
        }
        found.is_some()
    });
}

#[test]
fn specs() {
    let seeds = [
        "# Totals\n\n- **K1** A *full* key reads\n  its cell.\n- K2. See K1.\n--\n// covers: K1, K2\n#[test] fn k2_sums() { \"K1\"; }",
        "## K1: Sums é\n\nText.\n\n| Id | Rule |\n|---|---|\n| K2 | `a` |\n\n```\nK3\n```\n--\n/* K1..K2 */ fn f() {} /// covers: K9\nmod m { r#\"K2\"#; }",
        "---\ntitle: x\n---\n1. [REQ-1.2] Must.\n\n> K1 (withdrawn) <!-- K2 -->\n\nK2\n===\n--\n# covers REQ-1.2\n'K1' // K1-K2",
    ];
    let config = config("[specs]\nfiles = ['spec.md']").unwrap();
    run(&seeds, |input| {
        let (spec, code) = input.split_once("\n--\n").unwrap_or((input, ""));
        let mut project = sample_project(&[("tests/it.rs", code)]);
        let document = |path: &str, text| Document {
            path: path.into(),
            text: Text::new(text),
        };
        project.specs.push(document("spec.md", spec));
        project.searched.push(document("other.py", code));
        or_shown(faults::rules(&project, &config)).is_some()
    });
}

#[test]
fn configs() {
    let own = seed("mutants.toml");
    let seeds = [
        "format = 1\n[tests]\ntimeout = 1.5\nserial = [['a::*']]\n[generate]\nfiles = ['src/**']\nnames = ['\\+']\nerror_values = ['E::A']\n",
        "[[fault]]\nname = 'é'\n[[fault.edit]]\nin = 'LIMIT'\nfind = \"10\"\nreplace = '''\n11'''\n[specs]\nfiles = []\nrule = 'K\\d+'\n",
        &own[..own.floor_char_boundary(700)],
    ];
    let (project, families) = (library(), ["named".to_owned()]);
    let folder = tempfile::tempdir().unwrap();
    let path = Utf8Path::from_path(folder.path())
        .unwrap()
        .join("mutants.toml");
    run(&seeds, |text| {
        fs_err::write(&path, text).unwrap();
        let mut options = project::CargoOptions {
            manifest_path: Some(path.with_file_name("Cargo.toml")),
            ..Default::default()
        };
        let loaded = project::load_config(&Default::default(), &mut options);
        let config = or_shown(loaded.map_err(|error| error.downcast().unwrap()));
        config.is_some_and(|config| {
            or_shown(faults::rules(&project, &config));
            or_shown(faults::discover(&project, &config, Some(&families))).is_some()
        })
    });
}
