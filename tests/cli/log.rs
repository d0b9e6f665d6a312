//! `debug.log`, and what `-v` shows of it.

use crate::support::{Project, Run, fault};

const LOG: &str = "target/touchstone/debug.log";
const LIB: &str = "\
pub fn not(value: bool) -> bool { !value }
#[test] fn negates() { assert!(not(false) && !not(true)); }
";

#[test]
fn a_run_logs_its_commands_and_its_end_but_not_its_environment() {
    let project = Project::with_lib(LIB);
    let mut command = project.command(&["mutate", "--no-doctests"]);
    command.env("API_TOKEN", "private_token");
    command.env("RUSTFLAGS", "--cfg private_flag");
    let run = Run::from(command.output().unwrap()).exits(0);
    assert!(!run.stderr.contains("INFO"), "{}", run.stderr);

    let log = project.read(LOG);
    let first = log.lines().next().unwrap();
    assert!(first.contains(env!("CARGO_PKG_VERSION")) && first.contains("--no-doctests"));
    // These ran before the target folder was known.
    for words in ["running `cargo metadata", "bytes of output", "host: "] {
        assert!(log.contains(words), "no `{words}` in:\n{log}");
    }
    assert!(log.ends_with("exit code 0\n"), "{log}");
    assert!(!log.contains("private_") && !log.contains("TRACE"), "{log}");

    project.run(&["list"]).exits(0);
    assert_eq!(project.read(LOG), log);
}

#[test]
fn the_log_starts_anew_and_has_the_error_while_v_shows_only_main_lines() {
    let project = Project::with_lib(&LIB.replace("!value", "!missing"));
    project.write("kept", "the last run");
    std::fs::create_dir_all(project.path("target/touchstone")).unwrap();
    std::fs::hard_link(project.path("kept"), project.path(LOG)).unwrap();

    let run = project.run(&["mutate", "-v"]).exits(4);
    let run = run.says("INFO read the project");
    assert!(!run.stderr.contains("DEBUG"), "{}", run.stderr);
    let log = project.read(LOG);
    let (_, error) = log.split_once("ERROR").unwrap();
    assert!(error.contains("missing") && !log.contains("the last run"));
    assert_eq!(project.read("kept"), "the last run");
}

#[test]
fn the_log_says_why_a_fault_is_rebuilt_and_a_cell_is_run_again() {
    let project = Project::with_lib(
        "pub const SIZE: usize = 1 + 2;
        pub type Row = [u8; SIZE];
        pub fn name(a: &str) -> String { a.to_owned() + \"!\" }
        #[test] fn t() { assert_eq!(name(\"ab\").len(), SIZE); }",
    );
    project
        .run(&["mutate", "--no-doctests", "--out=out"])
        .exits(0);
    let (log, evidence) = (project.read(LOG), project.json("out/evidence.json"));
    for (name, words) in [
        ("replace 1 with 2", "is rebuilt, since the compiler"),
        ("replace + with - in name", "is unviable: E0369"),
        (
            "replace name -> String with String::new()",
            "to see its kill recur",
        ),
    ] {
        let id = fault(&evidence, name)["id"].as_str().unwrap();
        let tells = |line: &str| line.contains(id) && line.contains(words);
        assert!(log.lines().any(tells), "no `{words}` for {id} in:\n{log}");
    }
    assert!(log.contains("--message-format=json") && log.contains("Compiling demo"));
}

#[cfg(unix)]
#[test]
fn the_log_is_not_written_through_a_symlink() {
    let project = Project::with_lib(LIB);
    project.write("kept", "precious");
    project.link(LOG, project.path("kept"));
    project.run(&["mutate"]).exits(1).says("is a symlink");
    assert_eq!(project.read("kept"), "precious");
}
