//! `--shard` and `merge`, with each shard a process of its own in a checkout of its own.

use crate::support::{Project, fault, killers};
use std::collections::BTreeMap;
use std::path::PathBuf;

const LIB: &str = "\
// implements: K1
pub fn is_adult(age: u8) -> bool {
    age >= 18
}

pub fn total(a: u8, b: u8) -> u8 {
    a + b
}

#[cfg(feature = \"extra\")]
pub fn double(a: u8) -> u8 {
    a * 2
}

#[cfg(any())]
pub fn never() -> bool {
    true
}

#[cfg(feature = \"extra\")]
#[test]
fn a_double() {
    assert_eq!(double(3), total(3, 3));
    assert!(is_adult(18));
}

// covers: K1
#[test]
fn ages() {
    assert!(!is_adult(5));
    assert!(is_adult(40));
    assert!(u8::MAX > 1);
}
";

const CONFIG: &str = "\
[generate]
families = ['named', 'classic']

[specs]
files = ['spec.md']

[[fault]]
name = 'eighteen is too young'
breaks = ['K1']
in = 'is_adult'
find = '>='
replace = '>'
";

fn checkout() -> Project {
    let project = Project::with_lib(LIB);
    let manifest = project.read("Cargo.toml") + "\n[features]\nextra = []\n";
    project.write("Cargo.toml", manifest);
    project.write("mutants.toml", CONFIG);
    project.write("spec.md", "- **K1** An adult is 18 or older.\n");
    project
}

/// The Markdown documents in a folder of the project.
fn documents(project: &Project, folder: &str) -> BTreeMap<PathBuf, String> {
    let document = |(path, bytes): (PathBuf, Vec<u8>)| {
        let name = path.strip_prefix(folder).ok()?.to_owned();
        (name.extension()? == "md").then(|| (name, String::from_utf8(bytes).unwrap()))
    };
    project.files().into_iter().filter_map(document).collect()
}

#[test]
fn merged_shards_and_joined_runs_tell_what_whole_runs_do() {
    let home = checkout();
    let mutate = ["mutate", "--no-doctests", "--out"];
    home.run(&[&mutate[..], &["one"]].concat()).exits(2);
    for (shard, out) in [("0/3", "s0"), ("1/3", "s1"), ("2/3", "s2")] {
        let out = home.path(out);
        let arguments = [out.to_str().unwrap(), "--shard", shard];
        let run = checkout().run(&[&mutate[..], &arguments].concat());
        assert!(matches!(run.code, Some(0 | 2)), "{}", run.stderr);
    }
    let merge = |folders: &[&str]| home.run(&[&["merge", "--out", "all"], folders].concat());
    merge(&["s0", "s2"]).exits(1).says("shard 1/3 is missing");
    merge(&["s0", "s1", "s2", "s1"])
        .exits(1)
        .says("shard 1/3 is repeated");
    merge(&["s0", "s1", "s2", "one"])
        .exits(1)
        .says("`one` was not made with --shard");
    merge(&["s0", "s9"]).exits(1).says("no evidence in `s9`");
    assert!(!home.path("all").exists());

    merge(&["s2", "s0", "s1"]).exits(2);
    let whole = documents(&home, "one");
    assert!(whole.len() > 2, "{:?}", whole.keys());
    assert_eq!(documents(&home, "all"), whole);
    home.run(&["gate", "--out", "all"]).exits(2);

    home.run(&[&mutate[..], &["extra", "--features", "extra"]].concat())
        .exits(0);
    merge(&["--union", "one", "extra"]).exits(0);
    let (one, union) = (
        home.json("one/evidence.json"),
        home.json("all/evidence.json"),
    );
    for (name, alone, joined) in [
        ("eighteen is too young", "survived", "killed"),
        ("replace * with + in double", "not-compiled", "killed"),
        (
            "replace never -> bool with false",
            "not-compiled",
            "not-compiled",
        ),
    ] {
        assert_eq!(fault(&one, name)["verdict"], alone, "{name}");
        assert_eq!(fault(&union, name)["verdict"], joined, "{name}");
    }
    let flipped = fault(&union, "replace >= with < in is_adult");
    assert_eq!(killers(&union, flipped), ["a_double", "ages"]);
    assert_eq!(union["rules"][0]["status"], "enforced");

    home.write("src/lib.rs", LIB.replace("a + b", "b + a"));
    merge(&["s0", "s1", "s2"]).exits(1).says("other sources");
}

#[test]
fn an_empty_shard_builds_nothing_and_merges_under_the_same_filter() {
    let home = checkout();
    let mutate = |more: &[&str]| {
        home.run(
            &[
                &["mutate", "--no-doctests", "-F", "with < in is_adult"],
                more,
            ]
            .concat(),
        )
    };
    let is_empty = |shard: &str| {
        let listed = home.run(&["list", "-F", "with < in is_adult", "--shard", shard]);
        !listed.exits(0).stdout.contains("is_adult")
    };
    let mut shards = ["0/2", "1/2"];
    shards.sort_by_key(|shard| !is_empty(shard));
    mutate(&["--shard", shards[0], "--out", "empty"])
        .exits(0)
        .says("selected no fault");
    assert!(!home.path("target/touchstone/lab/build").exists());
    mutate(&["--shard", shards[1], "--out", "busy"]).exits(0);
    mutate(&["--out", "one"]).exits(0);
    home.run(&["merge", "empty", "busy", "--out", "all"])
        .exits(0);
    assert_eq!(documents(&home, "all"), documents(&home, "one"));
}
