//! What spares a build gives the answer of the plain patch, and does spare it.

use crate::support::{Project, fault, killers};
use serde_json::Value;

/// A part of a fault's name, its function, its engine, its verdict and its killers.
type Case = (
    &'static str,
    &'static str,
    &'static str,
    &'static str,
    &'static [&'static str],
);

#[cfg(target_os = "linux")]
const CONSTANTS: [Case; 18] = [
    ("+ with -", "DIGITS", "rebuild", "killed", &["as_a_width"]),
    (
        "with ()",
        "refuse_zero",
        "rebuild",
        "killed",
        &["src/lib.rs - non_zero (line 124)"],
    ),
    ("+ with -", "Shelf::len", "switch", "unreached", &[]),
    (
        "+ with -",
        "LIMIT",
        "rebuild",
        "killed",
        &["in_a_format", "in_a_length", "in_a_pattern"],
    ),
    ("+ with -", "WIDTH", "rebuild", "killed", &["in_a_type"]),
    ("+ with -", "DEPTH", "switch", "killed", &["by_path"]),
    ("+ with *", "SIDE", "switch", "survived", &[]),
    ("+ with -", "SIDE", "rebuild", "killed", &["side"]),
    ("* with /", "NOTHING", "switch", "unviable", &[]),
    ("* with /", "PAIR", "switch", "survived", &[]),
    ("< with ==", "IS_LESS", "switch", "killed", &["order"]),
    ("< with <=", "IS_LESS", "switch", "survived", &[]),
    ("+ with *", "BY_BUILD", "rebuild", "killed", &["by_build"]),
    ("+ with -", "BY_BUILD", "switch", "unviable", &[]),
    ("- with +", "ZERO", "switch", "killed", &["sign"]),
    ("+ with -", "Spare::UNUSED", "rebuild", "survived", &[]),
    (
        "* with +",
        "tripled",
        "rebuild",
        "killed",
        &["src/lib.rs - nine (line 40)"],
    ),
    (
        "NonNull::from(Default::default()), true",
        "address",
        "switch",
        "unviable",
        &[],
    ),
];

#[cfg(target_os = "linux")]
const LATE: [Case; 18] = [
    ("+ with -", "BASE", "switch", "unviable", &[]),
    ("+ with *", "BASE", "switch", "killed", &["base"]),
    ("- with +", "UNUSED", "switch", "unreached", &[]),
    ("+ with *", "SIZE", "switch", "unviable", &[]),
    ("+ with -", "SIZE", "switch", "killed", &["size"]),
    ("* with +", "squares", "switch", "killed", &["squares"]),
    ("< with <=", "squares", "switch", "unviable", &[]),
    ("+= with *=", "squares", "switch", "unviable", &[]),
    ("^ with |", "pair", "switch", "killed", &["borrowed"]),
    ("- with +", "NEXT", "switch", "killed", &["counts"]),
    ("+ with -", "LAZY", "switch", "killed", &["lazy"]),
    ("+ with -", "Letter::GRAMS", "switch", "killed", &["shown"]),
    ("+ with -", "Letter::SPARE", "rebuild", "survived", &[]),
    ("+ with -", "MAX", "switch", "killed", &["shown"]),
    ("+ with *", "MAX", "switch", "killed", &["shown"]),
    ("+ with -", "KEPT", "switch", "killed", &["pointer"]),
    ("+ with -", "OWNED", "rebuild", "killed", &["others"]),
    ("+ with -", "MARK", "rebuild", "killed", &["others"]),
];

