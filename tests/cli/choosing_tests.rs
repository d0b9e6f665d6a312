//! Cargo's flags for targets choose the tests, wherever they are written.

use crate::support::{MANIFEST, Project, fault, killers};

const LIB: &str = "\
/// ```
/// assert_eq!(demo::double(3), 6);
/// ```
pub fn double(n: u32) -> u32 { n * 2 }
#[test]
fn unit() { assert_eq!(double(3), 6); }
#[test]
#[ignore]
fn slow() { assert_eq!(double(3), 6); }
";
const FAULT: &str = "replace * with + in double";

fn test_called(name: &str) -> String {
    format!("#[test]\nfn {name}() {{ assert_eq!(demo::double(3), 6); }}\n")
}

fn project() -> Project {
    let project = Project::with_lib(LIB);
    project.write("tests/api.rs", test_called("api"));
    project.write("examples/shown.rs", test_called("shown") + "fn main() {}");
    let main = "fn half(n: u32) -> u32 { n / 2 }\nfn main() { half(4); }\n";
    project.write("src/main.rs", test_called("in_main") + main);
    project
}

fn killers_with(project: &Project, line: &str) -> String {
    let line = format!("mutate --out=target/out --families=classic -F [*].with {line}");
    project
        .run(&Vec::from_iter(line.split_whitespace()))
        .exits(0);
    let evidence = project.json("target/out/evidence.json");
    killers(&evidence, fault(&evidence, FAULT)).join(" ")
}

#[test]
fn the_command_line_chooses_targets() {
    let project = project();
    for (line, expected) in [
        ("--lib", "unit"),
        ("--bins --test api", "api in_main"),
        ("--all-targets", "api in_main shown unit"),
        ("-- --lib -- --include-ignored", "slow unit"),
        ("-- --doc", "src/lib.rs - double (line 1)"),
        ("--tests --engine=rebuild -- --skip in_main", "api unit"),
    ] {
        assert_eq!(killers_with(&project, line), expected, "{line}");
    }
    project.run(&["replay", FAULT, "--out=target/out"]).exits(0);
}

#[test]
fn either_config_chooses_them_unless_the_command_line_does() {
    let project = project();
    project.write("tests/broken.rs", "It does not compile.");
    project.write(
        ".cargo/mutants.toml",
        "additional_cargo_test_args = ['--lib']",
    );
    assert_eq!(killers_with(&project, ""), "unit");
    let listed = project.run(&["list", "--json"]).exits(0).stdout;
    let listed = serde_json::from_str(&listed).unwrap();
    assert_eq!(
        fault(&listed, "replace / with * in half")["verdict"],
        "not-compiled"
    );

    project.write(
        "mutants.toml",
        "tests.cargo_args = ['--test', 'a*', '--release']",
    );
    assert_eq!(killers_with(&project, ""), "api");
    let scope = &project.json("target/out/evidence.json")["scope"];
    assert_eq!(
        scope["cargo_arguments"].as_array().unwrap().last().unwrap(),
        "release"
    );
    assert_eq!(scope["doctests"], false);
    assert_eq!(killers_with(&project, "--bins"), "in_main");
}

#[test]
fn a_choice_that_cannot_be_followed_is_refused() {
    let project = project();
    for (line, words) in [
        ("--lib --test nope", "`--test=nope` names no target"),
        (
            "--lib -C --doc",
            "cargo cannot take `--doc` with other flags",
        ),
        ("-- --target wasm32-wasip1", "set `CARGO_BUILD_TARGET`"),
        ("-C --odd", "`--odd` has no meaning here"),
    ] {
        let words_of_line = Vec::from_iter(["mutate"].into_iter().chain(line.split(' ')));
        project.run(&words_of_line).exits(1).says(words);
    }
    project.write("mutants.toml", "[tests]\ncargo_args = ['--test']");
    project
        .run(&["check"])
        .exits(1)
        .says("`--test` needs a value");
}

#[test]
fn the_tests_of_other_members_run_as_asked() {
    let project = Project::with_lib(LIB);
    let workspace = "[workspace]\nmembers = ['user', 'other']\n";
    project.write(
        "Cargo.toml",
        MANIFEST.replace("[workspace]", "") + workspace,
    );
    let package = |name| format!("[package]\nname = '{name}'\nedition = '2021'\n");
    project.write(
        "user/Cargo.toml",
        package("user") + "[dependencies]\ndemo.path = '..'",
    );
    project.write("user/src/lib.rs", test_called("uses"));
    project.write("other/Cargo.toml", package("other"));
    project.write("other/src/lib.rs", "#[test]\nfn apart() {}");
    for (line, killers, tests) in [
        ("--lib", "unit uses", 2),
        ("--lib --test-workspace=false", "unit", 1),
        ("--lib -- --workspace --exclude user", "unit", 2),
        ("--lib --test-workspace true", "unit uses", 3),
    ] {
        assert_eq!(killers_with(&project, line), killers, "{line}");
        let evidence = project.json("target/out/evidence.json");
        assert_eq!(evidence["tests"].as_array().unwrap().len(), tests, "{line}");
    }
}
