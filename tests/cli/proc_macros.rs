//! A fault in a proc macro gets the answer of its plain patch, and only what it changes is compiled again.

use crate::support::{Project, fault, killers};
use regex::Regex;
use serde_json::Value;
use std::collections::BTreeMap;

const LOG: &str = "target/touchstone/debug.log";

const QUICK: [&str; 2] = ["--no-doctests", "--skip-test=a_case_passes"];

/// What is compiled for one fault.
#[derive(Debug, PartialEq)]
enum Cost<'a> {
    Nothing,
    /// These crates and perhaps doctests, but not the macro.
    Users(Vec<&'a str>),
    Everything,
}
use Cost::{Everything, Nothing, Users};

/// A fault's name, its cost, its verdict and its killers.
type Case = (
    &'static str,
    Cost<'static>,
    &'static str,
    &'static [&'static str],
);

#[rustfmt::skip]
fn cases() -> [Case; 17] {
    let only = |name| Users(vec![name]);
    [
        ("no expansion changes", Nothing, "survived", &[]),
        ("only a unit test sees it", Nothing, "killed", &["a_heavy_parcel"]),
        ("only a test sees it", Nothing, "killed", &["doubles_when_run"]),
        ("an expansion panics", Nothing, "unviable", &[]),
        ("the macro is rejected", Nothing, "unviable", &[]),
        ("the first program changes", only("first"), "killed", &["light"]),
        ("the second program changes", only("second"), "killed", &["medium"]),
        ("a later expansion changes", only("first"), "killed", &["keeps_a_balance"]),
        ("a span changes", only("first"), "killed", &["passes_over_a_local"]),
        ("both sides see it", only("first"), "killed", &["doubles_in_the_compiler", "doubles_when_run"]),
        ("the library changes", only("demo"), "killed", &["usual"]),
        ("a nested library changes", only("case"), "killed", &["a_case_passes"]),
        ("an example is rejected", only("sized"), "unviable", &[]),
        ("a doctest changes", Users(vec![]), "killed", &["src/lib.rs - (line 1)"]),
        ("a doctest compiles", Users(vec![]), "killed", &["src/lib.rs - (line 5)"]),
        ("a side effect changes", Everything, "killed", &["finds_the_note"]),
        ("an entry is hidden", Everything, "killed", &["squares"]),
    ]
}

fn mutate(project: &Project, more: &[&str]) -> Value {
    let run = project.run(&[&["mutate", "--families=named", "--out=out"], more].concat());
    assert!(run.stderr.contains("Wrote out/evidence"), "{}", run.stderr);
    project.json("out/evidence.json")
}

/// By fault, its verdict and its killers.
fn answers(evidence: &Value) -> BTreeMap<String, (String, Vec<String>)> {
    let answer = |it: &Value| {
        let text = |key: &str| it[key].as_str().unwrap().to_owned();
        (text("name"), (text("verdict"), killers(evidence, it)))
    };
    let faults = evidence["faults"].as_array().unwrap();
    faults.iter().map(answer).collect()
}

fn expected() -> BTreeMap<String, (String, Vec<String>)> {
    let answer = |(name, _, verdict, killers): Case| {
        let killers = killers.iter().map(|&it| it.to_owned());
        (name.to_owned(), (verdict.to_owned(), killers.collect()))
    };
    cases().map(answer).into()
}

fn cost<'a>(log: &'a str, fault: &Value) -> Cost<'a> {
    let id = fault["id"].as_str().unwrap();
    let line = |words: &str| log.lines().find(|it| it.contains(words) && it.contains(id));
    if line("is rebuilt").is_some() {
        return Everything;
    }
    line("is turned on in the compiler").map_or(Nothing, |line| {
        let output = Regex::new(r#""(\w+)-\w+""#).unwrap();
        let names = output
            .captures_iter(line)
            .map(|it| it.get(1).unwrap().as_str());
        let mut names = Vec::from_iter(names);
        names.dedup();
        Users(names)
    })
}

/// How often cargo has run, and how often it has compiled the macro, since the runs with no fault.
fn builds(log: &str) -> [usize; 2] {
    let (_, later) = log.split_once("the self-check passes").unwrap();
    ["cargo test --color=never", "Compiling macros v"].map(|it| later.matches(it).count())
}

