//! The variables that a cell gets from Touchstone.

use super::build_dir::BuildDir;
use crate::schedule::Program;
use std::process::Command;

/// Lets tests keep state outside the tree, such as a database, apart.
pub const WORKER_VARIABLE: &str = "TOUCHSTONE_WORKER";

/// They keep a cell short and repeatable, and its snapshots unchanged.
const FIXED: [(&str, &str); 8] = [
    ("RUST_BACKTRACE", "0"),
    ("RUST_LIB_BACKTRACE", "0"),
    ("INSTA_UPDATE", "no"),
    ("INSTA_FORCE_PASS", "0"),
    ("INSTA_FORCE_UPDATE", "0"),
    ("INSTA_FORCE_UPDATE_SNAPSHOTS", "0"),
    ("INSTA_GLOB_FAIL_FAST", "1"),
    ("PROPTEST_MAX_SHRINK_ITERS", "0"),
];
/// Without it, insta runs `cargo metadata` in every cell.
const INSTA_ROOT: &str = "INSTA_WORKSPACE_ROOT";

pub fn set(command: &mut Command, dir: &BuildDir, program: &Program) {
    command.envs(FIXED);
    let stated = program
        .environment
        .get(INSTA_ROOT)
        .map(camino::Utf8Path::new);
    let root = stated.map_or(Some(dir.tree.root().into()), |it| dir.tree.copy_of(it));
    command.envs(root.map(|root| (INSTA_ROOT, root)));
    let is_from_cargo = |name: &String| {
        let given = program.environment.get(name);
        given.is_some() && given != std::env::var(name).ok().as_ref()
    };
    command.envs((dir.options.seeds.iter()).filter(|(name, _)| !is_from_cargo(name)));
}

/// Whether a cell has the value that the user gave.
pub fn is_inherited(name: &str) -> bool {
    !(name.starts_with("TOUCHSTONE_")
        || name == "TERM"
        || super::platform::TEMP_VARIABLES.contains(&name)
        || FIXED.iter().any(|(fixed, _)| name == *fixed))
}
