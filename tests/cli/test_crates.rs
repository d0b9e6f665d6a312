//! Failures that dev-dependencies raise, on `tests/projects/test-crates`.

use crate::support::{MANIFEST, Project, fault};
use serde_json::{Value, json};

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn test_name<'a>(evidence: &'a Value, index: &Value) -> &'a str {
    let test = &evidence["tests"][index.as_u64().unwrap() as usize];
    test["name"].as_str().unwrap()
}

#[test]
#[ignore = "builds published crates; `.ci/run crates` runs it"]
fn what_a_test_asks_of_a_published_crate_is_its_check() {
    let project = Project::copy_of("projects/test-crates");
    project.run(&["mutate", "--out=out"]).exits(0);
    let evidence = project.json("out/evidence.json");
    let kills = |name| Vec::from_iter(each(&fault(&evidence, name)["killers"]));
    for (name, count) in [("a wrong fee", 10), ("a wrong charge", 1), ("no charge", 1)] {
        assert_eq!(kills(name).len(), count, "{name}");
        for kill in kills(name) {
            let (file, line) = kill["at"].as_str().unwrap().split_once(':').unwrap();
            let text = project.read(file);
            let line = text
                .lines()
                .nth(line.parse::<usize>().unwrap() - 1)
                .unwrap();
            let named = line.split_once("// ").map_or("nobody", |it| it.1);
            let is_its_line = test_name(&evidence, &kill["test"]).contains(named);
            assert!(kill["cause"] == "assertion" && is_its_line, "{kill}");
        }
    }
    for (name, count) in [
        ("a fee that panics", 10),
        ("a fee that panics in std", 10),
        ("a short list", 1),
    ] {
        let causes = kills(name).into_iter().map(|kill| &kill["cause"]);
        assert_eq!(Vec::from_iter(causes), vec!["panic"; count], "{name}");
    }
    let listed =
        |key| Vec::from_iter(each(&evidence["findings"][key]).map(|it| test_name(&evidence, it)));
    assert_eq!(listed("tests_with_no_check"), ["has_no_check"]);
    assert_eq!(
        listed("tests_that_kill_nothing"),
        ["checks_what_no_fault_changes", "has_no_check"]
    );
}

#[test]
fn the_config_names_a_crate_that_the_code_needs_too() {
    let manifest = format!("{MANIFEST}members = [\"kit\"]\n[dependencies]\nkit.path = \"kit\"\n");
    let project = Project::with_files(&[
        ("Cargo.toml", &manifest),
        (
            "kit/Cargo.toml",
            "[package]\nname = \"kit\"\nedition = \"2024\"\n",
        ),
        (
            "kit/src/lib.rs",
            "pub fn must(holds: bool) { if !holds { panic!() } }",
        ),
        (
            "src/lib.rs",
            "pub fn yes() -> bool { true }\n#[test] fn t() {\nkit::must(yes());\n}",
        ),
    ]);
    let kill = || {
        project.run(&["mutate", "--families=classic", "--out=out"]);
        let evidence = project.json("out/evidence.json");
        let kill = &fault(&evidence, "replace yes -> bool with false")["killers"][0];
        json!([kill["cause"], kill["at"]])
    };
    assert_eq!(kill(), json!(["panic", "kit/src/lib.rs:1"]));
    project.write("mutants.toml", "[tests]\nassertion_crates = [\"kit\"]\n");
    assert_eq!(kill(), json!(["assertion", "src/lib.rs:3"]));
    project.write("mutants.toml", "[tests]\nassertion_crates = [\"kitt\"]\n");
    project
        .run(&["list"])
        .says("`assertion_crates` names `kitt`");
}
