//! What stands between cargo and rustc: the user's own wrappers, and the arguments that guards and faults need.

use super::build_dir::caches;
use super::folder::Folder;
use crate::instrument::OVERFLOW_LINT;
use crate::model::Compiled;
use crate::project::{Project, in_code};
use crate::runtime::CRATE;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

/// Its warning holds the value of an index.
pub const TELLING_LINT: &str = "unconditional_panic";
/// Set for a cargo that is to compile nothing.
pub const PLAN_VARIABLE: &str = "TOUCHSTONE_PLAN";
pub const LINT_CAP_VARIABLE: &str = "TOUCHSTONE_LINT_CAP";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The `rustc-wrapper`, which every crate passes.
    Outer,
    /// The `rustc-workspace-wrapper`. Cargo keeps what each such wrapper builds apart.
    Plain,
    /// The same with the runtime at hand.
    Guarded,
    /// The `rustc-wrapper` of a cargo that a test runs on guarded sources.
    Nested,
}

/// What the shims must know of the project.
#[derive(Default, Serialize, Deserialize)]
pub struct Orders {
    cache: Option<String>,
    wrapper: Option<String>,
    workspace_wrapper: Option<String>,
    /// By package and name, the crates that may hold guards or a fault. All others keep their lints.
    own_crates: Vec<(String, String)>,
}

impl Orders {
    pub fn write(project: &Project, folder: &Folder) -> Result<()> {
        let mut own_crates = Vec::new();
        for package in &project.packages {
            let built = package.targets.iter().filter(|target| {
                (project.file(&target.source)).is_none_or(|it| it.compiled != Compiled::No)
            });
            own_crates.extend(built.map(|it| (package.name.clone(), in_code(&it.name))));
        }
        let compiler = project.cargo_config.compiler.clone();
        let orders = Orders {
            cache: compiler.cache,
            wrapper: compiler.wrapper,
            workspace_wrapper: compiler.workspace_wrapper,
            own_crates,
        };
        Ok(fs_err::write(
            Orders::path(folder),
            serde_json::to_vec(&orders)?,
        )?)
    }

    fn path(folder: &Folder) -> Utf8PathBuf {
        folder.shims().join("orders.json")
    }
}

/// The command to run in the place of `words`, which are a compiler and its arguments. `None` if it is refused.
pub fn command(role: Role, folder: &Folder, words: &[OsString]) -> Result<Option<Command>> {
    let (program, arguments) = words.split_first().context("no compiler was named")?;
    if role == Role::Outer && Path::new(program).starts_with(folder.shims()) {
        return Ok(Some(wrapped(&[], program, arguments.to_vec())));
    }
    let orders: Orders = serde_json::from_slice(&fs_err::read(Orders::path(folder))?)?;
    let wrappers = match role {
        Role::Outer => [&orders.cache, &orders.wrapper],
        Role::Plain | Role::Guarded => [&orders.wrapper, &orders.workspace_wrapper],
        Role::Nested => [&orders.wrapper, &None],
    };
    let mut passed = match env::var_os(caches::REBUILD_VARIABLE) {
        Some(_) if role != Role::Outer => arguments.iter().map(caches::redirected).collect(),
        _ => arguments.to_vec(),
    };
    // Here and not in the profile, so that cargo takes the user's own builds for the same units.
    let asks_for_lines = |it: &&mut OsString| it.as_encoded_bytes().starts_with(b"debuginfo=");
    for argument in passed.iter_mut().filter(asks_for_lines) {
        *argument = "strip=debuginfo".into();
    }
    let mut command = wrapped(&wrappers, program, passed);

    let arguments = expanded(arguments);
    let has = |start: &str| arguments.iter().any(|it| it.starts_with(start));
    // Cargo's questions and the probes of build scripts come past here too.
    let is_cargo_unit = has("--json=");
    if is_cargo_unit && env::var_os(PLAN_VARIABLE).is_some() {
        return Ok(None);
    }
    if role != Role::Plain && (is_cargo_unit || role != Role::Outer) {
        // Any crate may depend on one that has guards.
        command.arg(format!("-Ldependency={}", folder.runtime()));
    }
    let variable = |name| env::var(name).unwrap_or_default();
    let is_in_the_copy = Utf8Path::new(&variable("CARGO_MANIFEST_DIR")).starts_with(folder.tree());
    if role == Role::Nested && is_cargo_unit && !is_in_the_copy {
        // A test's own crate may expand a macro whose rules have guards.
        command.args(externs(folder));
    }
    if role == Role::Outer || !is_in_the_copy {
        return Ok(Some(command));
    }
    let name = (variable("CARGO_PKG_NAME"), variable("CARGO_CRATE_NAME"));
    if is_cargo_unit && orders.own_crates.contains(&name) {
        command.args(lint_arguments(role, &arguments));
    }
    if role != Role::Plain {
        command.args(externs(folder));
        // Guards make a long chain of operators nest several times as deep.
        // When a test runs cargo, each of rustc's stacks counts against the cell's memory.
        let mebibytes: usize = if role == Role::Nested { 32 } else { 256 };
        command.env("RUST_MIN_STACK", (mebibytes << 20).to_string());
    }
    Ok(Some(command))
}

