//! What a project that used cargo-mutants already has: its flags, its config and its scripts.

use crate::support::{MANIFEST, Project, Run};
use serde_json::Value;
use std::collections::BTreeSet;

const LIB: &str = "\
mod net;
pub fn plain() -> u8 { 7 }
pub fn parse() -> Result<u8, String> { Ok(7) }
#[mutants::skip]
pub fn marked() -> u8 { 7 }
#[cfg_attr(test, mutants::skip)]
pub fn marked_for_tests() -> u8 { 7 }
// touchstone: skip only a person can judge it
pub fn commented() -> u8 { 7 }
#[cfg(feature = \"extra\")]
pub fn extra() -> u8 { 7 }
";

fn project() -> Project {
    Project::with_files(&[
        ("Cargo.toml", &format!("{MANIFEST}[features]\nextra = []")),
        ("src/lib.rs", LIB),
        ("src/net.rs", "pub fn send() -> u8 { 7 }"),
    ])
}

fn list(project: &Project, arguments: &[&str]) -> Vec<Value> {
    let run = project.run(&[&["list", "--json", "--families=classic"], arguments].concat());
    let listed: Value = serde_json::from_str(&run.exits(0).stdout).unwrap();
    listed["faults"].as_array().unwrap().clone()
}

/// The functions with a fault that a run would judge.
fn judged(project: &Project, arguments: &[&str]) -> String {
    let faults = list(project, arguments);
    let judged = faults.iter().filter(|fault| fault["verdict"].is_null());
    let functions: BTreeSet<_> = judged
        .map(|fault| fault["function"].as_str().unwrap())
        .collect();
    Vec::from_iter(functions).join(" ")
}

#[test]
fn its_flags_choose_the_same_faults() {
    let project = project();
    for (arguments, expected) in [
        (&[][..], "parse plain send"),
        (&["-f", "net.rs"], "send"),
        (&["-e", "src/net.rs"], "parse plain"),
        (&["-F", "replace p"], "parse plain"),
        (&["--re", "^src/lib.rs:2:"], "plain"),
        (&["-E", "-> u8", "--exclude-re", "none"][..], "parse"),
        (&["--features", "extra"], "extra parse plain send"),
        (&["-d", ".", "--test-package", "demo"], "parse plain send"),
    ] {
        assert_eq!(judged(&project, arguments), expected, "{arguments:?}");
    }
    project
        .run(&["list", "--error", "String::new()"])
        .exits(0)
        .says("with Err(String::new())");
}

#[test]
fn its_config_is_read_and_a_key_with_no_meaning_gets_a_notice() {
    let project = project();
    for (config, expected) in [
        ("examine_globs = ['net.rs']", "send"),
        ("exclude_globs = ['net.rs']", "parse plain"),
        ("examine_re = ['plain']", "plain"),
        ("exclude_re = ['plain']", "parse send"),
        (
            "additional_cargo_args = ['--all-features']",
            "extra parse plain send",
        ),
    ] {
        project.write(".cargo/mutants.toml", config);
        assert_eq!(judged(&project, &[]), expected, "{config}");
    }
    project.write(
        ".cargo/mutants.toml",
        "error_values = ['\"no\".into()']\ncap_lints = true",
    );
    project
        .run(&["list"])
        .exits(0)
        .says("with Err(\"no\".into())")
        .says("`cap_lints` has no meaning here");
}

#[test]
fn a_skipped_fault_is_listed_with_its_reason() {
    let faults = list(&project(), &[]);
    for (function, reason) in [
        ("marked", "marked `#[mutants::skip]`"),
        ("marked_for_tests", "marked `#[mutants::skip]`"),
        ("commented", "skip comment: only a person can judge it"),
    ] {
        let fault = faults
            .iter()
            .find(|fault| fault["function"] == function)
            .unwrap();
        assert_eq!([&fault["verdict"], &fault["reason"]], ["excluded", reason]);
    }
    Project::with_lib("// touchstone: skip\npub fn f() -> u8 { 7 }")
        .run(&["list"])
        .exits(1)
        .says("needs a reason");
}

