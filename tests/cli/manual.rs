//! Follows the manual on a small project, command by command.

use crate::diffs::git;
use crate::setup::{complaints, in_repository};
use crate::support::{Project, fault};
use regex::Regex;

const LIB: &str = "\
pub fn is_adult(age: u8) -> bool {
    age >= 18
}

pub fn larger(a: u8, b: u8) -> u8 {
    if a > b { a } else { b }
}

#[test]
fn examples() {
    assert!(!is_adult(5) && is_adult(40));
    assert_eq!((larger(2, 3), larger(3, 2)), (3, 3));
}
";
const NEW_TEST: &str = "#[test]\nfn at_18() {\n    assert!(is_adult(18));\n}\n";
const EVIDENCE: &str = "target/touchstone/out/evidence.json";

/// The arguments of each `cargo touchstone` line in a page's code blocks, less `--open` and any redirection.
fn commands(page: &str) -> Vec<Vec<String>> {
    let text = in_repository(page);
    let lines = text
        .lines()
        .filter_map(|line| line.strip_prefix("cargo touchstone "));
    let words = |line: &str| {
        let line = line.split_once(" > ").map_or(line, |(command, _)| command);
        shlex::split(&line.replace(" --open", "")).unwrap()
    };
    lines.map(words).collect()
}

#[test]
fn a_first_run_goes_from_a_survivor_to_a_green_gate() {
    let project = Project::with_lib(LIB);
    let id = Regex::new("^[0-9a-f]{10}$").unwrap();
    let run = |words: &[String], meant: &str| {
        let own = |word: &String| match id.is_match(word) {
            true => fault(&project.json(EVIDENCE), meant)["id"]
                .as_str()
                .unwrap()
                .to_owned(),
            false => word.clone(),
        };
        let words: Vec<String> = words.iter().map(own).collect();
        project.run(&Vec::from_iter(words.iter().map(String::as_str)))
    };
    let (weak, same) = (
        "replace 18 with 19 in is_adult",
        "replace > with >= in larger",
    );
    let steps = [
        ("mutate", weak, 2, "The gate fails"),
        ("explain", weak, 0, "survived["),
        ("mutate", weak, 2, "The gate fails"),
        ("explain", weak, 0, "at_18: assertion"),
        ("accept", same, 0, "equivalent"),
        ("accept", same, 0, "mutants-accepted.toml"),
        ("gate", same, 0, "The gate holds"),
        ("report", same, 0, "report.html"),
        ("tests", same, 0, "at_18"),
        ("init", same, 0, "mutants.toml"),
    ];
    let shown = commands("docs/first-run.md");
    assert_eq!(shown.len(), steps.len());
    for (words, (command, meant, code, said)) in shown.iter().zip(steps) {
        assert_eq!(words[0], command);
        if command == "init" {
            check_views(&project);
        }
        run(words, meant).exits(code).says(said);
        if command == "explain" {
            project.write("src/lib.rs", format!("{LIB}{NEW_TEST}"));
        }
    }

    let mut evidence = project.json(EVIDENCE);
    assert_eq!(complaints("evidence.json", &evidence), [""; 0]);
    evidence["faults"][0]["verdict"] = "fine".into();
    assert_eq!(complaints("evidence.json", &evidence).len(), 1);
}

#[test]
fn the_commands_of_the_other_pages_run() {
    let project = Project::with_lib(LIB);
    project.write(".gitignore", "target\n");
    project.run(&["mutate"]).exits(2);
    for words in ["init -q -b main", "add -A", "commit -qm first"] {
        git(&project, words);
    }
    let evidence = project.json(EVIDENCE);
    let survivor = &fault(&evidence, "replace > with >= in larger")["id"];
    let pages = "replay gate faults from-cargo-mutants partial-runs reruns config";
    for page in pages.split(' ') {
        let shown = commands(&format!("docs/{page}.md"));
        assert!(!shown.is_empty(), "{page}");
        for words in shown {
            let words = words.iter().flat_map(|word| match word.as_str() {
                "3f9a1c07d2" => vec![survivor.as_str().unwrap()],
                "target/shards/*" => vec!["target/shards/0", "target/shards/1"],
                word => vec![word],
            });
            // The survivors are accepted before any other page applies the gate.
            project.run(&Vec::from_iter(words)).exits(0);
        }
    }
}

fn check_views(project: &Project) {
    project.run(&["report", "--format", "markdown"]).exits(0);
    let views = commands("docs/evidence.md");
    assert!(!views.is_empty());
    for words in views {
        let own = |word| if word == "OLD.json" { EVIDENCE } else { word };
        let words: Vec<&str> = words.iter().map(String::as_str).map(own).collect();
        project.run(&words).exits(0);
    }
}
