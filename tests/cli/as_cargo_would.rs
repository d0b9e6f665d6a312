//! Projects whose config, flags, features or lints decide what `cargo test` builds.

use crate::support::{MANIFEST, Project, Run, fault, killers};
use serde_json::Value;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

const ADD: &str = "pub fn add(a: u32, b: u32) -> u32 {\n    a + b\n}\n";
const ADDS: &str = "#[test] fn adds() { assert_eq!(add(2, 3), 5); }\n";
const DOCTEST: &str = "/// ```\n/// assert_eq!(demo::add(2, 3), 5);\n/// ```\n";
const CONFIG: &str = ".cargo/config.toml";
const CLASSIC: &str = "--families=classic";

fn package(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n{rest}\n")
}

fn script(project: &Project, path: &str, line: &str) {
    project.write(path, format!("#!/bin/sh\n{line}\n"));
    std::fs::set_permissions(project.path(path), PermissionsExt::from_mode(0o755)).unwrap();
}

fn printed(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    let text = String::from_utf8(output.stdout).unwrap();
    output.status.success().then(|| text.trim().to_owned())
}

fn mutate(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.command(&["mutate", "--offline", "--out"]);
    command.arg(project.path("../out")).args(arguments);
    command
}

#[track_caller]
fn judged(project: &Project, command: &mut Command, code: i32) -> (Run, Value) {
    let run = Run::from(command.output().unwrap()).exits(code);
    (run, project.json("../out/evidence.json"))
}

fn faults(evidence: &Value) -> impl Iterator<Item = &Value> {
    evidence["faults"].as_array().unwrap().iter()
}

#[track_caller]
fn switches_and_kills_all(project: &Project, command: &mut Command) -> Value {
    let (run, evidence) = judged(project, command.arg(CLASSIC), 0);
    assert!(faults(&evidence).count() >= 4);
    for fault in faults(&evidence) {
        let how = [&fault["verdict"], &fault["engine"]];
        assert_eq!(
            how,
            ["killed", "switch"],
            "{}\n{}",
            fault["name"],
            run.stderr
        );
    }
    evidence
}

#[test]
fn arguments_may_come_in_a_file() {
    let project = Project::with_lib(&format!("#![deny(unused_variables)]\n{DOCTEST}{ADD}"));
    let features = (0..1400).map(|number| format!("f{number}_{} = []\n", "x".repeat(95)));
    let features = String::from_iter(features);
    project.write("Cargo.toml", format!("{MANIFEST}[features]\n{features}"));
    switches_and_kills_all(&project, &mut mutate(&project, &[]));
}

