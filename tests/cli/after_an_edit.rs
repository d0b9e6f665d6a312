//! What a rerun spares after an edit, and where it must not.

use crate::support::{Project, Run, fault, killers};

const LIB: &str = "src/lib.rs";

/// `steady` and the doctest fail once a variable is set, which the config says to ignore.
const SOURCE: &str = r#"pub fn edited(a: u8) -> u8 { a + 1 }

/// ```
/// assert_eq!(demo::other(2), 4);
/// ```
pub fn other(a: u8) -> u8 {
    assert!(std::env::var(concat!("BRO", "KEN")).is_err());
    a * 2
}
pub const SIZE: usize = 1 + 1;
#[test] fn touched() { assert_eq!(edited(1), 2); }
#[test] fn steady() { assert_eq!(other(3) as usize, 3 * SIZE); }
"#;

fn mutate(project: &Project, more: &[&str], variables: &[(&str, &str)]) -> Run {
    let mut command = project.command(&[&["mutate", "--out=out", "-j2"], more].concat());
    command
        .envs(variables.iter().copied())
        .output()
        .unwrap()
        .into()
}

fn edit(project: &Project, from: &str, to: &str) {
    let source = project.read(LIB);
    assert!(source.contains(from), "{from}");
    project.write(LIB, source.replacen(from, to, 1));
}

#[test]
fn a_test_runs_only_if_the_edit_reached_it_or_it_has_a_cell_to_run() {
    let (project, classic) = (Project::with_lib(SOURCE), ["--families=classic"]);
    let broken = [("BROKEN", "1"), ("RUSTDOC", "/no-such-folder/rustdoc")];
    let ignore = "[files]\nignore = ['$BROKEN']\n";
    project.write("mutants.toml", ignore);
    mutate(&project, &classic, &[]).exits(0);
    edit(&project, "a + 1", "\n\n1 + a");
    mutate(&project, &classic, &broken).exits(0);
    let reused = project.document("out");
    assert!(project.read("out/evidence.json").contains("other (line 5)"));
    mutate(&project, &["--families=classic", "--fresh"], &[]).exits(0);
    assert_eq!(reused, project.document("out"));

    // A fault that is rebuilt faces every test, and one that fails anyway would seem to kill it.
    let named = "[[fault]]\nname = 'larger'\nin = 'SIZE'\nfind = '1 + 1'\nreplace = '7'";
    project.write("mutants.toml", [ignore, named].concat());
    let run = mutate(&project, &["--families=classic,named"], &broken[..1]);
    run.exits(4).says("fails before any fault is applied");
}

#[test]
fn a_doctest_that_is_added_or_moved_is_found() {
    let (project, classic) = (Project::with_lib(SOURCE), ["--families=classic", "-Fother"]);
    let doctests = || {
        mutate(&project, &classic, &[]);
        let evidence = project.json("out/evidence.json");
        let mut names = killers(&evidence, fault(&evidence, "replace other -> u8 with 0"));
        names.retain(|name| name != "steady");
        names
    };
    assert_eq!(doctests(), ["src/lib.rs - other (line 3)"]);
    let doc = "/// ```\n/// assert_eq!(demo::other(2), 4);\n/// ```\n";
    project.write(LIB, doc.to_owned() + &SOURCE.replace(doc, ""));
    assert_eq!(doctests(), ["src/lib.rs - edited (line 1)"]);
    project.write(LIB, doc.to_owned() + SOURCE);
    assert_eq!(doctests().len(), 2);
}

#[test]
fn a_doctest_that_stops_compiling_is_noticed() {
    let project = Project::with_lib(
        "/// ```
        /// fn is_send(_: impl Send) {}
        /// is_send(demo::later());
        /// ```
        pub async fn later() { let held = 1; async {}.await; drop(held); }
        pub fn one() -> u8 { 1 }
        #[test] fn t() { assert_eq!(one(), 1); }",
    );
    mutate(&project, &["-Fone"], &[]).exits(0);
    edit(&project, "held = 1", "held = std::rc::Rc::new(1)");
    mutate(&project, &["-Fone"], &[]).exits(4);
}

