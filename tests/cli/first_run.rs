//! `mutate` with no config.

use crate::support::{Project, fault, killers};

const ADULT: &str = "\
/// ```
/// assert!(demo::is_adult(40));
/// ```
pub fn is_adult(age: u8) -> bool {
    age >= 18
}

#[test]
fn a_child_is_no_adult() {
    assert!(!is_adult(5));
}
";

#[test]
fn a_run_names_every_killer_and_shows_each_survivor() {
    let project = Project::with_lib(ADULT);
    let before = project.files();
    project
        .run(&["mutate"])
        .exits(2)
        .says("age >= 19")
        .says("age >= 17");
    assert_eq!(project.files(), before);

    let evidence = project.json("target/touchstone/out/evidence.json");
    let flipped = fault(&evidence, "replace >= with < in is_adult");
    assert_eq!(
        killers(&evidence, flipped),
        ["a_child_is_no_adult", "src/lib.rs - is_adult (line 1)"]
    );
    assert_eq!(flipped["engine"], "switch");
    assert_eq!(flipped["killers"][0]["cause"], "assertion");
    assert_eq!(flipped["killers"][0]["at"], "src/lib.rs:10");
    project
        .run(&["explain", flipped["id"].as_str().unwrap()])
        .exits(0)
        .says("a_child_is_no_adult")
        .says("[[fault]]");
}

#[test]
fn a_test_that_fails_with_no_fault_is_shown_with_its_command() {
    let project = Project::with_lib(&ADULT.replace("is_adult(5)", "is_adult(50)"));
    let run = project.run(&["mutate", "--no-doctests"]).exits(4);
    run.says("assertion failed: !is_adult(50)")
        .says("--lib -- --exact a_child_is_no_adult");
}

#[test]
fn a_project_that_does_not_build_gets_the_compilers_own_words() {
    let run = Project::with_lib(&ADULT.replace("age >= 18", "age >= eighteen")).run(&["mutate"]);
    let run = run.exits(4).says("cannot find value `eighteen`");
    assert!(!run.stderr.contains("__touchstone"), "{}", run.stderr);
}

#[test]
fn no_faults_or_no_tests_is_an_error() {
    Project::with_lib("pub struct Empty;")
        .run(&["mutate"])
        .exits(1)
        .says("nothing to judge");
    Project::with_lib("pub fn yes() -> bool { true }")
        .run(&["mutate"])
        .exits(1)
        .says("no tests");
}

#[test]
fn without_assertion_coverage_the_killers_stay_and_no_status_is_made_up() {
    let project = Project::with_lib(&ADULT.replace(
        "assert!(!is_adult(5));",
        "assert!(!is_adult(5));\n    assert!(!is_adult(6));",
    ));
    project.write("mutants.toml", "[tests]\nno_assertion_coverage = true\n");
    project.run(&["mutate", "--no-doctests"]).exits(2);
    let evidence = project.json("target/touchstone/out/evidence.json");
    assert_eq!(
        killers(&evidence, fault(&evidence, "replace >= with < in is_adult")),
        ["a_child_is_no_adult"]
    );
    assert_eq!(evidence["assertions"][0]["status"], "fires");
    assert!(evidence["assertions"][1]["status"].is_null());
    assert!(evidence["tests"][0]["assertions"].is_null());
}

#[test]
fn an_edit_during_a_run_does_not_reach_it() {
    let project = Project::with_files(&[
        ("Cargo.toml", crate::support::MANIFEST),
        ("src/a.rs", "pub const A: u8 = 1;"),
        ("src/b.rs", "pub const B: u8 = 5;"),
    ]);
    // The test stands in for the user, and breaks a file that the lab has patched and must put back.
    let edit = r#"std::fs::write(std::env::var("EDITED").unwrap(), "broken").unwrap();"#;
    project.write(
        "src/lib.rs",
        format!("mod a;\nmod b;\n#[test]\nfn sum() {{ {edit} assert_eq!(a::A + b::B, 6); }}"),
    );
    project.write("mutants.toml", "[files]\nwritable = ['src/a.rs']");
    let mut command = project.command(&["mutate", "--no-doctests"]);
    let run: crate::support::Run = command
        .env("EDITED", project.path("src/a.rs"))
        .output()
        .unwrap()
        .into();
    run.exits(0).says("4 (4 killed)");
}
