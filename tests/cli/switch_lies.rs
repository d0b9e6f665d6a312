//! Each way in which a switch could lie gets the answer of the plain patch, and only what must be is rebuilt.

use crate::support::{Project, killers};

/// The start of a fault's name, its function, its engine, its verdict and its killers.
const CASES: [(&str, &str, &str, &str, &[&str]); 20] = [
    (
        "replace += with *=",
        "table_entry",
        "rebuild",
        "unviable",
        &[],
    ),
    ("replace 1 with 0", "instance", "rebuild", "unviable", &[]),
    (
        "delete statement items.push",
        "read_into",
        "switch",
        "unviable",
        &[],
    ),
    (
        "delete statement drop(held)",
        "holds_no_counter",
        "rebuild",
        "unviable",
        &[],
    ),
    (
        "replace 2 with 3",
        "spawns",
        "switch",
        "killed",
        &["in_steps"],
    ),
    (
        "replace << with >>",
        "UNUSED",
        "rebuild",
        "not-compiled",
        &[],
    ),
    (
        "delete statement items.push",
        "inferred_from_a_dropped_call",
        "switch",
        "unviable",
        &[],
    ),
    (
        "delete statement number = small",
        "width_after_fallback",
        "switch",
        "killed",
        &["fallback"],
    ),
    (
        "delete statement second.count_ones",
        "holders_after_a_closure",
        "switch",
        "killed",
        &["captures"],
    ),
    (
        "replace hidden_type -> Option<impl std::fmt::Display> with None",
        "hidden_type",
        "rebuild",
        "unviable",
        &[],
    ),
    (
        "replace evens -> impl Iterator<Item = u8> with ::std::iter::empty()",
        "evens",
        "switch",
        "killed",
        &["even_numbers"],
    ),
    (
        "replace 0xFFFF_FFFF_FF",
        "wide_literal",
        "switch",
        "killed",
        &["literals"],
    ),
    (
        "replace 3 with 4",
        "promoted",
        "switch",
        "killed",
        &["literals"],
    ),
    (
        "replace * with +",
        "doubled",
        "rebuild",
        "killed",
        &["in_the_compiler"],
    ),
    (
        "replace / with %",
        "halved",
        "switch",
        "killed",
        &["at_run_time"],
    ),
    (
        "replace / with %",
        "third",
        "rebuild",
        "killed",
        &["src/lib.rs - third (line 59)"],
    ),
    (
        "replace + with -",
        "shifted",
        "switch",
        "killed",
        &["negative_zero"],
    ),
    ("replace + with *", "sum", "switch", "killed", &["overflow"]),
    (
        "delete statement turns =",
        "spin",
        "switch",
        "timeout",
        &["survives_a_panic"],
    ),
    (
        "delete statement known.insert",
        "fibonacci",
        "switch",
        "survived",
        &[],
    ),
];

fn arguments(command: &str) -> Vec<String> {
    let filters = CASES.iter().map(|(start, function, ..)| {
        let ending = if start.contains(function) || function.starts_with(char::is_uppercase) {
            String::new()
        } else {
            format!(".* in {function}$")
        };
        format!("--re=: {}{ending}", regex::escape(start))
    });
    [command, "--families=classic,statement,bound"]
        .map(String::from)
        .into_iter()
        .chain(filters)
        .collect()
}

#[test]
fn each_case_gets_the_plain_patchs_answer() {
    let project = Project::copy_of("projects/switch-lies");
    let output = project
        .command(&[])
        .args(arguments("mutate"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    let evidence = project.json("target/touchstone/partial/evidence.json");
    assert_eq!(evidence["notices"], serde_json::json!([]));
    for (start, function, engine, verdict, expected) in CASES {
        let mut faults = evidence["faults"].as_array().unwrap().iter();
        let fault = faults.find(|fault| {
            fault["function"] == function && fault["name"].as_str().unwrap().starts_with(start)
        });
        let fault = fault.unwrap_or_else(|| panic!("no `{start}` in {function}"));
        assert_eq!(
            (&fault["engine"], &fault["verdict"]),
            (&engine.into(), &verdict.into()),
            "{start} in {function}"
        );
        assert_eq!(killers(&evidence, fault), expected, "{start} in {function}");
    }
}

#[test]
#[ignore = "rebuilds for each fault; `.ci/run engines` runs it"]
fn the_rebuild_engine_agrees() {
    let project = Project::copy_of("projects/switch-lies");
    let run = project
        .command(&[])
        .args(arguments("verify"))
        .arg("--timeout=3")
        .output()
        .unwrap();
    crate::support::Run::from(run)
        .exits(0)
        .says("no difference");
}

#[test]
fn instrumented_source_grows_in_step_with_a_long_expression() {
    let size = |terms: usize| {
        let sum = vec!["x"; terms].join(" + ");
        let project = Project::with_lib(&format!(
            "pub fn f(x: u64) -> u64 {{ {sum} }}\n#[test]\nfn t() {{ assert_eq!(f(3), 3 * {terms}); }}\n"
        ));
        project
            .run(&["mutate", "--families=classic", "--no-doctests"])
            .exits(0);
        project
            .read("target/touchstone/lab/target/package/tree/project/src/lib.rs")
            .len()
    };
    assert!(size(200) < 11 * size(20));
}