#[test]
fn a_cell_is_kept_if_it_ended_before_the_edit_and_was_seen_to() {
    let project = Project::with_lib(
        "pub fn first() -> u8 { 1 }
        pub fn second(a: u8) -> bool { a > 0 }
        #[test] fn both() { assert_eq!(first(), 1); assert!(second(first())); }",
    );
    // A patch to its signature leaves `second` with no probe.
    project.write(
        "mutants.toml",
        "[tests]\nno_assertion_coverage = true
        [[fault]]\nname = 'early'\nin = 'first'\nbody = '2'
        [[fault]]\nname = 'unseen'\nin = 'second'\nfind = 'a: u8'\nreplace = '(mut a): u8'",
    );
    mutate(&project, &["--families=named"], &[]).exits(2);
    edit(&project, "a > 0", "a > 0 && a < 9");
    mutate(&project, &["--families=named"], &[]).says("Reused 1 of 2 cells");
}

#[test]
fn a_new_fault_leaves_the_guards_of_other_functions_as_they_were() {
    let project = Project::with_lib("pub mod next;\npub fn one(a: u8) -> u8 { a + 1 }");
    let next = "pub fn two(a: u8) -> u8 { a + 2 }\n#[test] fn t() { assert_eq!(two(1), 3); }";
    project.write("src/next.rs", next);
    let guarded = || {
        mutate(&project, &["--no-doctests"], &[]).exits(2);
        project.read("target/touchstone/lab/target/package/tree/project/src/next.rs")
    };
    let before = guarded();
    edit(&project, "a + 1", "a + 1 + 1");
    assert!(before != next && guarded() == before);
}

#[test]
fn rebuilds_side_by_side_give_what_one_after_another_does() {
    let project = Project::with_lib(
        r#"pub const A: usize = 1 + 2;
        pub const B: usize = 5 - 1;
        pub type Rows = [[u8; A]; B];
        pub fn sum() -> usize { A + B }
        #[test] fn t() { assert!(sum() == 7, "{}/x", env!("CARGO_MANIFEST_DIR")); }"#,
    );
    let findings = |jobs: &str, fresh: &[&str]| {
        let arguments = [
            "mutate",
            "--families=classic",
            "--no-doctests",
            "--out=out",
            jobs,
        ];
        project.run(&[&arguments, fresh].concat()).exits(0);
        project.json("out/evidence.json")["faults"].take()
    };
    findings("-j2", &[]);
    edit(&project, "A + B", "B + A");
    let side_by_side = findings("-j2", &[]);
    let built = project
        .path("target/touchstone/la1/build/debug/deps")
        .read_dir()
        .unwrap();
    let names = built.map(|it| it.unwrap().file_name().into_string().unwrap());
    assert_eq!(
        names
            .filter(|it| it.starts_with("libdemo-") && it.ends_with(".rlib"))
            .count(),
        1
    );
    assert!(
        side_by_side.to_string().contains(r#""message":"x""#),
        "{side_by_side}"
    );
    assert_eq!(side_by_side, findings("-j1", &["--fresh"]));
}

#[test]
fn a_test_that_needs_the_cache_of_its_first_run_is_no_killer() {
    let project = Project::with_lib(
        r#"pub const UNUSED: usize = 1 + 2;
        pub type Row = [u8; UNUSED];
        #[test] fn warm() {
            if !std::path::Path::new("target/CACHEDIR.TAG").exists() {
                assert!(UNUSED == 3, "too slow");
                std::fs::write("target/CACHEDIR.TAG", "").unwrap();
            }
        }"#,
    );
    let run = mutate(&project, &["--no-doctests", "-F with \\*"], &[]);
    run.exits(2).says("1 survived");
}
