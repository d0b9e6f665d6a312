//! Imports point one way: between the stages, and between files.
//!
//! A file depends on the file that defines a name which it uses, whatever re-exports lie between.
//! To declare a child with `mod`, or to re-export from it, is no use of it. So a `mod.rs` may call
//! its children or define what they share, but not both. Methods are not followed.

mod modules;

use modules::{Meaning, Modules, Names, Read};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each imports only from those before it.
const STAGES: [&str; 15] = [
    "model",
    "runtime",
    "syntax",
    "project",
    "faults",
    "change",
    "instrument",
    "schedule",
    "exec",
    "evidence",
    "analysis",
    "suggest",
    "report",
    "run",
    "cli",
];
/// They decide, and so can be tested with no disk, process or clock.
const PURE_STAGES: [&str; 6] = [
    "faults",
    "change",
    "instrument",
    "schedule",
    "analysis",
    "suggest",
];

/// For each file, the files that it depends on, each with one name that it takes from there.
type Graph<'a> = BTreeMap<&'a Path, BTreeMap<&'a Path, String>>;

#[test]
fn imports_point_one_way() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |file: &Path| std::fs::read_to_string(folder.join(file)).ok();
    let mut found = violations(&read);
    // The runtime is a crate of its own, which the user's rustc compiles.
    found.extend(cycles(&Modules::of_crate("runtime/guest.rs", &read)));
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

fn violations(read: Read) -> Vec<String> {
    let modules = Modules::of_crate("lib.rs", read);
    Vec::from_iter(trespasses(&modules).into_iter().chain(cycles(&modules)))
}

/// What the stages name, and may not.
fn trespasses(modules: &Modules) -> BTreeSet<String> {
    let rank = |stage: &String| STAGES.iter().position(|known| known == stage);
    let mut found = BTreeSet::new();
    for (at, module) in &modules.all {
        let (Some(stage), file) = (at.first(), module.file.display()) else {
            continue;
        };
        let Some(own_rank) = rank(stage) else {
            found.insert(format!("`{stage}` is no stage"));
            continue;
        };
        for path in module.uses.iter().chain(&module.reexports) {
            found.extend(match modules.resolve(at, path) {
                Some(Meaning::Module(owner) | Meaning::ItemOf(owner)) => (owner.first())
                    .filter(|other| rank(other).is_none_or(|it| it > own_rank))
                    .map(|other| format!("{file} imports from `{other}`")),
                None => (PURE_STAGES.contains(&stage.as_str()) && is_impure(path))
                    .then(|| format!("{file} names `{}`", path.join("::"))),
            });
        }
    }
    found
}

fn graph(modules: &Modules) -> Graph<'_> {
    let mut graph = Graph::new();
    for (at, module) in &modules.all {
        for path in &module.uses {
            if let Some(Meaning::ItemOf(owner)) = modules.resolve(at, path)
                && modules.all[&owner].file != module.file
            {
                let edges = graph.entry(&module.file).or_default();
                edges.insert(&modules.all[&owner].file, path.join("::"));
            }
        }
    }
    graph
}

fn is_impure(path: &Names) -> bool {
    let names = Vec::from_iter(path.iter().map(String::as_str));
    matches!(
        names[..],
        ["std", "fs" | "process" | "thread", ..] | ["fs_err", ..]
    ) || names.contains(&"Instant")
}

/// Each group of files that all lead to one another, with the uses that tie it together.
fn cycles(modules: &Modules) -> BTreeSet<String> {
    let graph = &graph(modules);
    let reach = BTreeMap::from_iter(graph.keys().map(|&file| (file, reachable(graph, file))));
    let leads = |from: &Path, to: &Path| reach.get(from).is_some_and(|all| all.contains(to));
    let describe = |start: &Path| {
        let is_in_group = |file: &Path| leads(start, file) && leads(file, start);
        let mut text = "a cycle:".to_owned();
        for (from, edges) in graph.iter().filter(|(from, _)| is_in_group(from)) {
            for (to, name) in edges.iter().filter(|(to, _)| is_in_group(to)) {
                text += &format!("\n  {} uses `{name}` of {}", from.display(), to.display());
            }
        }
        text
    };
    let in_cycles = graph.keys().copied().filter(|file| leads(file, file));
    in_cycles.map(describe).collect()
}

fn reachable<'a>(graph: &Graph<'a>, start: &'a Path) -> BTreeSet<&'a Path> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(file) = pending.pop() {
        let next = graph.get(file).into_iter().flat_map(BTreeMap::keys);
        pending.extend(next.filter(|&&next| seen.insert(next)));
    }
    seen
}

/// Checks a small crate in which some files have more text.
#[track_caller]
fn check(additions: &[(&str, &str)], expected: &[&str]) {
    let sound = [
        ("lib.rs", "mod model; mod faults; mod cli;"),
        ("model.rs", "pub struct Span;"),
        ("faults/mod.rs", "mod a; mod b; pub use a::*; pub use b::b;"),
        ("faults/a.rs", "use crate::model::Span; pub struct A(Span);"),
        ("faults/b.rs", "use super::A; pub fn b(_: A) {}"),
        ("cli.rs", "use crate::faults; pub fn run() { faults::b() }"),
    ];
    let read = |file: &Path| {
        let parts = (sound.iter().chain(additions)).filter(|(path, _)| file == Path::new(path));
        Some(String::from_iter(parts.map(|(_, text)| *text))).filter(|text| !text.is_empty())
    };
    let found = violations(&read).join("\n").replace('\\', "/");
    assert_eq!(Vec::from_iter(found.lines().map(str::trim)), expected);
}

#[test]
fn a_cycle_is_found_through_reexports_and_inside_macros() {
    let cycle = [
        "a cycle:",
        "faults/a.rs uses `super::b` of faults/b.rs",
        "faults/b.rs uses `super::A` of faults/a.rs",
    ];
    check(&[], &[]);
    check(&[("faults/a.rs", "use super::b;")], &cycle);
    check(&[("faults/a.rs", "fn f() { m!(1 + super::b()) }")], &cycle);
    check(&[("faults/a.rs", "#[cfg(test)] use super::b;")], &[]);
}

#[test]
fn a_parent_may_call_its_child_or_be_used_by_it_but_not_both() {
    let calls = ("faults/mod.rs", "fn all() { b() }");
    let shares = ("faults/mod.rs", "struct Shared;");
    let takes = ("faults/b.rs", "use super::Shared;");
    check(&[calls], &[]);
    check(&[shares, takes], &[]);
    let cycle = [
        "a cycle:",
        "faults/b.rs uses `super::Shared` of faults/mod.rs",
        "faults/mod.rs uses `b` of faults/b.rs",
    ];
    check(&[calls, shares, takes], &cycle);
}

#[test]
fn a_stage_keeps_to_those_before_it_and_a_pure_one_to_itself() {
    let upwards = ("model.rs", "pub use crate::cli::run;");
    check(&[upwards], &["model.rs imports from `cli`"]);
    let stray = ("lib.rs", "mod other {}");
    check(&[stray], &["`other` is no stage"]);
    let reads = "use std::{fs, iter};";
    check(&[("faults/a.rs", reads)], &["faults/a.rs names `std::fs`"]);
    check(&[("cli.rs", reads)], &[]);
}
