//! Tests that are flaky, cannot run, or share something, and the settings for them.

use crate::support::{Project, Run, fault, killers};
use serde_json::Value;

/// `count` is how often a name has been asked for. It is kept outside the project, like a database.
const CODE: &str = r#"
pub fn double(value: u32) -> u32 { value * 2 }
pub fn triple(value: u32) -> u32 { value * 3 }

#[cfg(test)]
fn state(name: &str) -> std::path::PathBuf {
    std::path::Path::new(&std::env::var("STATE").unwrap()).join(name)
}

#[cfg(test)]
fn count(name: &str) -> u64 {
    let mut file = std::fs::File::options().create(true).append(true).open(state(name)).unwrap();
    std::io::Write::write_all(&mut file, b".").unwrap();
    file.metadata().unwrap().len()
}
"#;

const FAULTS: &str = r#"
[[fault]]
name = "double"
in = "double"
find = "*"
replace = "+"

[[fault]]
name = "triple"
in = "triple"
find = "*"
replace = "+"
"#;

struct Judged {
    project: Project,
    run: Run,
    evidence: Value,
}

fn judge(tests: &str, config: &str, arguments: &[&str]) -> Judged {
    let project = Project::with_lib(&format!("{CODE}{tests}"));
    project.write(
        "mutants.toml",
        format!("{FAULTS}[files]\nwritable = ['../state']\n{config}"),
    );
    project.write("../state/made", "");
    let mut command = project.command(&["mutate", "--families=named", "--out=../out"]);
    command
        .args(arguments)
        .env("STATE", project.path("../state"));
    let run: Run = command.output().unwrap().into();
    assert!(matches!(run.code, Some(0 | 2)), "{}", run.stderr);
    let evidence = project.json("../out/evidence.json");
    Judged {
        project,
        run,
        evidence,
    }
}

impl Judged {
    #[track_caller]
    fn has(self, name: &str, verdict: &str, expected: &[&str]) -> Judged {
        let found = fault(&self.evidence, name);
        assert_eq!(found["verdict"], verdict, "{}", self.run.stderr);
        assert_eq!(killers(&self.evidence, found), expected);
        self
    }

    fn tests(&self) -> Vec<&str> {
        let tests = self.evidence["tests"].as_array().unwrap().iter();
        tests.map(|test| test["name"].as_str().unwrap()).collect()
    }
}

#[test]
fn a_flaky_test_is_found_by_default_and_kills_nothing() {
    let tests = r#"
        #[test] fn steady() { assert_eq!(double(5), 10); }
        #[test] fn fickle() { assert_eq!(double(5) + triple(5), 25); assert!(count("runs") % 2 == 1); }
    "#;
    let judged = judge(tests, "", &["--no-doctests", "-j1"]);
    let judged = judged
        .has("double", "killed", &["steady"])
        .has("triple", "flaky", &[]);
    judged
        .run
        .says("are flaky, and never count as killers: fickle");
}

#[test]
fn repeat_finds_a_test_that_seldom_fails() {
    let tests =
        r#"#[test] fn seldom() { assert_eq!(double(5), 10); assert!(count("runs") != 5); }"#;
    let judged = judge(tests, "", &["--no-doctests", "-j2", "--repeat=6"]);
    judged
        .has("double", "flaky", &[])
        .run
        .says("never count as killers: seldom");
}

#[test]
fn skips_and_arguments_choose_the_tests() {
    let tests = r#"
        #[test] fn needs_a_printer() { panic!() }
        #[test] fn needs_a_gpu() { panic!() }
        /// ```
        /// panic!()
        /// ```
        pub fn remote_example() {}
        #[test] fn remote_call() { panic!() }
        #[test] #[ignore] fn slow() { assert_eq!(double(5), 10); }
        #[test] fn sees_arguments() { assert!(std::env::args().any(|it| it == "--include-ignored")); }
    "#;
    let config = "[tests]\nskip = ['*_gpu', 'gone']\nargs = ['--include-ignored']";
    let arguments = [
        "--skip-test=needs_a_printer",
        "--",
        "--skip",
        "remote",
        "--format",
        "pretty",
    ];
    let judged = judge(tests, config, &arguments).has("double", "killed", &["slow"]);
    assert_eq!(judged.tests(), ["sees_arguments", "slow"]);
    judged.run.says("no test is named `gone`");
}

