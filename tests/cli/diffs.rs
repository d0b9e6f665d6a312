//! `--in-diff` and `--since`, on a workspace below the root of its repository.

use crate::support::{MANIFEST, Project, Run, fault};
use std::process::{Command, Stdio};

const LIB: &str = "\
pub fn is_adult(age: u8) -> bool {
    age >= 18
}

pub fn total(a: u8, b: u8) -> u8 {
    a + b
}
";

const SUITE: &str = "\
#[test]
fn ages() {
    assert!(!demo::is_adult(5));
    assert!(demo::is_adult(40));
}

#[test]
fn totals() {
    assert_eq!(demo::total(3, 4), 7);
}
";

pub fn git(project: &Project, words: &str) -> String {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
    command.args(["-c", "commit.gpgsign=false", "-c", "core.autocrlf=false"]);
    let command = command.args(words.split(' ')).current_dir(project.path(""));
    Run::from(command.output().unwrap()).exits(0).stdout
}

fn repository() -> Project {
    let project = Project::with_files(&[
        (".gitignore", "target\nCargo.lock\n*.diff\nout\n"),
        ("README.md", "A demo.\n"),
        ("ws/Cargo.toml", MANIFEST),
        ("ws/src/lib.rs", LIB),
        ("ws/tests/suite.rs", SUITE),
    ]);
    git(&project, "init -q -b main");
    git(&project, "add -A");
    git(&project, "commit -qm first");
    project
}

fn run(project: &Project, words: &str) -> Run {
    let words = format!("{words} -d ws --families classic");
    project.run(&Vec::from_iter(words.split(' ')))
}

/// The functions that have a listed fault.
fn functions(listed: Run) -> Vec<String> {
    let listed: serde_json::Value = serde_json::from_str(&listed.exits(0).stdout).unwrap();
    let faults = listed["faults"].as_array().unwrap().iter();
    let mut names = Vec::from_iter(faults.map(|it| it["function"].as_str().unwrap().to_owned()));
    names.dedup();
    names
}

#[test]
fn a_weakened_test_cannot_slip_through() {
    let project = repository();
    run(&project, "mutate --since HEAD").exits(0).says("empty");
    project.write("README.md", "A fine demo.\n");
    run(&project, "mutate --since HEAD")
        .exits(0)
        .says("The diff affects no fault.")
        .says("no earlier evidence");
    assert!(!project.path("ws/target/touchstone/lab/build").exists());

    run(&project, "mutate --no-doctests --out out").exits(0);
    project.write("ws/tests/suite.rs", SUITE.replace("(3, 4), 7", "(2, 2), 4"));
    let mutate = |more: &str| {
        run(
            &project,
            &format!("mutate --no-doctests --since HEAD {more}"),
        )
    };
    mutate("--out out").exits(2).says("with a changed killer");
    let evidence = project.json("out/evidence.json");
    let survivor = fault(&evidence, "replace + with * in total");
    assert_eq!(survivor["verdict"], "survived");
    assert!(!evidence["faults"].to_string().contains("is_adult"));

    // The whole run's evidence in `out` has been replaced by now, and must still be known.
    mutate("--shard 0/2 --out out/0");
    mutate("--shard 1/2 --out out/1");
    let merge = ["merge", "out/0", "out/1", "--out", "out/all", "-d", "ws"];
    project.run(&merge).exits(2);
    let merged = project.document("out/all");
    assert_eq!(merged, project.document("out"));

    git(&project, "checkout -q ws/tests/suite.rs");
    git(&project, "mv ws/tests/suite.rs ws/tests/renamed.rs");
    assert!(functions(run(&project, "list --json --since HEAD")).is_empty());
    git(&project, "rm -qf ws/tests/renamed.rs");
    let listed = run(&project, "list --json --since HEAD");
    assert_eq!(functions(listed), ["is_adult", "total"]);
}

#[test]
fn since_takes_the_branchs_own_changes_committed_or_not() {
    let project = repository();
    git(&project, "branch work");
    project.write("ws/src/lib.rs", LIB.replace("18", "21"));
    git(&project, "commit -qam elsewhere");
    git(&project, "checkout -q work");
    let lib = LIB.replace("a + b", "b + a");
    project.write("ws/src/lib.rs", &lib);
    git(&project, "commit -qam own");
    project.write("ws/src/lib.rs", lib + "\npub mod new;\n");
    project.write("ws/src/new.rs", "pub fn fresh() -> bool { true }\n");
    let listed = run(&project, "list --json --since main");
    assert_eq!(functions(listed), ["total", "fresh"]);
    run(&project, "list --since nowhere")
        .exits(1)
        .says("`nowhere`");
}

#[test]
fn a_diff_is_read_in_any_of_gits_forms_and_must_match_the_tree() {
    let project = repository();
    let lib = LIB.replace("a + b", "b + a").replace('\n', "\r\n");
    project.write("ws/src/lib.rs", lib);
    project.write("ws/größe 1.bin", [0, 159, 146]);
    git(&project, "add -A");
    for form in ["--no-prefix", "--relative=ws", "--binary", "-U0"] {
        let diff = git(&project, &format!("diff HEAD --ignore-cr-at-eol {form}"));
        project.write("x.diff", diff);
        let listed = run(&project, "list --json -D x.diff");
        assert_eq!(functions(listed), ["total"], "{form}");
    }
    let mut piped = project.command(&["list", "--json", "-d", "ws", "--in-diff", "-"]);
    let diff = std::fs::File::open(project.path("x.diff")).unwrap();
    let piped = piped.stdin(Stdio::from(diff)).output().unwrap();
    assert_eq!(functions(piped.into()), ["total"]);

    project.write("ws/src/lib.rs", LIB);
    run(&project, "mutate --in-diff x.diff")
        .exits(1)
        .says("line 6 of `ws/src/lib.rs` differs");
}
