//! A first run starts from the dependencies that cargo has built, and leaves those as they are.

use crate::support::{MANIFEST, Project, fault};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;
use walkdir::WalkDir;

const FAULT: &str = "replace + with - in more";

/// The build scripts of `published` and `near` each log their runs. `script` ends the former.
fn built_project(script: &str) -> Project {
    let project = Project::with_lib(
        "pub fn more() -> u8 { published::VALUE + near::VALUE }
        #[test] fn sum() { assert!(more() > 2); }",
    );
    let dependencies = "[dependencies]\npublished = '1'\nnear = { path = '../near' }";
    project.write("Cargo.toml", format!("{MANIFEST}{dependencies}"));
    let (vendor, log) = (project.path("../vendor"), project.path("../log"));
    let config = format!("source.crates-io.replace-with = 'v'\nsource.v.directory = {vendor:?}");
    project.write(".cargo/config.toml", config);
    project.write(
        "../vendor/published/.cargo-checksum.json",
        r#"{"files":{}}"#,
    );
    project.write("value", "2");
    for (folder, name, rest) in [("../vendor", "published", script), ("..", "near", "")] {
        let write =
            |file: &str, text: String| project.write(&format!("{folder}/{name}/{file}"), text);
        write(
            "Cargo.toml",
            format!("package = {{ name = '{name}', version = '1.0.0', edition = '2021' }}"),
        );
        write(
            "src/lib.rs",
            r#"pub const VALUE: u8 = include!(concat!(env!("OUT_DIR"), "/value"));"#.into(),
        );
        let script = format!(
            r#"use std::io::Write;
            fn main() {{
                let mut log = std::fs::File::options().create(true).append(true).open({log:?}).unwrap();
                log.write_all(b"{name} ").unwrap();
                let (own, out) = ({:?}, std::env::var("OUT_DIR").unwrap() + "/value");
                std::fs::write(&out, "2").unwrap();
                {rest}
            }}"#,
            project.path("value").canonicalize().unwrap(),
        );
        write("build.rs", script);
    }
    let mut cargo = Command::new("cargo");
    cargo.arg("test").current_dir(project.path(""));
    let built = cargo.env_remove("CARGO_TARGET_DIR").output().unwrap();
    assert!(built.status.success(), "{built:?}");
    project.write("../log", "");
    project
}

fn verdict(project: &Project) -> serde_json::Value {
    project.run(&["mutate", "--re=\\+ with -", "--out=target/out"]);
    fault(&project.json("target/out/evidence.json"), FAULT)["verdict"].clone()
}

fn own_build(project: &Project) -> BTreeMap<PathBuf, (SystemTime, u64)> {
    let entries = WalkDir::new(project.path("target/debug")).into_iter();
    let facts = |entry: walkdir::DirEntry| {
        let found = entry.metadata().unwrap();
        (entry.into_path(), (found.modified().unwrap(), found.len()))
    };
    entries.map(Result::unwrap).map(facts).collect()
}

#[test]
fn published_packages_are_not_built_again() {
    let project = built_project("");
    let before = own_build(&project);
    assert_eq!(verdict(&project), "killed");
    assert_eq!(project.read("../log"), "near ");

    // A new flag has the lab build everything anew, over what it took.
    let mut command = project.command(&["mutate", "--re=\\+ with -"]);
    let output = command.env("RUSTFLAGS", "--cfg=other").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(project.read("../log").contains("published"));
    assert_eq!(own_build(&project), before);
}

#[test]
fn a_build_script_that_reads_the_project_runs_again() {
    let project = built_project(
        r#"std::fs::copy(own, out).unwrap(); println!("cargo:rerun-if-changed={own}");"#,
    );
    assert_eq!(verdict(&project), "killed");
    project.write("value", "9");
    assert_eq!(verdict(&project), "survived");
}

#[test]
fn a_build_script_that_refuses_its_old_output_gets_a_new_folder() {
    let project = built_project(
        r#"let cache = out.clone() + ".cache";
        assert!(std::fs::read_to_string(&cache).unwrap_or(out.clone()) == out);
        std::fs::write(cache, out).unwrap();
        println!("cargo:rerun-if-env-changed=FLAVOUR");"#,
    );
    let mut command = project.command(&["mutate", "--re=\\+ with -"]);
    let output = command.env("FLAVOUR", "other").output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