#[test]
fn serial_groups_take_turns_and_are_reset_as_their_worker() {
    let tests = r#"
        #[cfg(test)]
        fn use_database(value: u32) {
            let script = "rm $STATE/reset-$TOUCHSTONE_WORKER && mkdir $STATE/busy && sleep 0.03 \
                && rmdir $STATE/busy || touch $STATE/clash";
            assert!(std::process::Command::new("sh").args(["-c", script]).status().unwrap().success());
            assert!(value > 0);
        }
        #[test] fn db_one() { use_database(double(5)); }
        #[test] fn db_two() { use_database(triple(5)); assert_eq!(triple(5), 15); }
    "#;
    let config = r#"
        [tests]
        serial = [["db_*"]]
        reset = ["sh", "-c", "cd $STATE; touch reset-$TOUCHSTONE_WORKER; echo $TOUCHSTONE_WORKER >> workers"]
    "#;
    let judged = judge(tests, config, &["--no-doctests", "-j2"]);
    let judged = judged
        .has("double", "survived", &[])
        .has("triple", "killed", &["db_two"]);
    assert!(!judged.project.path("../state/clash").exists());
    let workers = judged.project.read("../state/workers");
    assert!(
        workers.lines().all(|number| ["0", "1"].contains(&number)),
        "{workers}"
    );
}

#[test]
fn a_reset_that_fails_ends_the_run() {
    let project = Project::with_lib(&format!("{CODE}#[test] fn runs() {{ double(1); }}"));
    project.write(
        "mutants.toml",
        "[tests]\nreset = ['sh', '-c', 'echo no database; false']",
    );
    let run = project.run(&["mutate", "--no-doctests", "--engine=rebuild"]);
    run.exits(1)
        .says("the `reset` command `sh` failed:\nno database");
}

#[test]
fn a_test_that_leftovers_break_is_no_killer() {
    let tests = r#"
        #[test] fn a_spoils() { if double(5) != 10 { count("spoilt"); } }
        #[test] fn b_suffers() { count("runs"); double(5); assert!(!state("spoilt").exists()); }
    "#;
    // With nothing instrumented, only the config can tell that tests share state.
    for (engine, config) in [
        ("--engine=auto", ""),
        ("--engine=rebuild", "[tests]\nserial = [['*']]"),
    ] {
        judge(tests, config, &["--no-doctests", "-j1", engine]).has("double", "flaky", &[]);
    }
}

#[test]
fn what_a_cell_does_to_the_copy_is_undone() {
    let project = Project::with_lib(&format!(
        r#"{CODE}
        #[test]
        fn wrecks() {{
            use std::{{fs, os::unix::fs::{{PermissionsExt, symlink}}}};
            assert_eq!(fs::read_to_string("built.txt").unwrap(), "built");
            assert_eq!(fs::read_to_string("link").unwrap(), "one");
            fs::write("built.txt", "wreck").unwrap();
            fs::remove_file("link").unwrap();
            symlink("built.txt", "link").unwrap();
            fs::create_dir("target/made").unwrap();
            fs::create_dir(concat!(env!("OUT_DIR"), "/../../../../tmp/made")).unwrap();
            fs::create_dir(std::env::temp_dir().join("made")).unwrap();
            fs::write("data/made", "").unwrap();
            fs::set_permissions("data", PermissionsExt::from_mode(0o500)).unwrap();
            assert!(double(5) > 0 && triple(5) == 15);
        }}"#
    ));
    project.write("mutants.toml", FAULTS);
    project.write("data/one", "one");
    project.link("link", "data/one");
    let script = r#"println!("cargo:rerun-if-changed=build.rs"); std::fs::write("built.txt", "built").unwrap();"#;
    project.write("build.rs", format!("fn main() {{ {script} }}"));
    let before = project.files();
    // The second run starts from a copy that has lost what the build script wrote.
    for repeat in ["--repeat=1", "--repeat=2"] {
        let arguments = [
            "mutate",
            "--families=named",
            "--no-doctests",
            "--out=../out",
            repeat,
        ];
        let run = project.run(&arguments).exits(2);
        assert!(!run.stderr.contains("flaky, and"), "{}", run.stderr);
        let evidence = project.json("../out/evidence.json");
        assert_eq!(fault(&evidence, "double")["verdict"], "survived");
        assert_eq!(fault(&evidence, "triple")["verdict"], "killed");
    }
    assert_eq!(project.files(), before);
}

