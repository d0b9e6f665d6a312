//! For random programs: every patch parses, guards change nothing, and the two engines agree.
//!
//! `TOUCHSTONE_PROGRAMS=N` tries N programs.

use crate::support::Project;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use std::process::Command;

/// Every evaluation and every drop is logged, so a guard that moves either one shows.
const PRELUDE: &str = "
thread_local!(pub static LOG: std::cell::RefCell<Vec<i64>> = Default::default());
pub struct Noted(pub i64);
impl Drop for Noted {
    fn drop(&mut self) { LOG.with_borrow_mut(|log| log.push(-self.0)) }
}
pub fn note(value: i64) -> Noted { LOG.with_borrow_mut(|log| log.push(value)); Noted(value) }
pub fn trace(function: fn(i64, i64) -> i64, a: i64, b: i64) -> String {
    format!(\"{:?} {:?}\", std::panic::catch_unwind(|| function(a, b)).ok(), LOG.take())
}
";
const INPUTS: [(i64, i64); 3] = [(0, 0), (3, -2), (1, 5)];
const FUNCTIONS: usize = 6;

fn one_of(choices: &'static [&'static str]) -> impl Strategy<Value = &'static str> + Clone {
    proptest::sample::select(choices)
}

fn condition(number: BoxedStrategy<String>) -> BoxedStrategy<String> {
    let comparison = (
        number.clone(),
        one_of(&["<", "<=", "==", "!=", ">", ">="]),
        number,
    )
        .prop_map(|(a, op, b)| format!("({a}) {op} ({b})"))
        .boxed();
    prop_oneof![
        comparison.clone(),
        comparison.clone().prop_map(|inner| format!("!({inner})")),
        (comparison.clone(), one_of(&["&&", "||"]), comparison)
            .prop_map(|(a, op, b)| format!("{a} {op}\n {b}")),
    ]
    .boxed()
}

fn number() -> BoxedStrategy<String> {
    let leaf = one_of(&[
        "a",
        "b",
        "total",
        "1_i64",
        "-2_i64",
        "note(a).0",
        "note(7).0",
    ])
    .prop_map(String::from);
    let grow = |inner: BoxedStrategy<String>| {
        prop_oneof![
            4 => (inner.clone(), one_of(&["+", "-", "*", "/", "%", "&", "|", "^"]), inner.clone()).prop_map(|(a, op, b)| format!("{a} {op} {b}")),
            1 => inner.clone().prop_map(|a| format!("-({a})")),
            1 => inner.clone().prop_map(|a| format!("note({a}).0")),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("i64::min({a}, {b})")),
            1 => (condition(inner.clone()), inner.clone()).prop_map(|(test, a)| format!("(if {test} {{ {a} }} else {{ b }})")),
            1 => (inner.clone(), condition(inner)).prop_map(|(a, test)| format!("(match {a} {{ 0 => 4, _ if {test} => a, _ => b }})")),
        ]
    };
    leaf.prop_recursive(3, 8, 2, grow).boxed()
}

fn function_body() -> impl Strategy<Value = String> {
    let simple = prop_oneof![
        (one_of(&["=", "+=", "-=", "^="]), number())
            .prop_map(|(op, value)| format!("total {op} {value};")),
        number().prop_map(|value| format!("note({value}); // logged")),
        number().prop_map(|value| format!("let b = {value};")),
    ];
    let statement = simple.prop_recursive(2, 4, 2, |inner| {
        prop_oneof![
            (condition(number()), inner.clone())
                .prop_map(|(test, then)| format!("if {test} {{\n{then}\n}}")),
            inner.prop_map(|body| format!("for a in 0..3_i64 {{\n{body}\n}}")),
        ]
    });
    (proptest::collection::vec(statement, 1..4), number()).prop_map(|(statements, result)| {
        format!("let mut total = a;\n{}\n{result}", statements.join("\n"))
    })
}

/// What the program does when plain rustc builds it becomes what its tests expect.
fn project_of(bodies: &[String], edition: &str) -> Project {
    let functions: String = bodies
        .iter()
        .enumerate()
        .map(|(n, body)| format!("pub fn f{n}(a: i64, b: i64) -> i64 {{\n{body}\n}}\n"))
        .collect();
    let calls: Vec<String> = (0..bodies.len())
        .flat_map(|n| INPUTS.map(|(a, b)| format!("trace(f{n}, {a}, {b})")))
        .collect();
    let prints: String = calls
        .iter()
        .map(|call| format!("println!(\"{{}}\", {call});"))
        .collect();
    let manifest = crate::support::MANIFEST.replace("2024", edition);
    let project = Project::with_files(&[
        ("Cargo.toml", &manifest),
        ("src/random.rs", &format!("use crate::*;\n{functions}")),
    ]);
    project.write(
        "../plain.rs",
        format!("{PRELUDE}{functions}fn main() {{ {prints} }}"),
    );
    let mut rustc = Command::new("rustc");
    let built = rustc
        .args(["--edition", edition, "--cap-lints=allow", "plain.rs"])
        .current_dir(project.path(".."))
        .output()
        .unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stderr)
    );
    let traces = String::from_utf8(
        Command::new(project.path("../plain"))
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap();
    assert_eq!(traces.lines().count(), calls.len());
    let test =
        |(n, (call, trace))| format!("#[test] fn t{n}() {{ assert_eq!({call}, {trace:?}); }}\n");
    let tests: String = calls
        .iter()
        .zip(traces.lines())
        .enumerate()
        .map(test)
        .collect();
    project.write(
        "src/lib.rs",
        format!("mod random;\npub use random::*;\n{PRELUDE}{tests}"),
    );
    project
}

#[test]
#[ignore = "rebuilds for each fault; `.ci/run engines` runs it"]
fn guards_change_nothing_and_the_engines_agree() {
    let mut runner = TestRunner::deterministic();
    let programs = std::env::var("TOUCHSTONE_PROGRAMS").map_or(1, |count| count.parse().unwrap());
    for edition in ["2024", "2021"].into_iter().cycle().take(programs) {
        let bodies = proptest::collection::vec(function_body(), FUNCTIONS)
            .new_tree(&mut runner)
            .unwrap()
            .current();
        let project = project_of(&bodies, edition);
        let source = project.read("src/random.rs");
        let only_random = ["--file=src/random.rs", "--no-doctests"];

        project.run(&[&["mutate", "--out=target/out"], &only_random[..]].concat());
        let evidence = project.json("target/out/evidence.json");
        assert_eq!(evidence["notices"], serde_json::json!([]), "{source}");
        let faults = evidence["faults"].as_array().unwrap();
        assert!(faults.len() > 10 * FUNCTIONS, "{source}");
        for fault in faults {
            let patch = fault["patch"].as_str().unwrap();
            let patched = diffy::apply(&source, &diffy::Patch::from_str(patch).unwrap()).unwrap();
            assert!(
                patched != source && syn::parse_file(&patched).is_ok(),
                "{patch}"
            );
            assert_ne!(fault["engine"], "rebuild", "{patch}");
        }
        project
            .run(&[&["verify", "--sample=24"], &only_random[..]].concat())
            .exits(0)
            .says("24 faults verified");
    }
}