/// The arguments that give a crate the runtime.
pub fn externs(folder: &Folder) -> Vec<String> {
    Vec::from_iter(libraries(folder).map(|library| format!("--extern={CRATE}={library}")))
}

/// The compiled runtime, in each form that it has.
pub fn libraries(folder: &Folder) -> impl Iterator<Item = Utf8PathBuf> {
    let shared = Some(shared_library(folder)).filter(|it| it.exists());
    std::iter::once(folder.library()).chain(shared)
}

pub fn shared_library(folder: &Folder) -> Utf8PathBuf {
    folder.library().with_extension("so")
}

/// With the lines of each `@file` in its place. Cargo writes one when a command is too long for the system.
pub fn expanded(arguments: &[OsString]) -> Vec<String> {
    let expand = |argument: &OsString| {
        let argument = argument.to_string_lossy();
        match argument.strip_prefix('@').map(std::fs::read_to_string) {
            Some(Ok(text)) => text.lines().map(str::to_owned).collect(),
            _ => vec![argument.into_owned()],
        }
    };
    arguments.iter().flat_map(expand).collect()
}

fn wrapped(wrappers: &[&Option<String>], program: &OsString, arguments: Vec<OsString>) -> Command {
    let wrappers = wrappers.iter().copied().flatten().map(OsString::from);
    let mut words = wrappers.chain([program.clone()]).chain(arguments);
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}

/// A denied warning is no test, so lints are capped. A few are still heard, for what they tell of a fault.
fn lint_arguments(role: Role, given: &[String]) -> Vec<String> {
    let is_capped = given.iter().any(|it| it.starts_with("--cap-lints"));
    let heard = [
        ("long_running_const_eval", true),
        (TELLING_LINT, role == Role::Guarded),
        (OVERFLOW_LINT, !is_capped && !lowers(given, OVERFLOW_LINT)),
    ];
    let heard = (heard.iter()).filter(|(_, is_heard)| *is_heard && role != Role::Nested);
    let forced = heard.map(|(lint, _)| format!("--force-warn={lint}"));
    let level = env::var(LINT_CAP_VARIABLE).unwrap_or("allow".into());
    let cap = (!is_capped).then(|| format!("--cap-lints={level}"));
    cap.into_iter().chain(forced).collect()
}

/// Whether the last argument that names a lint makes it less than an error.
fn lowers(arguments: &[String], lint: &str) -> bool {
    let names_it = |argument: &String| argument.replace('-', "_").ends_with(lint);
    arguments.iter().rposition(names_it).is_some_and(|at| {
        let is_joined = arguments[at].len() > lint.len();
        let flag = &arguments[at.saturating_sub(usize::from(!is_joined))];
        let starts = ["-A", "-W", "--allow", "--warn", "--force-warn"];
        starts.iter().any(|start| flag.starts_with(start))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_flag_for_a_lint_decides() {
        for (line, expected) in [
            ("--allow=a_b", true),
            ("-A a-b -D other", true),
            ("-Aa_b --deny a_b", false),
            ("-A other", false),
        ] {
            let arguments = Vec::from_iter(line.split(' ').map(String::from));
            assert_eq!(lowers(&arguments, "a_b"), expected, "{line}");
        }
    }
}