#[test]
fn the_programs_that_the_config_names_do_the_compiling() {
    let docs = r#"#[cfg_attr(by_rustdoc, doc = "```\nassert_eq!(demo::add(2, 3), 5);\n```")]"#;
    let cfgs = "#[cfg(all(by_rustc, by_outer, by_inner))]";
    let project = Project::with_lib(&format!("{docs}\n{ADD}{cfgs}\n{ADDS}"));
    script(&project, "tools/rustc", r#"exec rustc "$@" --cfg by_rustc"#);
    script(
        &project,
        "tools/rustdoc",
        r#"exec rustdoc "$@" --cfg by_rustdoc"#,
    );
    script(&project, "tools/outer", r#"exec "$@" --cfg by_outer"#);
    script(&project, "tools/inner", r#"exec "$@" --cfg by_inner"#);
    let programs = "[build]\nrustc = 'tools/rustc'\nrustdoc = 'tools/rustdoc'\n\
        rustc-wrapper = 'tools/outer'\nrustc-workspace-wrapper = 'tools/inner'";
    project.write(CONFIG, programs);
    let evidence = switches_and_kills_all(&project, &mut mutate(&project, &[]));
    assert_eq!(killers(&evidence, &evidence["faults"][0]).len(), 2);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_project_may_be_linked_statically() {
    let project = Project::with_lib(&format!("{ADD}{ADDS}"));
    let host = printed("rustc", &["--print=host-tuple"]).unwrap();
    let flags = "rustflags = ['-Ctarget-feature=+crt-static']";
    project.write(CONFIG, format!("[build]\ntarget = '{host}'\n{flags}"));
    switches_and_kills_all(&project, &mut mutate(&project, &[]));
}

#[test]
fn config_is_found_from_the_current_folder() {
    let project = Project::with_files(&[
        ("Cargo.toml", "[workspace]\nmembers = ['m']\nresolver = '2'"),
        ("m/Cargo.toml", &package("m", "")),
        ("m/src/lib.rs", &format!("{ADD}#[cfg(fancy)] {ADDS}")),
        ("m/.cargo/config.toml", "build.rustflags = '--cfg fancy'"),
    ]);
    let mut inside = mutate(&project, &[]);
    switches_and_kills_all(&project, inside.current_dir(project.path("m")));
    switches_and_kills_all(&project, &mut mutate(&project, &["-d", "m"]));
    let from_the_root = project.run(&["mutate", "--manifest-path=m/Cargo.toml"]);
    from_the_root.exits(1).says("there are no tests to run");
}

#[test]
fn another_folder_has_its_own_toolchain_unless_one_is_named() {
    let Some(cargo) = printed("rustup", &["which", "cargo"]) else {
        return;
    };
    let active = printed("rustup", &["show", "active-toolchain"]).unwrap();
    let project = Project::with_lib(ADD);
    project.write(
        "rust-toolchain.toml",
        "[toolchain]\npath = '/no/such/toolchain'",
    );
    let list = |source: &str| {
        let mut command = project.command(&["list", "-d", "project"]);
        command.current_dir(project.path("..")).env("CARGO", &cargo);
        command.env("RUSTUP_TOOLCHAIN", active.split(' ').next().unwrap());
        command.env("RUSTUP_TOOLCHAIN_SOURCE", source);
        Run::from(command.output().unwrap())
    };
    list("default").exits(1).says("/no/such/toolchain");
    list("cli").exits(0);
}

#[test]
fn a_literal_that_no_longer_fits_is_unviable() {
    let project = Project::with_lib(
        "pub type Byte = u8;
        pub const TOP: Byte = 255;
        pub fn full(x: u8) -> bool { x == 255 }
        #[allow(overflowing_literals)]
        pub fn lax(x: u8) -> bool { x == 255 }
        #[test] fn small() { assert!(!full(7) && !lax(7) && TOP > 7); }",
    );
    for engine in ["--engine=auto", "--engine=rebuild"] {
        let mut command = mutate(&project, &[engine, "--no-doctests", "--re=with 256"]);
        let (_, evidence) = judged(&project, &mut command, 2);
        let verdicts = Vec::from_iter(faults(&evidence).map(|it| &it["verdict"]));
        assert_eq!(verdicts, ["unviable", "unviable", "survived"], "{engine}");
    }
}

#[test]
fn a_crate_that_a_test_compiles_keeps_its_lints_and_its_errors() {
    let ui = "#![deny(unused_must_use)]\nfn main() { demo::add(1, 2); }";
    let test = r#"
        fn errors(name: &str) -> String {
            let words = ["check", "--manifest-path=ui/Cargo.toml", "--bin", name];
            let output = std::process::Command::new(env!("CARGO")).args(words).output().unwrap();
            assert!(!output.status.success());
            String::from_utf8(output.stderr).unwrap()
        }
        #[test] fn lint() { assert!(errors("lint").contains("must be used")); }
        #[test] fn quote() { assert!(errors("quote").contains("| pub fn add(a: u32, b: u32) -> u32 {\n")); }"#;
    let needs = "[dependencies]\ndemo.path = '..'\n[workspace]";
    let project = Project::with_files(&[
        ("Cargo.toml", &format!("{MANIFEST}exclude = ['ui']")),
        ("src/lib.rs", &format!("#[must_use]\n{ADD}{ADDS}")),
        ("tests/ui.rs", test),
        ("ui/Cargo.toml", &package("ui", needs)),
        ("ui/src/bin/lint.rs", ui),
        ("ui/src/bin/quote.rs", "fn main() { let _ = demo::add(1); }"),
    ]);
    switches_and_kills_all(&project, &mut mutate(&project, &[]));
}

#[test]
fn a_source_that_a_build_script_writes_is_no_gap() {
    let wire = "pub fn size(n: u32) -> u32 { n + 2 }";
    let script = format!(
        r#"fn main() {{
            println!("cargo:rerun-if-changed=build.rs");
            std::fs::write("src/wire.rs", "{wire}").unwrap();
        }}"#
    );
    let test = "#[test] fn sized() { assert_eq!(wire::size(5), 7); }";
    let project = Project::with_lib(&format!("pub mod wire;\n{ADD}{ADDS}{test}"));
    project.write("build.rs", script);
    project.write("src/wire.rs", wire.replace('2', "3"));
    // The second run finds the script's output fresh.
    for _ in 0..2 {
        let mut command = mutate(&project, &[CLASSIC, "--fresh", "--file=src/*.rs"]);
        let (run, evidence) = judged(&project, &mut command, 0);
        run.says("a build script writes `src/wire.rs` anew");
        for fault in faults(&evidence) {
            let is_undone = fault["file"] == "src/wire.rs";
            let verdict = if is_undone { "not-compiled" } else { "killed" };
            assert_eq!(fault["verdict"], verdict, "{}", fault["name"]);
        }
    }
}

#[test]
fn the_features_of_a_dependant_neither_clash_nor_hide_code() {
    let store = format!(
        r#"#[cfg(all(feature = "local", feature = "remote"))] compile_error!("choose one");
        #[cfg(not(feature = "remote"))] {ADD}{ADDS}
        #[cfg(feature = "remote")] pub fn far(a: u32) -> u32 {{ a * 3 }}"#
    );
    let features = "[features]\ndefault = ['local']\nlocal = []\nremote = []";
    let remote = "[dependencies]\n\
        store = { path = '../store', default-features = false, features = ['remote'] }";
    let members = "[workspace]\nmembers = ['store', 'desk', 'server']\nresolver = '2'";
    let near = "#[test] fn near() { assert_eq!(store::add(2, 3), 5); }";
    let project = Project::with_files(&[
        ("Cargo.toml", members),
        ("store/Cargo.toml", &package("store", features)),
        ("store/src/lib.rs", &store),
        (
            "desk/Cargo.toml",
            &package("desk", "[dependencies]\nstore.path = '../store'"),
        ),
        ("desk/src/lib.rs", near),
        ("server/Cargo.toml", &package("server", remote)),
        (
            "server/src/lib.rs",
            "#[test] fn far() { assert_eq!(store::far(5), 15); }",
        ),
    ]);
    let mut command = mutate(&project, &["-p", "store", "--no-doctests"]);
    let evidence = switches_and_kills_all(&project, &mut command);
    let killers_of = |name| killers(&evidence, fault(&evidence, name));
    assert_eq!(killers_of("replace + with * in add"), ["adds", "near"]);
    assert_eq!(killers_of("replace * with + in far"), ["far"]);
    let replay = ["replay", "replace * with + in far", "--out=../out"];
    project.run(&replay).exits(0);
}

/// A cargo that does not know the setting uses the usual lockfile, and then this shows nothing.
#[test]
fn the_lockfile_that_the_config_names_stays_as_it_is() {
    let config = "resolver.lockfile-path = 'locks/Cargo.lock'\nunstable.lockfile-path = true\n\
        source.crates-io.replace-with = 'vendored'\nsource.vendored.directory = 'vendor'";
    let project = Project::with_files(&[
        (
            "Cargo.toml",
            &format!("{MANIFEST}[dev-dependencies]\nunused = '1'"),
        ),
        ("src/lib.rs", &format!("{ADD}{ADDS}")),
        (CONFIG, config),
        ("vendor/unused/Cargo.toml", &package("unused", "")),
        ("vendor/unused/src/lib.rs", ""),
        ("vendor/unused/.cargo-checksum.json", r#"{ "files": {} }"#),
    ]);
    let mut list = project.command(&["list"]);
    Run::from(list.env("RUSTC_BOOTSTRAP", "1").output().unwrap()).exits(0);
    let lockfile = || std::fs::read_to_string(project.path("locks/Cargo.lock")).ok();
    let (before, mut command) = (lockfile(), mutate(&project, &["--locked"]));
    switches_and_kills_all(&project, command.env("RUSTC_BOOTSTRAP", "1"));
    assert_eq!(lockfile(), before);
}

#[test]
fn a_package_outside_may_depend_on_a_member() {
    let root = "[dependencies]\nrelay.path = '../relay'\n[workspace]\nmembers = ['core']";
    let relay = "[dependencies]\ninner.path = '../project/core'";
    let test = "#[test] fn adds() { assert_eq!(relay::add(relay::TWO, 3), 5); }";
    let project = Project::with_files(&[
        ("Cargo.toml", &package("outer", root)),
        ("src/lib.rs", test),
        ("core/Cargo.toml", &package("inner", "")),
        (
            "core/src/lib.rs",
            &format!("{ADD}pub const TWO: u32 = 5 - 3; pub type Pair = [u8; TWO as usize];"),
        ),
        ("../relay/Cargo.toml", &package("relay", relay)),
        ("../relay/src/lib.rs", "pub use inner::*;"),
    ]);
    let mut command = mutate(&project, &[CLASSIC, "--workspace", "--no-doctests", "-j2"]);
    let (_, evidence) = judged(&project, &mut command, 0);
    assert_eq!(
        fault(&evidence, "replace + with * in add")["engine"],
        "switch"
    );
}

#[test]
fn cargo_may_be_told_to_deny_warnings() {
    let source = "pub const TWO: u32 = 5 - 3; pub type Pair = [u8; TWO as usize];\n#[test] fn two() { assert_eq!(TWO, 2); }";
    let project = Project::with_lib(source);
    project.write(CONFIG, "unstable.warnings = true");
    let mut command = mutate(&project, &[CLASSIC, "--no-doctests"]);
    command.envs([("CARGO_BUILD_WARNINGS", "deny"), ("RUSTC_BOOTSTRAP", "1")]);
    judged(&project, &mut command, 0);
}

#[test]
fn errors_and_panics_are_placed_under_remapped_paths() {
    let source = "pub struct Bare(u8);\npub fn bare() -> Bare { Bare(1) }\n";
    let project = Project::with_lib(&format!("{source}{ADD}{ADDS}"));
    project.write(CONFIG, "build.rustflags = '--remap-path-prefix=src=/shown'");
    let (_, evidence) = judged(&project, &mut mutate(&project, &[CLASSIC]), 0);
    assert!(faults(&evidence).any(|it| it["verdict"] == "unviable"));
    assert!(faults(&evidence).all(|it| it["engine"] == "switch"));
    let killer = &fault(&evidence, "replace + with * in add")["killers"][0];
    assert_eq!(killer["at"], "src/lib.rs:6");
}

#[test]
fn flags_for_doctests_are_heeded() {
    let source = format!(
        "{DOCTEST}/// ```should_panic\n/// assert_ne!(demo::add(2, 3), 5);\n/// ```\n{ADD}
        /// ```\n/// panic!()\n/// ```\npub struct Broken;"
    );
    let project = Project::with_lib(&source);
    let mut command = mutate(&project, &[]);
    let flags = "--test-args=--quiet --test-args --skip=Broken";
    let evidence = switches_and_kills_all(&project, command.env("RUSTDOCFLAGS", flags));
    let product = fault(&evidence, "replace + with * in add");
    assert_eq!(killers(&evidence, product).len(), 2);
}

#[test]
fn slicing_a_string_past_its_end_is_no_check() {
    let docs = "/// ```\n/// let _ = &\"abcde\"[demo::add(2, 3) as usize..];\n/// ```\n";
    let project = Project::with_lib(&format!("{docs}{ADD}"));
    let (_, evidence) = judged(&project, &mut mutate(&project, &[CLASSIC]), 2);
    let killer = &fault(&evidence, "replace + with * in add")["killers"][0];
    assert_eq!(killer["cause"], "panic");
}

#[test]
fn checkouts_that_share_a_target_folder_keep_their_own_evidence() {
    let weak = "#[test] fn runs() { add(2, 1); }";
    let checkouts = [(ADDS, 0), (weak, 2)];
    let checkouts =
        checkouts.map(|(test, code)| (Project::with_lib(&format!("{ADD}{test}")), code));
    let target = checkouts[0].0.path("../shared");
    for arguments in [&["mutate", "--no-doctests"][..], &["gate"]] {
        for (project, code) in &checkouts {
            let mut command = project.command(arguments);
            Run::from(command.env("CARGO_TARGET_DIR", &target).output().unwrap()).exits(*code);
        }
    }
    assert!(target.join("touchstone/out/evidence.json").exists());
}

#[test]
fn settings_that_guards_cannot_follow_get_a_notice() {
    let project = Project::with_lib(ADD);
    project.write("near/Cargo.toml", package("near", "[workspace]"));
    project.write("near/src/lib.rs", "");
    project.write(CONFIG, "paths = ['near']");
    let run = project.run(&["list"]).exits(0);
    run.says("`paths` in cargo's config leads to `near`");
}

#[cfg(target_os = "linux")]
#[test]
fn two_dylibs_that_are_linked_together_keep_their_guards() {
    let root = "[dependencies]\none.path = 'one'\ntwo.path = 'two'\n[workspace]";
    let test = "#[test] fn adds() { assert_eq!([one::add(2, 3), two::add(2, 3)], [5, 5]); }";
    let project =
        Project::with_files(&[("Cargo.toml", &package("top", root)), ("src/lib.rs", test)]);
    project.write(CONFIG, "build.rustflags = '-Cprefer-dynamic'");
    for name in ["one", "two"] {
        let manifest = package(name, "[lib]\ncrate-type = ['dylib']");
        project.write(&format!("{name}/Cargo.toml"), manifest);
        project.write(&format!("{name}/src/lib.rs"), ADD);
    }
    switches_and_kills_all(&project, &mut mutate(&project, &["--workspace"]));
}
