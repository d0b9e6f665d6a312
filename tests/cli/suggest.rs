//! Suggested tests apply, pass, add no warning, and kill what they claim.

use crate::support::Project;
use serde_json::Value;
use std::process::Command;

const LIB: &str = r#"use std::collections::HashSet;

#[derive(Debug, PartialEq)]
pub enum Error {
    Full { room: u32 },
}

#[derive(Debug, Default)]
pub struct Tank {
    level: u32,
    fills: u32,
}

impl Tank {
    pub fn fill(&mut self, litres: u32) -> Result<u32, Error> {
        let room = 100 - self.level;
        if litres > room {
            return Err(Error::Full { room });
        }
        self.level += litres;
        self.fills += 1;
        Ok(self.level)
    }

    pub fn fills(&self) -> u32 {
        self.fills
    }
}

pub fn is_adult(age: u8) -> bool {
    age >= 18
}

pub fn third(x: f64) -> f64 {
    x / 3.0
}

pub fn initial(name: &str) -> String {
    name[..1].to_uppercase()
}

pub fn in_any_order(items: Vec<u32>) -> Vec<u32> {
    let all = HashSet::<u32>::from_iter(items.into_iter().chain([7, 8, 9]));
    all.into_iter().collect()
}

pub fn whereabouts(name: &str) -> String {
    format!("{}/{}", env!("CARGO_MANIFEST_DIR"), name.trim())
}

pub fn gap(x: f64) -> f64 {
    x + 0.1 + 0.2 - 0.3
}

pub fn wipe(path: &str) -> bool {
    std::fs::remove_file(path).is_ok()
}

pub struct Scratch(pub String);

impl Scratch {
    pub fn new(path: &str) -> Scratch {
        Scratch(path.into())
    }

    pub fn is_named(&self) -> bool {
        !self.0.is_empty()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        wipe(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills() {
        let mut tank = Tank::default();
        tank.fill(30).unwrap(); // The first.
        assert!(tank.fill(20).is_ok());
    }

    #[test]
    fn adults() {
        assert!(is_adult(40));
        third(1.0);
    }
}
"#;

fn run_there(project: &Project, words: &[&str]) -> String {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(project.path(""));
    let ended = command.env_remove("CARGO_TARGET_DIR").output().unwrap();
    let said = String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap();
    assert!(ended.status.success(), "{said}");
    said
}

/// Applies the suggestions, and holds them to all that they claim. Gives them as JSON.
fn suggest_and_check(project: &Project) -> Value {
    project.run(&["mutate"]).exits(2);
    let before = project.files();
    let found = project.run(&["suggest", "--json"]).exits(0).stdout;
    let found: Value = serde_json::from_str(&found).unwrap();
    assert_eq!(project.files(), before);

    project.write("target/suggested.diff", found["diff"].as_str().unwrap());
    run_there(project, &["git", "apply", "target/suggested.diff"]);
    let said = run_there(project, &["cargo", "test"]);
    assert!(!said.contains("warning"), "{said}");
    run_there(project, &["cargo", "fmt", "--check"]);
    let tests = found["tests"].as_array().unwrap().iter();
    let ids = tests.flat_map(|it| it["closes"].as_array().unwrap());
    let ids = Vec::from_iter(ids.map(|it| it.as_str().unwrap()));
    project
        .run(&[&["mutate", "--only"], &ids[..]].concat())
        .exits(0);
    found
}

#[test]
#[ignore = "builds many times; `.ci/run engines` runs it"]
fn each_way_to_find_a_test_gives_one_that_holds() {
    let project = Project::with_lib(LIB);
    let found = suggest_and_check(&project);
    let source = project.read("src/lib.rs");
    for expected in [
        "// The first.\n        assert_eq!(tank.fills(), 1);\n",
        "assert!((third(1.0) - 0.333333).abs() < 1e-6);",
        "assert!(!is_adult(17));",
        "assert!(is_adult(18));",
        "Err(Error::Full { room: ",
    ] {
        assert!(source.contains(expected), "{expected} in {source}");
    }
    let diff = found["diff"].as_str().unwrap();
    assert!(
        !diff.contains("wipe(") && !diff.contains("Scratch") && !diff.contains("initial(\"\")"),
        "{diff}"
    );
    assert!(
        !diff.contains("assert_eq!(in_any_order(vec![]), ["),
        "{diff}"
    );
    assert!(
        !diff.contains("/touchstone/") && !diff.contains("e-17"),
        "{diff}"
    );
    assert_eq!(found["possible_bugs"][0]["code"], "initial(\"\");");
    let left = found["left_open"].as_array().unwrap();
    assert!(left.iter().all(|it| it["tried"].is_string()) && !left.is_empty());
}

#[test]
#[ignore = "builds many times; `.ci/run engines` runs it"]
fn a_new_module_follows_the_files_line_ends_edition_and_formatting() {
    let code = "#![no_std]\n\npub mod inner {\n\tpub fn half(n: u8) -> Option<u8> {\n\t\tn.checked_sub(n / 2 + 1)\n\t}\n}\n";
    let test = "extern crate demo;\n\n#[test]\nfn passes() {}\n";
    let manifest = "[package]\nname = 'demo'\nversion = '0.1.0'\nedition = '2015'\n";
    let project = Project::with_files(&[
        ("Cargo.toml", manifest),
        ("rustfmt.toml", "hard_tabs = true\n"),
        ("src/lib.rs", &code.replace('\n', "\r\n")),
        ("tests/it.rs", test),
    ]);
    run_there(&project, &["cargo", "generate-lockfile"]);
    suggest_and_check(&project);
    let source = project.read("src/lib.rs");
    assert!(
        source.contains("\t#[cfg(test)]\r\n\tmod tests {\r\n\t\tuse super::*;\r\n"),
        "{source}"
    );
    assert_eq!(source.matches('\n').count(), source.matches("\r\n").count());
}

#[test]
fn a_suggestion_is_the_same_each_time_and_is_explained() {
    let project = Project::with_lib(
        "pub fn is_adult(age: u8) -> bool { age >= 18 }\n#[test]\nfn old() { assert!(is_adult(40)); }\n",
    );
    project
        .run(&["suggest"])
        .exits(1)
        .says("run `cargo touchstone mutate` first");
    project.run(&["mutate"]).exits(2);
    let name = "replace 18 with 19 in is_adult";
    let first = project.run(&["suggest", name]).exits(0);
    assert!(
        first.stdout.starts_with("--- a/src/lib.rs\n"),
        "{}",
        first.stdout
    );
    assert!(
        first.stdout.contains("assert!(is_adult(18));"),
        "{}",
        first.stdout
    );
    assert!(
        first.stderr.contains("closing 1 of 1 survivor")
            && first.stderr.contains("Check that this is right")
    );
    assert_eq!(project.run(&["suggest", name, "-j1"]).stdout, first.stdout);
    project
        .run(&["explain", name])
        .says("assert!(is_adult(18));");

    let killed = "replace is_adult -> bool with false";
    project
        .run(&["suggest", killed])
        .exits(1)
        .says("is no survivor");
    project
        .run(&["suggest", "nothing"])
        .exits(1)
        .says("is called `nothing`");
    let cut_short = project.run(&["suggest", "--budget=1ms"]).exits(0);
    assert_eq!(cut_short.says("The budget ended the search").stdout, "");
    project.write("src/lib.rs", "pub fn other() {}");
    project
        .run(&["suggest"])
        .exits(1)
        .says("made from other sources");
}
