//! Projects that depend on where they lie, or on settings around them.

use crate::support::{MANIFEST, Project, Run, fault};

const DOUBLE: &str = "pub fn double(value: u32) -> u32 { value * 2 }\n";
const FAULT: &str = "[[fault]]\nname = 'double'\nin = 'double'\nfind = '*'\nreplace = '+'\n";
const MUTATE: [&str; 4] = [
    "mutate",
    "--families=named",
    "--no-doctests",
    "--out=../out",
];

fn package(name: &str) -> String {
    format!("[package]\nname = '{name}'\nedition = '2021'\n")
}

#[track_caller]
fn kills_double(project: &Project, run: Run) -> Run {
    let run = run.exits(0);
    let evidence = project.json("../out/evidence.json");
    assert_eq!(fault(&evidence, "double")["verdict"], "killed");
    assert_eq!(fault(&evidence, "double")["engine"], "switch");
    run
}

#[test]
fn an_absolute_path_back_into_the_workspace_leads_to_the_faults() {
    let test = "#[test] fn doubles() { assert_eq!(relay::double(5), 10); }";
    let project = Project::with_files(&[
        ("src/lib.rs", test),
        ("core/Cargo.toml", &package("inner")),
        ("core/src/lib.rs", DOUBLE),
        ("../relay/src/lib.rs", "pub use inner::double;"),
        ("mutants.toml", FAULT),
    ]);
    let needs = |name: &str, path: &str| {
        let path = project.path(path).canonicalize().unwrap();
        format!("[dependencies]\n{name} = {{ path = {path:?} }}\n")
    };
    let members = "[workspace]\nmembers = ['core']";
    project.write(
        "Cargo.toml",
        package("outer") + &needs("relay", "../relay") + members,
    );
    project.write(
        "../relay/Cargo.toml",
        package("relay") + &needs("inner", "core"),
    );
    kills_double(
        &project,
        project.run(&[&MUTATE[..], &["--workspace"]].concat()),
    );
}

#[test]
fn a_target_folder_in_another_workspace_and_a_runner_do_no_harm() {
    let test = r#"#[test] fn doubles() { assert_eq!(double(env!("FIVE").len() as u32), 10); std::env::var("RUN").unwrap(); }"#;
    let host = std::process::Command::new("rustc")
        .arg("--print=host-tuple")
        .output();
    let host = String::from_utf8(host.unwrap().stdout).unwrap();
    let host = host.trim();
    let config = format!(
        "build = {{ target = '{host}', target-dir = '../other/target' }}\n\
         env.FIVE = 'abcde'\ntarget.'{host}'.runner = 'env RUN=1'"
    );
    let project = Project::with_files(&[
        ("Cargo.toml", &package("demo")),
        ("src/lib.rs", &format!("{DOUBLE}{test}")),
        (".cargo/config.toml", &config),
        ("../other/Cargo.toml", "[workspace]"),
        ("mutants.toml", FAULT),
    ]);
    kills_double(&project, project.run(&MUTATE));
}

#[test]
fn sources_out_of_the_faults_reach_get_a_notice() {
    let project = Project::with_files(&[
        ("Cargo.toml", MANIFEST),
        ("src/pasted.rs", "pub fn pasted() {}"),
        ("src/far.rs", "pub fn far() {}"),
        ("src/unused.rs", ""),
        ("mutants.toml", FAULT),
    ]);
    let far = project.path("src/far.rs");
    let rest = format!(
        r#"macro_rules! paste {{ ($name:literal) => {{ include!($name); }} }}
        paste!("pasted.rs");
        #[path = {far:?}] pub mod far;
        #[test] fn doubles() {{ assert_eq!(double(5), 10); }}"#
    );
    project.write("src/lib.rs", format!("{DOUBLE}{rest}"));
    let run = kills_double(&project, project.run(&MUTATE))
        .says("the compiler reads `src/pasted.rs`")
        .says("the build reads `src/far.rs` by an absolute path");
    assert!(!run.stderr.contains("reads `src/unused.rs`"));
}

#[test]
fn no_symlink_under_the_target_folder_leads_a_write_elsewhere() {
    for (link, to) in [
        ("", ""),
        ("/lock", "/tmp/kept"),
        ("/out", ""),
        ("/lab", ""),
        ("/lab/runtime/guest.rs", "/tmp/kept"),
        ("/lab/build/debug/deps", ""),
        ("/lab/target/package/tree", ""),
    ] {
        let project = Project::with_lib(DOUBLE);
        project.write("precious/tmp/kept", "kept");
        let link = format!("target/touchstone{link}");
        project.link(&link, project.path(&format!("precious{to}")));
        let before = project.files();
        project
            .run(&["mutate"])
            .exits(1)
            .says(&format!("{link}` is a symlink"));
        assert_eq!(project.files(), before, "{link}");
    }
}

#[test]
fn a_config_cannot_lead_the_output_out_of_the_workspace() {
    let project = Project::with_lib(DOUBLE);
    project.write("../precious/evidence.md", "kept");
    project.link("reports", "../precious");
    for out in ["reports", "reports/new", "src/../../precious"] {
        project.write("mutants.toml", format!("out = '{out}'"));
        project
            .run(&["mutate"])
            .exits(1)
            .says("leads outside the workspace");
    }
    assert_eq!(project.path("../precious").read_dir().unwrap().count(), 1);
}

#[test]
fn links_that_are_no_mistake_are_never_written_through() {
    let test = r#"#[test] fn doubles() { std::fs::write("data/kept", "").unwrap(); assert_eq!(double(5), 10); }"#;
    let project = Project::with_lib(&format!("{DOUBLE}{test}"));
    project.write("mutants.toml", FAULT);
    project.write("../precious/kept", "kept");
    project.write("../disk/kept", "kept");
    project.link("target", "../disk");
    let precious = project.path("../precious");
    for folder in [
        "data",
        "target/touchstone/lab/target/package/tmp",
        "target/touchstone/lab/shims",
    ] {
        project.link(folder, &precious);
    }
    project.link("../out/evidence.json", precious.join("new"));
    kills_double(&project, project.run(&MUTATE));
    assert_eq!(precious.read_dir().unwrap().count(), 1);
    assert_eq!(project.read("../precious/kept"), "kept");
    assert_eq!(project.read("../disk/kept"), "kept");
}

#[test]
fn a_test_finds_the_program_under_target_debug() {
    let project = Project::with_lib(DOUBLE);
    project.write(
        "src/main.rs",
        r#"fn main() { print!("{}", demo::double(5)) }"#,
    );
    let test = r#"#[test] fn runs() { assert_eq!(std::process::Command::new("target/debug/demo").output().unwrap().stdout, b"10"); }"#;
    project.write("tests/program.rs", test);
    project.write("mutants.toml", FAULT);
    kills_double(&project, project.run(&MUTATE));
}

#[cfg(target_os = "linux")]
#[test]
fn a_thread_that_a_shared_library_starts_before_main_is_there_in_every_cell() {
    let project = Project::copy_of("projects/shared-library-thread");
    let run = project.run(&["mutate", "--families=classic", "--timeout=20"]);
    run.exits(0).says("(5 killed, 1 excluded)");
}

#[test]
fn stored_regressions_of_proptest_are_replayed_and_stay_as_they_are() {
    let project = Project::copy_of("projects/proptest-regressions");
    let before = project.files();
    let run = project.run(&["mutate", "--no-doctests", "--re=replace < with <="]);
    run.exits(0).says("1 (1 killed)");
    assert_eq!(project.files(), before);
}