#[test]
fn a_config_of_its_own_kind_can_be_named_or_left_out() {
    let project = project();
    project.write(".cargo/mutants.toml", "examine_globs = ['net.rs']");
    project.write("ci.toml", "examine_re = ['plain']\ncap_lints = true");
    assert_eq!(judged(&project, &["--config", "ci.toml"]), "plain");
    project.write("ci.toml", "examine_re = ['plain']\ntest_tool = 'Nextest'");
    let run = project.run(&["list", "--config", "ci.toml"]);
    run.exits(1).says("`nextest`");
    let files = |flags: &[&str]| project.run(&[&["mutate", "--list-files"], flags].concat());
    assert_eq!(files(&[]).stdout, "src/net.rs\n");
    assert_eq!(files(&["--no-config"]).stdout, "src/lib.rs\nsrc/net.rs\n");
    files(&["-f", "lib.rs"]).says("`--file` narrows `examine_globs`");
}

#[test]
fn each_of_its_other_flags_gets_an_answer() {
    let project = project();
    let list =
        |line: &str| project.run(&Vec::from_iter(format!("mutate --list {line}").split(' ')));
    list("-vV --no-shuffle --in-place --baseline=skip -L debug --colors never --cap-lints true")
        .exits(0)
        .says("note: `--in-place` is not needed")
        .says("src/net.rs:1:23: replace send -> u8 with 0");
    list("--check").exits(1).says("`cargo touchstone list`");
    list("--completions bash")
        .exits(1)
        .says("`cargo touchstone completions SHELL`");

    project.write(
        "src/net.rs",
        "pub fn room(n: usize) { wait(n + 1); Vec::<u8>::with_capacity(n - 1); }",
    );
    let names = |line: &str| {
        list(&format!(
            "--families=classic --line-col=false -F with.[*] {line}"
        ))
        .stdout
    };
    assert_eq!(names("-q"), "src/net.rs: replace + with * in room\n");
    assert_eq!(names("--skip-calls wait,other"), "");
    let all = list("--skip-calls-defaults=false --families=classic");
    all.says("replace - with + in room");
}

#[test]
fn scripts_can_read_its_folder() {
    let source = "pub fn add(a: u8, b: u8) -> u8 { a + b }\n#[test]\nfn adds() { assert_eq!(add(2, 2), 4, \"##[error]\"); }\n";
    let project = Project::with_lib(source);
    let mutate = |more: &[&str]| {
        let line = [
            "mutate",
            "--families=classic",
            "--format=mutants-out",
            "--no-doctests",
        ];
        let mut command = project.command(&[&line, more].concat());
        Run::from(command.env("CARGO_MUTANTS_OUTPUT", "out").output().unwrap())
    };
    mutate(&[]).exits(2);
    let outcomes = project.json("out/mutants.out/outcomes.json");
    assert_eq!(
        ["total_mutants", "caught", "missed"].map(|it| &outcomes[it]),
        [4, 3, 1]
    );
    let mut all = outcomes["outcomes"].as_array().unwrap().iter();
    let missed = all.find(|it| it["summary"] == "MissedMutant").unwrap();
    let place = |column| serde_json::json!({ "line": 1, "column": column });
    let expected = serde_json::json!({
        "name": "src/lib.rs:1:36: replace + with * in add",
        "package": "demo",
        "file": "src/lib.rs",
        "function": {
            "function_name": "add",
            "return_type": "-> u8",
            "span": { "start": place(1), "end": place(41) },
        },
        "span": { "start": place(36), "end": place(37) },
        "replacement": "*",
        "genre": "BinaryOperator",
    });
    assert_eq!(missed["scenario"]["Mutant"], expected);
    let diff = format!("out/mutants.out/{}", missed["diff_path"].as_str().unwrap());
    assert!(
        project
            .read(&diff)
            .starts_with("--- src/lib.rs\n+++ replace + with * in add\n@@")
    );
    let listed = mutate(&["--list", "--json"]).exits(0).stdout;
    assert!(!listed.contains("##["), "{listed}");
    let listed: Value = serde_json::from_str(&listed).unwrap();
    assert_eq!(listed, project.json("out/mutants.out/mutants.json"));
    assert!(!mutate(&["--list", "--diff"]).stdout.contains("##["));

    project.write("out/mutants.out/diff/notes.diff", "By hand.");
    mutate(&["-E", "with [*]"]).exits(0);
    assert!(!project.path(&diff).exists());
    assert_eq!(project.read("out/mutants.out/diff/notes.diff"), "By hand.");
}