#[test]
fn only_what_a_fault_changes_is_compiled_again() {
    let project = Project::copy_of("projects/proc-macros");
    let evidence = mutate(&project, &[]);
    assert_eq!(answers(&evidence), expected());
    let log = project.read(LOG);
    for (name, expected, ..) in cases() {
        assert_eq!(cost(&log, fault(&evidence, name)), expected, "{name}");
    }
    // The first of each is the build in which the faults are tried out.
    assert_eq!(builds(&log), [1 + 10 + 2, 1 + 2]);

    assert_eq!(answers(&mutate(&project, &[])), expected());
    assert!(!project.read(LOG).contains("is turned on in the compiler"));
}

#[test]
#[ignore = "is slow; `.ci/run macros` runs it"]
fn the_rebuild_engine_agrees() {
    let project = Project::copy_of("projects/proc-macros");
    assert_eq!(
        answers(&mutate(&project, &["--engine=rebuild"])),
        expected()
    );
    let log = project.read(LOG);
    assert_eq!(log.matches("Compiling macros v").count(), 1 + cases().len());
}

#[test]
fn an_edit_can_make_a_test_see_a_fault_that_it_was_spared() {
    let project = Project::copy_of("projects/proc-macros");
    let chosen = [
        "--re=the first program changes",
        "--re=only a unit test sees it",
    ];
    let source = project.read("tests/second.rs") + "fn fees() -> [u32; 2] { [6, 77] }\n";
    let source = source + "#[test] fn other_fees() { assert_eq!(fees(), [6, 77]); }";
    project.write("tests/second.rs", &source);
    let killers_of_both = || {
        Vec::from_iter(
            answers(&mutate(&project, &[QUICK, chosen].concat()))
                .into_values()
                .map(|it| it.1),
        )
    };
    assert_eq!(killers_of_both(), [["a_heavy_parcel"], ["light"]]);

    let expanded = "{ [macros::fee_for!(5), macros::fee_for!(70)] }";
    project.write("tests/second.rs", source.replace("{ [6, 77] }", expanded));
    assert_eq!(
        killers_of_both(),
        [["a_heavy_parcel", "other_fees"], ["light", "other_fees"]]
    );
}

#[test]
fn an_expansion_that_never_ends_is_left_to_a_build_of_its_patch() {
    let project = Project::copy_of("projects/proc-macros");
    let endless =
        "[[fault]]\nname = 'endless'\nin = 'digits'\nfind = 'rest /= 10'\nreplace = 'rest *= 1'";
    project.write("mutants.toml", endless);
    for engine in ["--engine=auto", "--engine=rebuild"] {
        let evidence = mutate(&project, &[QUICK, [engine, "--build-timeout=4"]].concat());
        let (endless, log) = (fault(&evidence, "endless"), project.read(LOG));
        assert_eq!(endless["verdict"], "unviable", "{engine}");
        assert!(endless.to_string().contains("the build does not end"));
        assert_eq!(cost(&log, endless), Everything);
    }
}

#[test]
fn a_library_that_a_build_script_uses_too_is_rebuilt() {
    let project = Project::copy_of("projects/proc-macros");
    let manifest = project.read("Cargo.toml") + "[build-dependencies]\ncommon.path = 'common'";
    project.write("Cargo.toml", manifest);
    project.write(
        "build.rs",
        "fn main() { assert_eq!(common::doubled(101), 200); }",
    );
    let evidence = mutate(&project, &[QUICK[0], QUICK[1], "--re=only a test sees it"]);
    assert_eq!(
        fault(&evidence, "only a test sees it")["verdict"],
        "unviable"
    );
}

#[test]
#[ignore = "is slow; `.ci/run macros` runs it"]
fn a_nested_build_is_kept_unless_a_test_counts_on_making_it_anew() {
    let project = Project::copy_of("projects/proc-macros");
    let chosen = [
        "--no-doctests",
        "--re=a nested library changes",
        "--re=the library changes",
    ];
    let was_kept = || {
        let answers = answers(&mutate(&project, &chosen));
        let killers = Vec::from_iter(answers.into_values().map(|it| it.1));
        assert_eq!(killers, [["a_case_passes"], ["usual"]]);
        let files = walkdir::WalkDir::new(project.path("target")).into_iter();
        files.flatten().any(|it| it.path().ends_with("cases/one"))
    };
    assert!(was_kept());

    let demand = "assert!(!std::path::Path::new(\"target/cases\").exists()); let mut cargo";
    let source = project.read("tests/nested.rs");
    project.write("tests/nested.rs", source.replace("let mut cargo", demand));
    assert!(!was_kept());
}
