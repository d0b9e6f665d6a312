//! What a project that used cargo-mutants already has, seen through `list`.

use crate::support::{MANIFEST, Project};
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
        "error_values = ['\"no\".into()']\ntest_tool = 'nextest'",
    );
    project
        .run(&["list"])
        .exits(0)
        .says("with Err(\"no\".into())")
        .says("`test_tool` has no meaning here");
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
