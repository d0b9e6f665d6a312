//! A rerun rests on what builds and tests were seen to read.

use crate::support::{Project, Run};
use std::fs;
use std::os::unix::fs::PermissionsExt;

const SOURCE: &str = r#"
pub fn double(value: u32) -> u32 { value * 2 }
#[test]
fn t() {
    const NAME: &str = "SIZE";
    let _ = (std::env::var(NAME), option_env!("FLAVOUR"), include_str!("../built.md"));
    let _ = (std::fs::read("data/current"), std::fs::read_dir("listed"), std::fs::metadata("looked"));
    let _ = std::fs::read("tests/mutants.toml");
    // More.
    assert_eq!(double(5), 10);
}"#;

fn project(more: &str) -> Project {
    let project = Project::with_lib(&SOURCE.replace("// More.", more));
    for file in [
        "README.md",
        "built.md",
        "data/one",
        "data/two",
        "listed/one",
        "looked",
        "script.txt",
    ] {
        project.write(file, "");
    }
    project.link("data/current", "one");
    project
}

fn mutate(project: &Project, variables: &[(&str, &str)]) -> Run {
    let mut command =
        project.command(&["mutate", "--families=classic", "--no-doctests", "--out=out"]);
    Run::from(command.envs(variables.iter().copied()).output().unwrap()).exits(0)
}

#[track_caller]
fn assert_builds_nothing(run: Run) {
    assert!(
        !run.stderr.contains("Building"),
        "{}{}",
        run.stdout,
        run.stderr
    );
}

#[test]
fn only_what_was_read_discards_results() {
    let project = project("");
    mutate(&project, &[]);
    for file in [
        "README.md",
        "docs/new.md",
        "data/two",
        "listed/one",
        "run.log",
    ] {
        project.write(file, "other");
    }
    assert_builds_nothing(mutate(&project, &[("UNREAD", "1")]));

    for (file, said) in [
        ("built.md", "`built.md`, which a build read"),
        ("listed/new.log", "`listed`, which a test read"),
        ("looked", "`looked`, which a test read"),
        ("tests/mutants.toml", "`tests/mutants.toml`"),
        ("data/one", "`data/current`"),
    ] {
        project.write(file, "other");
        mutate(&project, &[]).says(said);
    }
    fs::remove_file(project.path("data/current")).unwrap();
    project.link("data/current", "two");
    mutate(&project, &[]).says("`data/current`");
    fs::set_permissions(project.path("looked"), PermissionsExt::from_mode(0o700)).unwrap();
    mutate(&project, &[]).says("`looked`");
    let variables = [("SIZE", "1"), ("FLAVOUR", "1")];
    mutate(&project, &variables[..1]).says("`$SIZE`, which a test read");
    mutate(&project, &variables).says("`$FLAVOUR`, which a build read");
}

#[test]
fn what_a_child_reads_counts_and_so_does_every_variable_that_it_gets() {
    let project =
        project(r#"std::process::Command::new("cat").arg("script.txt").status().unwrap();"#);
    project.write("mutants.toml", "[files]\nignore = ['$CI_*']");
    mutate(&project, &[]);
    project.write("README.md", "other");
    assert_builds_nothing(mutate(&project, &[("CI_JOB", "1")]));
    project.write("script.txt", "other");
    mutate(&project, &[]).says("`script.txt`, which a test read");
    mutate(&project, &[("ANY", "1")]).says("the list of variables");
}

#[test]
fn a_test_that_lists_its_variables_depends_on_all() {
    let project = project("let _ = std::env::vars_os().count();");
    mutate(&project, &[("ANY", "1")]);
    mutate(&project, &[("ANY", "2")]).says("`$ANY`");
}

#[test]
fn with_no_supervisor_everything_counts_but_what_the_config_ignores() {
    let project = project("");
    project.write(
        "mutants.toml",
        "[files]\nunsupervised = true\nignore = ['docs']",
    );
    mutate(&project, &[]);
    project.write("docs/new.md", "");
    assert_builds_nothing(mutate(&project, &[]));
    project.write("README.md", "other");
    mutate(&project, &[]).says("`README.md`, which a test or a build may have read unseen");
}

#[test]
fn a_file_that_is_read_through_a_tests_own_link_counts_once_it_is_not_ignored() {
    let project = project(
        r#"let link = std::env::temp_dir().join("link");
        std::os::unix::fs::symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/data"), &link).unwrap();
        std::fs::read(link.join("two")).unwrap();"#,
    );
    project.write("mutants.toml", "[files]\nignore = ['data']");
    mutate(&project, &[]);
    project.write("data/two", "other");
    assert_builds_nothing(mutate(&project, &[]));
    project.write("mutants.toml", "");
    mutate(&project, &[]).says("`data/two`, which a test read");
}
