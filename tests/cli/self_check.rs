//! The built-in faults, through real guards.

use crate::support::{MANIFEST, Project};

const LIB: &str = "pub fn double(a: u8) -> u8 { a * 2 }
#[test] fn doubles() { assert_eq!(double(3), 6); }
";

/// In edition 2015 a module of this name stands in for the runtime. Its operators never switch.
const BROKEN_SWITCH: &str = "mod __touchstone {
    extern crate __touchstone as real;
    pub use self::real::*;
    macro_rules! never { () => { pub fn pair<A, B>(_: u32, _: u32, _: u32, _: &A, _: &B) -> u32 { 0 } } }
    never!();
}
";

#[test]
fn a_broken_switch_trips_it() {
    let manifest = MANIFEST.replace("2024", "2015");
    let project = Project::with_files(&[("Cargo.toml", &manifest), ("src/lib.rs", LIB)]);
    let arguments = ["mutate", "--no-doctests", "-v", "-F", "in double"];
    let run = project.run(&arguments).exits(0);
    run.says("the self-check passes, through `doubles`");

    project.write("src/lib.rs", [LIB, BROKEN_SWITCH].concat());
    let run = project.run(&arguments).exits(70);
    run.says("the self-check failed").says("debug.log");
}

#[test]
fn it_runs_through_a_doctest_or_a_test_that_expects_a_panic() {
    for test in [
        "/// ```\n/// assert_eq!(demo::one(), 1);\n/// ```\n",
        "#[test] #[should_panic] fn t() { assert_ne!(one(), 1); }\n",
    ] {
        let project = Project::with_lib(&format!("{test}pub fn one() -> u8 {{ 1 }}"));
        let run = project.run(&["mutate", "-v"]).exits(0);
        run.says("the self-check passes");
    }
}