/// Judges only the faults of the cases, and holds each to its case.
#[track_caller]
fn check(project: &Project, cases: &[Case]) {
    let listed = project
        .run(&["list", "--json", "--families=classic"])
        .stdout;
    let listed: Value = serde_json::from_str(&listed).unwrap();
    let find = |all: &Value, (part, function, ..): &Case| {
        let is_it = |fault: &&Value| {
            fault["function"] == *function && fault["name"].as_str().unwrap().contains(part)
        };
        let found = all["faults"]
            .as_array()
            .unwrap()
            .iter()
            .find(is_it)
            .cloned();
        found.unwrap_or_else(|| panic!("no `{part}` in {function}"))
    };
    let filters = cases.iter().map(|case| {
        let fault = find(&listed, case);
        let name = regex::escape(fault["name"].as_str().unwrap());
        format!("--re=:{}:{}: {name}$", fault["line"], fault["column"])
    });
    let mut command = project.command(&["mutate", "--families=classic", "--out=out"]);
    let output = command.args(filters).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 2)), "{output:?}");
    let evidence = project.json("out/evidence.json");
    assert_eq!(evidence["notices"], serde_json::json!([]));
    for case @ (_, _, engine, verdict, expected) in cases {
        let fault = find(&evidence, case);
        assert_eq!(
            [&fault["engine"], &fault["verdict"]],
            [engine, verdict],
            "{case:?}"
        );
        assert_eq!(killers(&evidence, &fault), *expected, "{case:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_constant_is_rebuilt_only_if_the_compiler_needs_it() {
    check(&Project::copy_of("projects/constants"), &CONSTANTS);
}

#[cfg(target_os = "linux")]
#[test]
fn a_late_constant_gets_the_verdict_of_its_patch() {
    check(&Project::copy_of("projects/late-constants"), &LATE);
}

#[cfg(target_os = "linux")]
#[test]
fn a_constant_that_overflows_is_unviable_whatever_the_profile_checks() {
    let project =
        Project::with_lib("pub const A: u8 = 1 + 2; #[test] fn a() { assert_eq!(A, 3); }");
    let profile = "[profile.dev]\noverflow-checks = false";
    project.write("Cargo.toml", crate::support::MANIFEST.to_owned() + profile);
    check(&project, &[("+ with -", "A", "rebuild", "unviable", &[])]);
}

#[test]
fn a_constant_in_a_type_is_rebuilt_only_if_its_value_differs() {
    let project = Project::with_lib(
        "pub const SIDE: usize = 2 + 2; pub const NONE: usize = 2 * 0; pub type Row = [[u8; SIDE]; NONE];
        #[test] fn side() { assert_eq!(SIDE, 4); }",
    );
    let cases = [
        ("+ with *", "SIDE", "switch", "survived", &[][..]),
        ("+ with -", "SIDE", "rebuild", "killed", &["side"]),
        ("* with /", "NONE", "switch", "unviable", &[]),
    ];
    check(&project, &cases);
    project.write(
        "examples/row.rs",
        "fn main() { let _: [u8; 4] = [0; demo::SIDE]; }",
    );
    check(
        &project,
        &[("+ with -", "SIDE", "rebuild", "unviable", &[])],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_test_that_fails_only_for_the_guards_in_another_program_is_not_blamed() {
    let project = Project::with_lib(
        r#"#[test] fn shows() {
            let program = std::env::current_exe().unwrap().parent().unwrap().join("../demo");
            assert_eq!(std::process::Command::new(program).output().unwrap().stdout, b"LIMIT 3");
        }"#,
    );
    let main = r#"const LIMIT: u8 = 1 + 2;
        macro_rules! show { ($it:expr) => { print!("{} {}", stringify!($it), $it) } }
        fn main() { show!(LIMIT) }"#;
    project.write("src/main.rs", main);
    project.write("tests/empty.rs", "");
    project
        .run(&["mutate", "--re=\\+ with \\*"])
        .exits(0)
        .says("1 (1 killed)");
}

#[cfg(target_os = "linux")]
#[test]
fn a_rebuild_has_the_examples_only_if_a_test_looks_for_one() {
    let lib = "pub fn one() -> u8 { 1 } #[test] fn is_one() { assert_eq!(one(), 1); }";
    let project = Project::with_lib(lib);
    project.write(
        "examples/show.rs",
        r#"fn main() { print!("{}", demo::one()) }"#,
    );
    let judge = || {
        project
            .run(&["mutate", "--engine=rebuild", "--re=with 0", "--out=out"])
            .exits(0);
        let (evidence, log) = (
            project.json("out/evidence.json"),
            project.read("target/touchstone/debug.log"),
        );
        (
            killers(&evidence, &evidence["faults"][0]),
            log.contains(" --tests"),
        )
    };
    assert_eq!(judge(), (vec!["is_one".into()], true));
    let test = r#"#[test] fn runs() {
        let example = std::env::current_exe().unwrap().parent().unwrap().join("../examples/show");
        if let Ok(output) = std::process::Command::new(example).output() { assert_eq!(output.stdout, b"1"); }
    }"#;
    project.write("tests/example.rs", test);
    assert_eq!(judge(), (vec!["is_one".into(), "runs".into()], false));
}

/// The dependency comes from git, and so counts as published.
#[test]
fn the_cargo_of_a_test_finds_its_dependencies_from_the_last_run_and_nothing_else() {
    let dependency = Project::with_files(&[
        ("Cargo.toml", "[package]\nname = 'far'\nversion = '1.0.0'"),
        ("src/lib.rs", ""),
    ]);
    for words in [
        "init",
        "add .",
        "-c user.name=a -c user.email=a@b commit -m a",
    ] {
        let mut git = std::process::Command::new("git");
        git.args(words.split(' ')).current_dir(dependency.path(""));
        assert!(git.output().unwrap().status.success());
    }
    let project = Project::with_lib("pub fn two() -> u8 { 1 + 1 }");
    let folder = dependency.path("").display().to_string().replace('\\', "/");
    let far = format!(
        "[dependencies]\nfar.git = 'file:///{}'",
        folder.trim_matches('/')
    );
    project.write("Cargo.toml", project.read("Cargo.toml") + "\n" + &far);
    project.write("src/main.rs", r#"fn main() { print!("{}", demo::two()) }"#);
    let test = r#"#[test] fn shows() {
        let ran = std::process::Command::new(env!("CARGO")).arg("run").output().unwrap();
        let said = String::from_utf8(ran.stderr).unwrap();
        let built = format!("built: {:?}\n", ["far v1", "demo v0"].map(|it| said.contains(it)));
        std::io::Write::write_all(&mut std::io::stdout(), built.as_bytes()).unwrap();
        assert_eq!(ran.stdout, b"2");
    }"#;
    project.write("tests/shows.rs", test);
    let first_build = || {
        let mut command = project.command(&["mutate", "--fresh", "-vv", "--re=\\+ with -"]);
        let output = command
            .env("CARGO_HOME", dependency.path("home"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        let log = project.read("target/touchstone/debug.log");
        log.split_once("built: ")
            .unwrap()
            .1
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(first_build(), "[true, true]");
    assert_eq!(first_build(), "[false, true]");
}

#[test]
fn a_shard_drops_the_builds_of_a_test_that_counts_on_making_them() {
    let project = Project::with_lib("pub fn zero() -> u8 { 0 + 0 }");
    let test = r#"#[test] fn builds() {
        assert!(demo::zero().to_string().len() == 1 && !std::path::Path::new("made").exists());
        std::fs::create_dir_all("made/target").unwrap();
        std::fs::write("made/target/.rustc_info.json", "").unwrap();
    }"#;
    project.write("tests/builds.rs", test);
    let classic = "--families=classic";
    project
        .run(&["mutate", classic, "--baseline-only", "--out=target/base"])
        .exits(0);
    project
        .run(&[
            "mutate",
            classic,
            "--baseline-from=target/base",
            "--out=out",
        ])
        .exits(2);
    let evidence = project.json("out/evidence.json");
    for name in ["replace zero -> u8 with 0", "replace zero -> u8 with 1"] {
        assert_eq!(fault(&evidence, name)["verdict"], "survived", "{name}");
    }
}

#[test]
fn the_words_of_a_full_disk_in_the_source_stop_no_run() {
    let project = Project::with_lib(
        r#"pub struct Odd(pub &'static str);
        pub fn full() -> Odd { Odd("No space left on device") }
        #[test] fn is_full() { assert!(!full().0.is_empty()); }"#,
    );
    project.run(&["mutate"]).says("1 unviable");
}

#[test]
fn what_a_copy_can_do_is_not_rebuilt() {
    let project = Project::with_lib(
        "pub struct Odd(pub u8);
        pub fn large(all: &[Odd]) -> impl Iterator<Item = &Odd> { all.iter().filter(|it| it.0 > 1) }
        pub fn early(end: u8) -> impl Iterator<Item = u8> { if end > 3 { return 0..1; } 0..end }
        pub fn named(await: u8, dyn: u8) -> u8 { let mut all = [await]; all[0] += dyn; all[0] }
        #[test] fn sizes() { assert_eq!((large(&[Odd(2)]).count(), early(4).count()), (1, 1)); }
        #[test] fn names() { assert_eq!(named(1, 2), 3); }",
    );
    project.write(
        "Cargo.toml",
        "[package]\nname = 'demo'\nedition = '2015'\n[workspace]",
    );
    let cases = [
        ("iter::empty()", "large", "switch", "killed", &["sizes"][..]),
        ("Box::leak", "large", "switch", "unviable", &[]),
        ("> with <", "large", "switch", "killed", &["sizes"]),
        ("> with <", "early", "switch", "killed", &["sizes"]),
        ("+= with *=", "named", "switch", "killed", &["names"]),
    ];
    check(&project, &cases);
}

/// The build script leaves a mark whenever the sources differ from those of the last build.
#[test]
fn an_edit_repeats_no_build_that_failed() {
    let lib = "pub struct Odd(pub u8);
        pub const NONE: u8 = 1 * 0;
        const fn zero() -> u8 { 0 }
        pub const ZERO: u8 = zero();
        pub fn odd(number: u8) -> Odd { Odd(number) }
        #[test] fn stays() { assert_eq!(odd(3).0, 3); }";
    let project = Project::with_lib(lib);
    let log = project.path("target/builds");
    let script = format!(
        r#"use std::io::Write;
        fn main() {{
            
            let mut log = std::fs::File::options().create(true).append(true).open({log:?}).unwrap();
            log.write_all(b"x").unwrap();
        }}"#
    );
    project.write("build.rs", script);
    let arguments = [
        "mutate",
        "--no-doctests",
        "--re=replace odd|\\* with /",
        "--out=out",
    ];
    let builds = |lib: &str| {
        project.write("src/lib.rs", lib);
        project.write("target/builds", "");
        project.run(&arguments);
        let evidence = project.json("out/evidence.json");
        let faults = evidence["faults"].as_array().unwrap().iter();
        assert_eq!(faults.filter(|it| it["verdict"] == "unviable").count(), 2);
        project.read("target/builds").len()
    };
    assert_eq!(builds(lib), 2);
    assert_eq!(builds(&lib.replace("Odd(number)", "Odd(number.max(1))")), 1);
}

/// rustc reports one such ambiguity in a function at a time.
#[test]
fn errors_that_hide_each_other_are_found_in_trials() {
    let plain = |it| format!("pub fn f{it}(a: u8) -> u8 {{ a + a + a + a + a }}\n");
    let project = Project::with_lib(&format!(
        "{}pub fn open() {{
            let (mut a, mut b, mut c) = (None, None, None);
            a = Some(1);
            b = Some(2);
            c = Some(3);
            let _ = (items().count(), u8::from(Held), [0; width()]);
        }}
        // A trial needs these bodies.
        pub struct Held;
        fn items() -> impl Iterator<Item = u8> {{ std::iter::empty() }}
        fn holder() {{ impl From<Held> for u8 {{ fn from(_: Held) -> u8 {{ u8::MIN }} }} }}
        const fn width() -> usize {{ usize::MIN }}
        #[test] fn runs() {{ open(); }}",
        String::from_iter((0..60).map(plain))
    ));
    project
        .run(&[
            "mutate",
            "--no-doctests",
            "--out=out",
            "-Eitems|holder|width|from",
        ])
        .exits(2);
    let evidence = project.json("out/evidence.json");
    let faults = evidence["faults"].as_array().unwrap().iter();
    let unviable = Vec::from_iter(faults.filter(|it| it["verdict"] == "unviable"));
    assert_eq!(
        Vec::from_iter(unviable.iter().map(|it| &it["line"])),
        [63, 64, 65]
    );
    assert_eq!(
        project
            .read("target/touchstone/debug.log")
            .matches("builds a trial")
            .count(),
        3
    );
}

#[test]
fn doctests_that_never_finish_compiling_are_stopped() {
    let project = Project::with_lib(
        "/// ```
        /// #[allow(long_running_const_eval)]
        /// const _: () = while demo::is_stuck() {};
        /// ```
        pub const fn is_stuck() -> bool { false }",
    );
    project.run(&["mutate", "--re=with true", "--build-timeout=4", "--out=out"]);
    let evidence = project.json("out/evidence.json");
    let fault = crate::support::fault(&evidence, "replace is_stuck -> bool with true");
    assert_eq!(fault["reason"], "the build of the doctests does not end");
}
