//! What is said of a survivor beyond its verdict, and where a doctest's kill is placed.

use crate::support::{Project, fault};

#[test]
fn a_survivor_comes_with_what_its_nearest_test_showed() {
    let project = Project::with_lib(
        "pub fn small(n: i32) -> bool { n < 10 }
        pub fn area(w: f32) -> f32 { w * 0.5 }
        fn audit() {}
        pub fn run() { audit(); }
        #[test] fn far() { assert!(small(-5)); assert!(!small(50)); }
        #[test] fn near() { assert!(small(3)); assert!(small(8)); assert!(small(1)); }
        #[test] fn blind() { area(0.1); run(); }",
    );
    // The second run takes all from the journal.
    for _ in 0..2 {
        project.run(&["mutate", "--out=out"]).exits(2);
        let evidence = project.json("out/evidence.json");
        for (name, test, text) in [
            (
                "replace < with <= in small",
                "near",
                "comes closest, with `8 < 10`",
            ),
            (
                "replace * with + in area",
                "blind",
                "has `0.1 * 0.5` here, and passes either way",
            ),
            (
                "replace run with ()",
                "blind",
                "no longer calls `audit`, and still passes",
            ),
            (
                "replace area -> f32 with 0.0",
                "blind",
                "calls the same functions as before",
            ),
        ] {
            let sighting = &fault(&evidence, name)["sighting"];
            let seen_in = &evidence["tests"][sighting["test"].as_u64().unwrap() as usize];
            assert_eq!([&seen_in["name"], &sighting["text"]], [test, text]);
        }
    }
    let explained = project.run(&["explain", "replace < with <= in small", "--out=out"]);
    explained.says("near at src/lib.rs:6 comes closest, with `8 < 10`");
}

#[test]
fn a_doctest_kills_at_its_assertion_wherever_that_is_written() {
    let lib = "\
// The docs start further down.
#![doc = include_str!(\"../README.md\")]

/// ```
/// # use demo::add;
/// assert_eq!(add(2, 2), 4);
/// # assert_eq!(add(2, 3), 5);
/// ```
pub fn add(a: u8, b: u8) -> u8 { a + b }
";
    let readme = "# Demo\r\n\r\n```\r\nlet mut n = demo::add(2, 2) - 4;\r\nassert_eq!(n, 0);\r\n\
                  // More.\r\nn = demo::add(3, 3) - 6;\r\nassert_eq!(n, 0);\r\n```\r\n";
    for edition in ["2021", "2024"] {
        let project = Project::with_lib(lib);
        let manifest =
            format!("[package]\nname = 'demo'\nversion = '0.1.0'\nedition = '{edition}'");
        project.write("Cargo.toml", manifest);
        project.write("README.md", readme);
        project.run(&["mutate", "--families=classic", "--out=out"]);
        let evidence = project.json("out/evidence.json");
        let killers = fault(&evidence, "replace + with * in add")["killers"].as_array();
        let mut places =
            Vec::from_iter(killers.unwrap().iter().map(|it| it["at"].as_str().unwrap()));
        places.sort_unstable();
        assert_eq!(places, ["README.md:8", "src/lib.rs:7"], "{edition}");
        let tests = evidence["tests"].as_array().unwrap();
        assert!(
            tests
                .iter()
                .any(|it| it["file"] == "README.md" && it["line"] == 3)
        );
    }
}
