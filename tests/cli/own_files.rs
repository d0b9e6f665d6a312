//! No command replaces a file that Touchstone did not write.

use crate::support::Project;

const LIB: &str = "\
pub fn add(a: u32, b: u32) -> u32 { a + b }
#[test]
fn adds() { assert_eq!(add(2, 2), 4); }
";
const CONFIG: &str = "out = 'docs'\n[specs]\nfiles = ['rules.md']\n";
const MUTATE: &str = "mutate --no-doctests --families=classic --out=docs --format=html --format=sarif --format=junit --format=gitlab --format=stryker --format=mutants-out";
const REPORTS: [&str; 10] = [
    "specs.md",
    "evidence.md",
    "evidence/in-src-lib-rs.md",
    "evidence.json",
    "report.html",
    "touchstone.sarif",
    "junit.xml",
    "gl-code-quality-report.json",
    "mutation-report.json",
    "mutants.out/missed.txt",
];

fn project() -> Project {
    let project = Project::with_lib(LIB);
    project.write("mutants.toml", CONFIG);
    project.write("rules.md", "- K1: A sum is exact.\n");
    project
}

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

#[track_caller]
fn is_kept(project: &Project, file: &str, command: &str) {
    project.write(file, "By hand.\n");
    let before = project.files();
    project.run(&words(command)).exits(1).says(file);
    assert!(project.files() == before, "{file}");
    std::fs::remove_file(project.path(file)).unwrap();
}

#[test]
fn a_run_is_refused_before_any_build() {
    let project = project();
    for report in REPORTS {
        is_kept(&project, &format!("docs/{report}"), MUTATE);
    }
    let baseline = "docs/touchstone-baseline.json";
    is_kept(&project, baseline, "mutate --baseline-only --out=docs");

    project.write("docs/mutants.out/caught.txt", "src/lib.rs:1:1: theirs\n");
    project.write("docs/mutants.out/outcomes.json", "{}");
    project.run(&words(MUTATE)).exits(1).says("caught.txt");
    assert!(!project.path("target/touchstone/lab/build").exists());
}

#[test]
fn each_command_replaces_its_own_files_and_no_others() {
    let project = project();
    project.write("docs/evidence/notes.md", "By hand.\n");
    project.run(&words(MUTATE)).exits(2);
    let first = project.read("docs/evidence.md");
    for report in REPORTS.map(|name| format!("docs/{name}")) {
        let text = project.read(&report).replace('\n', "\r\n");
        let conflict = format!("<<<<<<< HEAD\r\n{text}\r\n=======\r\n>>>>>>> other\r\n");
        project.write(&report, conflict);
    }
    project.run(&words(MUTATE)).exits(2);
    assert_eq!(project.read("docs/evidence.md"), first);
    assert_eq!(project.read("docs/evidence/notes.md"), "By hand.\n");

    is_kept(&project, "docs/specs.md", "report --format=markdown");
    is_kept(&project, "docs/junit.xml", "gate --format=junit");
    is_kept(&project, "all/evidence.md", "merge --union docs --out=all");
    let id = project.json("docs/evidence.json")["faults"][0]["id"].take();
    let export = format!("replay {} --export=fault", id.as_str().unwrap());
    is_kept(&project, "fault", &export);
    for _ in 0..2 {
        project.run(&words(&export)).exits(0);
    }
}
