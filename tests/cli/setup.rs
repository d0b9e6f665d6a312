//! `init`, the schemas, completions, and how the program behaves at a terminal.

use crate::support::{MANIFEST, Project, Run};
use regex::Regex;
use std::path::Path;

const LIB: &str = "pub fn is_adult(age: u8) -> bool {\n    age >= 18\n}\n";

/// What the committed schema has against a document.
pub fn complaints(schema: &str, document: &serde_json::Value) -> Vec<String> {
    let schema = serde_json::from_str(&in_repository(&format!("docs/schema/{schema}"))).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    let errors = validator.iter_errors(document);
    errors
        .map(|error| format!("{}: {error}", error.instance_path()))
        .collect()
}

pub fn in_repository(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn the_schema_takes_real_configs_and_refuses_a_misspelt_key() {
    let of = |config: &str| complaints("mutants.json", &toml::from_str(config).unwrap());
    for config in ["mutants.toml", "touchstone.toml"] {
        assert_eq!(of(&in_repository(config)), [""; 0], "{config}");
    }
    assert!(of("[gate]\nmin_scor = 90")[0].contains("min_scor"));
    let printed = Project::with_lib(LIB).run(&["schema", "config"]).exits(0);
    assert_eq!(printed.stdout, in_repository("docs/schema/mutants.json"));
}

#[test]
fn init_changes_no_fault_and_each_of_its_examples_is_sound() {
    let project = Project::with_lib(LIB);
    project.write("specs/ages.md", "- K1: An adult is 18 or older.");
    let before = project.run(&["list"]).exits(0).stdout;
    let mut from_inside = project.command(&["init"]);
    Run::from(
        from_inside
            .current_dir(project.path("src"))
            .output()
            .unwrap(),
    )
    .exits(0);
    assert_eq!(project.run(&["list"]).exits(0).stdout, before);

    let setting = Regex::new(r"(?m)^# (\[|\w+ = )").unwrap();
    let all_on = setting
        .replace_all(&project.read("mutants.toml"), "$1")
        .into_owned();
    project.write("mutants.toml", &all_on);
    project
        .run(&["check"])
        .exits(0)
        .says("1 named fault, 0 patterns, 1 rule");

    project.run(&["init"]).exits(1).says("is there already");
    assert_eq!(project.read("mutants.toml"), all_on);
}

#[test]
fn a_config_that_init_writes_elsewhere_names_its_target() {
    let project = Project::with_lib(LIB);
    project
        .run(&["init", "--config", "src/other.toml"])
        .exits(0);
    assert!(
        project
            .read("src/other.toml")
            .contains("\ntarget = \"..\"\n")
    );
    project
        .run(&["list", "--config", "src/other.toml"])
        .exits(0)
        .says("is_adult");
}

#[test]
fn a_member_that_is_not_judged_may_have_tags_for_other_specs() {
    let project = Project::with_files(&[
        ("Cargo.toml", &format!("{MANIFEST}members = [\"other\"]")),
        ("src/lib.rs", LIB),
        (
            "other/Cargo.toml",
            "[package]\nname = \"other\"\nedition = \"2024\"",
        ),
        ("other/src/lib.rs", "/// implements: K9\npub fn other() {}"),
        ("mutants.toml", "specs.files = [\"spec.md\"]"),
        ("spec.md", "- K1: An adult is 18 or older."),
    ]);
    assert_eq!(project.run(&["check"]).exits(0).stderr, "");
    project
        .run(&["check", "--workspace"])
        .exits(0)
        .says("a tag names K9");
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let project = Project::with_lib(LIB);
    for shell in ["bash", "zsh", "fish"] {
        project
            .run(&["completions", shell])
            .exits(0)
            .says("mutate")
            .says("first-kill");
    }
}

#[test]
fn colour_is_chosen_as_in_cargo() {
    const FORCED: (&str, &str) = ("CLICOLOR_FORCE", "1");
    const NO_COLOR: (&str, &str) = ("NO_COLOR", "1");
    const ALWAYS: (&str, &str) = ("CARGO_TERM_COLOR", "always");
    let project = Project::with_lib(LIB);
    let has_colour = |arguments: &[&str], variables: &[(&str, &str)]| {
        let mut command = project.command(arguments);
        command
            .env_remove("NO_COLOR")
            .envs(variables.iter().copied());
        let run = Run::from(command.output().unwrap());
        (run.stdout + &run.stderr).contains('\x1b')
    };
    for (variables, expected) in [
        (&[][..], false),
        (&[FORCED], true),
        (&[FORCED, NO_COLOR], false),
        (&[ALWAYS, NO_COLOR], true),
        (&[FORCED, ("CARGO_TERM_COLOR", "never")], false),
    ] {
        for arguments in [
            &["explain", "classic"][..],
            &["--help"],
            &["gate", "--config=none"],
        ] {
            assert_eq!(
                has_colour(arguments, variables),
                expected,
                "{arguments:?} {variables:?}"
            );
        }
    }
    assert!(!has_colour(
        &["explain", "classic", "--color=never"],
        &[ALWAYS]
    ));
    assert!(has_colour(
        &["explain", "classic", "--color=always"],
        &[NO_COLOR]
    ));
    let mut wrong = project.command(&["list"]);
    Run::from(wrong.env("CARGO_TERM_COLOR", "blue").output().unwrap())
        .exits(1)
        .says("not `blue`");
}

#[test]
fn quiet_keeps_results_and_errors_only() {
    let project = Project::with_lib(LIB);
    project.write(".cargo/mutants.toml", "gitignore = true");
    let loud = project.run(&["check"]).exits(0).says("warning");
    let mut by_variable = project.command(&["check"]);
    by_variable.env("CARGO_TERM_QUIET", "true");
    for quiet in [
        project.run(&["check", "-q"]),
        by_variable.output().unwrap().into(),
    ] {
        assert_eq!((&quiet.stdout, quiet.stderr.as_str()), (&loud.stdout, ""));
    }
    project
        .run(&["gate", "-q"])
        .exits(1)
        .says("error: there is no evidence");
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let project = Project::with_lib(&format!(
        "{LIB}#[test] fn child() {{ assert!(!is_adult(5)); }}"
    ));
    for (arguments, code) in [
        (&["--help"][..], 0),
        (&["completions", "bash"], 0),
        (&["list", "--json"], 0),
        (&["gate"], 1),
        (&["mutate", "--no-doctests"], 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = project.command(arguments);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(
            command.status().unwrap().code(),
            Some(code),
            "{arguments:?}"
        );
    }
}
