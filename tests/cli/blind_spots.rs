//! Faults in macros and on each way out, and the account of branches, on `tests/projects/macro-faults`.

use crate::support::{Project, fault, killers};
use serde_json::Value;
use std::sync::LazyLock;

const FIXTURE: &str = "projects/macro-faults";

/// The evidence, and what the terminal showed.
static SEEN: LazyLock<(Value, String)> = LazyLock::new(|| {
    let project = Project::copy_of(FIXTURE);
    let terminal = project.run(&["mutate", "--out=out"]).exits(2).stdout;
    (project.json("out/evidence.json"), terminal)
});

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

#[track_caller]
fn check(cases: &[(&str, &str, &[&str])]) {
    for &(name, verdict, tests) in cases {
        let found = fault(&SEEN.0, name);
        assert_eq!(found["verdict"], verdict, "{name}");
        assert_eq!(found["engine"], "switch", "{name}");
        let names = killers(&SEEN.0, found);
        let names = names.iter().map(|it| it.split(" (line").next().unwrap());
        assert_eq!(Vec::from_iter(names), tests, "{name}");
    }
}

#[test]
fn a_fault_in_a_rule_changes_every_expansion() {
    check(&[
        (
            "replace * with + in meter!::$name::scaled",
            "killed",
            &["meters_scale"],
        ),
        (
            "replace min with max in least!",
            "killed",
            &["src/lib.rs - least"],
        ),
        ("delete ! in never_called!", "unreached", &[]),
        ("delete - in for_another_platform!", "not-compiled", &[]),
    ]);
    let shared = fault(&SEEN.0, "replace * with + in meter!::$name::scaled");
    assert_eq!(each(&shared["reached_by"]).count(), 2);
    assert_eq!(shared["in_macro_body"], true);
    assert!(each(&SEEN.0["faults"]).all(|it| it["function"] != "only_for_tests!"));
}

#[test]
fn a_fault_in_any_macros_input_is_switched() {
    check(&[
        (
            "replace if condition *flag with true in count_set",
            "killed",
            &["flags_are_counted"],
        ),
        ("delete !", "killed", &["there_is_a_limit"]),
    ]);
}

#[test]
fn a_macro_that_reads_its_input_gets_the_plain_patch() {
    check(&[
        (
            "replace < with == in formula",
            "killed",
            &["the_formula_has_no_equals_sign"],
        ),
        ("replace < with > in formula", "survived", &[]),
        ("replace 1 with 0 in described", "killed", &["one_is_some"]),
        ("replace 1 with 2 in described", "survived", &[]),
    ]);
}

#[test]
fn each_way_out_has_a_fault_that_only_the_tests_which_take_it_reach() {
    check(&[
        (
            "never match if let Some(nick) = nick in badge",
            "unreached",
            &[],
        ),
        (
            "replace the else of let Some((key, _)) with return Some(1) in width",
            "unreached",
            &[],
        ),
        (
            "ignore the error of text.lines().next() in width",
            "survived",
            &[],
        ),
        (
            "ignore the error of key.chars().next() in width",
            "killed",
            &["exits::no_key_has_none"],
        ),
        (
            "replace return usual with Default::default() in unit",
            "killed",
            &["exits::no_unit_is_the_usual"],
        ),
        ("delete match arm Some('k') in unit", "unreached", &[]),
    ]);
    let never = fault(&SEEN.0, "ignore the error of text.lines().next() in width");
    assert_eq!(
        never["never_seen"],
        "`text.lines().next()` never failed here"
    );
}

#[test]
fn branches_with_no_fault_or_no_test_are_listed_by_place() {
    let places = |key: &str, value: Value| {
        let found = each(&SEEN.0["branches"]).filter(|it| it[key] == value);
        Vec::from_iter(found.map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"])))
    };
    assert_eq!(
        places("entered", false.into()),
        ["src/exits.rs:2", "src/exits.rs:10", "src/exits.rs:21"]
    );
    assert_eq!(
        places("status", "no-faults".into()),
        ["src/lib.rs:70", "src/lib.rs:81", "src/lib.rs:84"]
    );
    for words in [
        "src/exits.rs:21:9: match arm in unit",
        "src/lib.rs:70:21: block in a macro in shown!",
        "(3 with no viable fault, 3 that no test enters)",
    ] {
        assert!(SEEN.1.contains(words), "no `{words}` in:\n{}", SEEN.1);
    }
    let listed = Project::copy_of(FIXTURE).run(&["list"]).exits(0);
    listed.says("Branches with no fault (3)");
}

#[test]
#[ignore = "is slow; `.ci/run macros` runs it"]
fn the_rebuild_engine_agrees() {
    Project::copy_of(FIXTURE).run(&["verify"]).exits(0);
}

#[test]
fn a_later_catalogue_binds_from_the_next_accept_or_in_changed_code() {
    let code = |line: &str| {
        format!(
            "pub fn shout(text: Option<&str>, all: &mut String) {{
                {line}
                all.push('!');
            }}
            #[test] fn t() {{ let mut all = String::new(); shout(None, &mut all); assert_eq!(all, \"!\"); }}"
        )
    };
    let old = "if let Some(text) = text { all.push_str(text) }";
    let project = Project::with_lib(&code(old));
    project.write("mutants-accepted.toml", "format = 1\n");
    let run = project.run(&["mutate"]).exits(0);
    run.says("bind from the next `cargo touchstone accept`; 1 of them are not caught");

    let diff =
        format!("--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -1,0 +2 @@\n+                {old}\n");
    project.write("target/change.diff", diff);
    project
        .run(&["mutate", "--in-diff=target/change.diff"])
        .exits(2);

    project.run(&["mutate"]).exits(0);
    project.run(&["accept"]).exits(0).says("accepted 1 as debt");
    assert!(
        project
            .read("mutants-accepted.toml")
            .contains("format = 2\ncatalogue = 2\n")
    );
    project.run(&["gate"]).exits(0);
    project.write("mutants-accepted.toml", "format = 2\ncatalogue = 2\n");
    project.run(&["gate"]).exits(2);
}
