//! What programs read, and the loop from a survivor to its test.

use crate::support::Project;
use cargo_metadata::Message;
use serde_json::{Value, json};

const LIB: &str = "\
pub fn add(a: u8, b: u8) -> u8 { /* é */ a + b }
pub fn unused() -> bool { true }
#[test]
fn adds() { assert_eq!(add(2, 2), 4); }
";
const MUTATE: [&str; 2] = ["mutate", "--families=classic"];
const TIMES: &str = "replace + with * in add";

fn json_of(project: &Project, arguments: &[&str], code: i32) -> Value {
    serde_json::from_str(&project.run(arguments).exits(code).stdout).unwrap()
}

#[test]
fn a_survivor_is_explained_and_closed_with_no_other_command() {
    let project = Project::with_lib(LIB);
    let first = project.run(&MUTATE).exits(2);
    let live = format!("Survived src/lib.rs:1:44: {TIMES}");
    assert!(first.stderr.contains(&live), "{}", first.stderr);
    let fault = &json_of(&project, &["explain", TIMES, "--json"], 0)["faults"][0];
    let test = json!({"name": "adds", "package": "demo", "binary": "demo", "file": "src/lib.rs", "line": 4});
    assert_eq!(fault["nearest_test"], test);
    assert_eq!(fault["reached_by"], json!([test]));
    assert_eq!(fault["why"], "never-differs");
    assert!(fault["patch"].as_str().unwrap().contains("a * b"));
    let id = fault["id"].as_str().unwrap();

    project.run(&["accept"]).exits(0);
    project.run(&["mutate", "--only", id]).exits(2);
    let gate = json_of(&project, &["gate", "--json"], 2);
    let only = gate["checks"].as_array().unwrap().last().unwrap();
    assert_eq!(
        [&gate["verdict"], &only["details"][0]["fault"]],
        ["fails", id]
    );

    let more = "#[test] fn odd() { assert_eq!(add(2, 3), 5); }";
    project.write("src/lib.rs", format!("{LIB}{more}"));
    let run = project.run(&["mutate", "--only", id]);
    run.exits(0).says("closed 1, new 0");
    let fault = &json_of(&project, &["explain", id, "--json"], 0)["faults"][0];
    assert_eq!(fault["killers"][0]["test"]["name"], "odd");
    let test = &json_of(&project, &["explain", "odd", "--json"], 0)["tests"][0];
    assert_eq!(test["kills"], json!([id]));
    let other = json_of(&project, &["explain", "src/lib.rs:2", "--json"], 0);
    assert_eq!(other["faults"][1]["verdict"], "unreached");

    let run = project.run(&["mutate", "--only", id, "0123456789"]);
    run.exits(1).says("is called `0123456789`");
    let run = project.run(&["explain", "src/lib.rs:3"]);
    run.exits(1).says("the nearest is src/lib.rs:2:");
}

#[test]
fn messages_read_as_cargos_do_whether_results_are_new_or_reused() {
    let project = Project::with_lib(LIB);
    for _ in 0..2 {
        let mut command = project.command(&MUTATE);
        command
            .arg("--message-format=json")
            .env("GITHUB_ACTIONS", "true");
        let printed = String::from_utf8(command.output().unwrap().stdout).unwrap();
        let lines = printed.lines().map(|it| serde_json::from_str(it).unwrap());
        let lines: Vec<Value> = lines.collect();
        let with = |reason| Vec::from_iter(lines.iter().filter(move |it| it["reason"] == reason));
        let evidence = project.json("target/touchstone/partial/evidence.json");
        for fault in evidence["faults"].as_array().unwrap() {
            let own = with("fault-judged")
                .into_iter()
                .filter(|it| it["id"] == fault["id"]);
            let expected =
                Vec::from_iter((fault["verdict"] != "excluded").then_some(&fault["verdict"]));
            assert_eq!(Vec::from_iter(own.map(|it| &it["verdict"])), expected);
        }
        assert_eq!(with("survivor").len(), 2);
        assert_eq!(with("gate-applied")[0]["gate"]["verdict"], "fails");
        assert_eq!(lines.last().unwrap()["exit_code"], 2);

        let warnings = Message::parse_stream(printed.as_bytes()).filter_map(|it| match it {
            Ok(Message::CompilerMessage(it)) => Some(it),
            _ => None,
        });
        let warnings = Vec::from_iter(warnings);
        let (message, span) = (&warnings[0].message, &warnings[0].message.spans[0]);
        assert_eq!((warnings.len(), &*warnings[0].target.name), (2, "demo"));
        assert!(
            message
                .rendered
                .as_ref()
                .unwrap()
                .starts_with("warning: survived[")
        );
        assert_eq!(message.message, format!("survived: {TIMES}"));
        assert_eq!(&LIB[span.byte_start as usize..span.byte_end as usize], "+");
        assert_eq!((&*span.file_name, span.column_start), ("src/lib.rs", 44));
    }
}

#[test]
fn a_rule_comes_with_its_faults_and_their_killers() {
    let project = Project::with_lib(LIB);
    project.write("spec.md", "- **A1** It adds.\n");
    let fault = "name = 'off'\nfile = 'src/lib.rs'\nin = 'add'\nfind = 'a + b'\nreplace = 'a'\nbreaks = ['A1']";
    project.write(
        "mutants.toml",
        format!("[specs]\nfiles = ['spec.md']\n[[fault]]\n{fault}"),
    );
    project.run(&["mutate", "--families=named"]);
    let rule = &json_of(&project, &["specs", "--json"], 0)["rules"][0];
    let killer = &rule["faults"][0]["killers"][0];
    assert_eq!(
        [&rule["id"], &killer["test"]["name"], &killer["at"]],
        ["A1", "adds", "src/lib.rs:4"]
    );
    assert_eq!(
        &json_of(&project, &["explain", "A1", "--json"], 0)["rules"][0],
        rule
    );
}

#[test]
fn git_is_shown_the_document_and_the_counts_are_of_the_selected_packages() {
    let project = Project::copy_of("projects/web-report");
    project.write("other/src/stray.rs", "");
    project.write("tests/ui/case.rs", "fn main() {}");
    project.write("tests/ui/forgotten.rs", "#[test] fn t() {}");
    let git = |words: &[&str]| {
        let mut git = std::process::Command::new("git");
        let output = git.args(words).current_dir(project.path("")).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    git(&["init"]);
    let run = project.run(&["mutate", "--families=named", "--out=reports"]);
    run.says("Files 4 (2 mutated, 1 of tests, 1 orphaned)")
        .says("Orphans tests/ui/forgotten.rs");
    let seen = git(&["ls-files", "--others", "--exclude-standard", "reports"]);
    assert!(seen.contains("evidence.md") && !seen.contains("evidence.json"));
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_shows_what_it_knows_and_spares_complete_evidence() {
    use rustix::process::{Pid, Signal, kill_process};
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let waits = "pub fn ready() -> bool { !false }
        #[test] fn waits() { if !ready() { std::thread::sleep(std::time::Duration::from_secs(120)) } }";
    let project = Project::with_lib(&format!("{LIB}{waits}"));
    project.write("out/.keep", "");
    let mut command = project.command(&MUTATE);
    command.args(["--out=out", "--timeout=1h"]);
    let mut run = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(run.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("Survived")));
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    let run = crate::support::Run::from(run.wait_with_output().unwrap());
    run.exits(130).says("The run was interrupted").says(TIMES);
    assert!(!project.path("out/evidence.json").exists());
    project.run(&["explain", TIMES]).says("survived[");
    project.run(&["gate"]).exits(1).says("incomplete");
}
