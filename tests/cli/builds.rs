//! What spares a build gives the answer of the plain patch, and does spare it.

use crate::support::{Project, killers};
use serde_json::Value;

/// A part of a fault's name, its function, its engine, its verdict and its killers.
type Case = (
    &'static str,
    &'static str,
    &'static str,
    &'static str,
    &'static [&'static str],
);

const CONSTANTS: [Case; 18] = [
    ("+ with -", "DIGITS", "switch", "killed", &["as_a_width"]),
    (
        "with ()",
        "refuse_zero",
        "rebuild",
        "killed",
        &["src/lib.rs - non_zero (line 125)"],
    ),
    ("+ with -", "Shelf::len", "switch", "unreached", &[]),
    (
        "+ with -",
        "LIMIT",
        "switch",
        "killed",
        &["in_a_format", "in_a_length", "in_a_pattern"],
    ),
    ("+ with -", "WIDTH", "rebuild", "killed", &["in_a_type"]),
    ("+ with -", "DEPTH", "rebuild", "killed", &["by_path"]),
    ("+ with *", "SIDE", "switch", "survived", &[]),
    ("+ with -", "SIDE", "rebuild", "killed", &["side"]),
    ("* with /", "NOTHING", "switch", "unviable", &[]),
    ("* with /", "PAIR", "switch", "survived", &[]),
    ("< with ==", "IS_LESS", "rebuild", "killed", &["order"]),
    ("< with >", "IS_LESS", "rebuild", "killed", &["order"]),
    ("< with <=", "IS_LESS", "switch", "survived", &[]),
    ("+ with *", "BY_BUILD", "rebuild", "killed", &["by_build"]),
    ("- with +", "ZERO", "rebuild", "killed", &["sign"]),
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

#[test]
fn a_constant_is_rebuilt_only_if_its_value_differs() {
    check(&Project::copy_of("projects/constants"), &CONSTANTS);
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
