//! What was accepted for some code is never taken for other code that looks the same.

use crate::diffs::git;
use crate::support::{Project, Run};

const LIB: &str = "\
pub enum Cmd { Get(usize), Set(usize), Del(usize), Quit }

pub fn size(cmd: Cmd) -> usize {
    match cmd {
        Cmd::Get(c) => c >> 1,
        Cmd::Set(c) => c >> 1,
        _ => 0,
    }
}

pub fn halve(n: &mut u8) {
    *n >>= 1;
}

#[test]
fn sets() {
    assert_eq!(size(Cmd::Set(4)), 2);
}
";
const ACCEPTED: &str = "mutants-accepted.toml";

/// As the first release wrote it, which numbered lookalikes in their order.
const NUMBERED: &str = include_str!("../stored/v1-lookalikes/mutants-accepted.toml");

fn mutate(project: &Project, more: &[&str]) -> Run {
    project.run(&[&["mutate", "--no-doctests"], more].concat())
}

fn project() -> Project {
    let project = Project::with_lib(LIB);
    project.write(".gitignore", "target\nCargo.lock\n");
    let config = "[generate]\nfamilies = ['classic']\nnames = ['>>']\n";
    project.write("mutants.toml", config);
    git(&project, "init -q -b main");
    project
}

fn commit(project: &Project) {
    git(project, "add -A");
    git(project, "commit -qm next");
}

fn after_edit(project: &Project, from: &str, to: &str) -> Run {
    project.write("src/lib.rs", LIB.replacen(from, to, 1));
    mutate(project, &["--since=main"])
}

fn new_arm(project: &Project) -> Run {
    after_edit(
        project,
        "cmd {\n",
        "cmd {\n        Cmd::Del(c) => c >> 1,\n",
    )
}

#[test]
fn a_new_lookalike_fails_the_gate_of_a_diff() {
    let project = project();
    mutate(&project, &[]).exits(2);
    project.run(&["accept"]).exits(0);
    commit(&project);

    new_arm(&project).exits(2).says("src/lib.rs:5");
    mutate(&project, &[]).exits(2).says("2 accepted, 1 neither");
    let (twin, copy) = ("    *n >>= 1;\n", "pub fn copy(n: &mut u8) {\n");
    after_edit(&project, twin, &twin.repeat(2)).exits(2);
    after_edit(&project, "#[test]", &format!("{copy}{twin}}}\n#[test]")).exits(2);
    after_edit(&project, "halve", "half").exits(0);
    after_edit(&project, "(4)), 2", "(0)), 0").exits(2);
}

#[test]
fn numbered_ids_hold_until_they_are_rewritten() {
    let project = project();
    project.write(ACCEPTED, NUMBERED);
    commit(&project);
    after_edit(&project, "_ => 0", "_ => 1").exits(0);
    new_arm(&project).exits(2).says("src/lib.rs:5");

    project.write("src/lib.rs", LIB);
    mutate(&project, &[]).exits(0);
    project.run(&["accept"]).exits(0).says("accepted 0");
    let rewritten = project.read(ACCEPTED);
    std::fs::remove_file(project.path(ACCEPTED)).unwrap();
    project.run(&["accept"]).exits(0).says("accepted 2");
    assert_eq!(project.read(ACCEPTED), rewritten);
    assert_ne!(rewritten, NUMBERED);
}