#[test]
fn a_test_that_needs_another_before_it_is_judged_in_a_shared_process() {
    let tests = r#"
        #[cfg(test)] static READY: std::sync::OnceLock<()> = std::sync::OnceLock::new();
        #[test] fn a_sets_up() { READY.set(()).unwrap(); }
        #[test] fn b_relies() { READY.get().unwrap(); assert_eq!(double(5), 10); }
        #[test] fn c_stands_alone() { assert_eq!(triple(5), 15); }
        #[test] fn d_hangs() { while triple(5) != 15 {} }
        #[test] fn a_skipped() { count("unwanted"); }
        #[test] fn a_filtered() { count("unwanted"); }
    "#;
    let arguments =
        "--no-doctests --skip-test=a_skipped --timeout=0.5 -- --skip filtered --test-threads=4";
    let judged = judge(tests, "", &Vec::from_iter(arguments.split(' ')));
    assert!(!judged.project.path("../state/unwanted").exists());
    let judged = judged.has("double", "killed", &["b_relies"]);
    let judged = judged.has("triple", "killed", &["c_stands_alone", "d_hangs"]);
    judged
        .run
        .says("shared with other tests, and are judged that way: b_relies");
}

#[test]
fn tests_that_pass_only_one_at_a_time_are_judged_that_way() {
    // Each waits for the other's first run, so that they are sure to meet.
    let tests = r#"
        #[cfg(test)]
        fn hold_the_device(own: &str, other: &str) {
            let script = format!("cd $STATE; mkdir busy; held=$?; touch {own}; \
                until [ -e {other} ]; do sleep 0.01; done; [ $held = 0 ] && sleep 0.03 && rmdir busy");
            assert!(std::process::Command::new("sh").args(["-c", &script]).status().unwrap().success());
        }
        #[test] fn one() { hold_the_device("one", "two"); assert!(double(5) + triple(5) > 0); }
        #[test] fn two() { hold_the_device("two", "one"); assert_eq!(double(5), 10); triple(5); }
    "#;
    let judged = judge(tests, "unsupervised = true", &["--no-doctests", "-j2"]);
    let judged = judged
        .has("double", "killed", &["two"])
        .has("triple", "survived", &[]);
    judged
        .run
        .says("fail beside other tests, and run one at a time");
}

#[test]
fn a_test_may_need_both_more_memory_and_the_systems_temp_folder() {
    let project = Project::with_lib(
        r#"
pub fn yes() -> bool { true }

#[test]
fn demanding() {
    assert!(!std::env::temp_dir().iter().any(|part| part == "touchstone"));
    std::hint::black_box(Vec::<u8>::with_capacity(3 << 30));
    assert!(yes());
}
"#,
    );
    project
        .run(&["mutate", "--no-doctests"])
        .exits(0)
        .says("1 killed");
}

#[test]
fn a_test_that_needs_more_memory_on_some_runs_is_not_flaky() {
    let tests = r#"#[test] fn greedy() {
        std::hint::black_box(Vec::<u8>::with_capacity((count("runs") as usize % 2) * (3 << 30)));
        assert_eq!(double(5), 10);
    }"#;
    judge(tests, "", &["--no-doctests"]).has("double", "killed", &["greedy"]);
}
