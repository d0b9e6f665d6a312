//! This program under other names, which cargo and rustdoc call in place of their own tools.

use super::build_dir::caches;
use super::folder::{self, Folder};
use super::platform;
use crate::runtime::CRATE;
use crate::runtime::layout::MEMORY_VARIABLE;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::process::{Command, ExitCode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shim {
    /// rustc with lints capped. Cargo keeps what each wrapper builds apart.
    PlainRustc,
    /// The same with the runtime at hand.
    GuardedRustc,
    /// Takes the place of a compiler cache. With an empty name there, cargo would ask rustc about itself for each build.
    PassOn,
    /// Writes down how cargo would have run a test binary.
    RecordTest,
    /// Writes down how cargo would have run rustdoc.
    RecordRustdoc,
    /// Keeps a doctest's executable instead of running it.
    KeepDoctest,
    /// Writes down the number of a doctest in a merged executable.
    NumberDoctest,
    Janitor,
}

const NAMES: [(Shim, &str); 8] = [
    (Shim::PlainRustc, "touchstone-plain-rustc"),
    (Shim::GuardedRustc, "touchstone-guarded-rustc"),
    (Shim::PassOn, "touchstone-pass-on"),
    (Shim::RecordTest, "touchstone-record-test"),
    (Shim::RecordRustdoc, "touchstone-record-rustdoc"),
    (Shim::KeepDoctest, "touchstone-keep-doctest"),
    (Shim::NumberDoctest, "touchstone-number-doctest"),
    (Shim::Janitor, "touchstone-janitor"),
];

/// Picks one doctest of a merged executable. It is internal to rustdoc, so nothing relies on it unseen.
pub const DOCTEST_NUMBER: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";
/// What precedes the name of a kept executable in a doctest's output.
pub const KEPT: &str = "touchstone kept ";
/// Its warning holds the value of an index.
pub const TELLING_LINT: &str = "unconditional_panic";
pub const COMMANDS_RECORD: &str = "commands";
pub const DOCTESTS_RECORD: &str = "doctests";

/// A command as cargo set it up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recorded {
    pub is_rustdoc: bool,
    pub arguments: Vec<String>,
    pub folder: Utf8PathBuf,
    pub environment: BTreeMap<String, String>,
}

impl Shim {
    pub fn path(self, folder: &Folder) -> Utf8PathBuf {
        let name = NAMES
            .iter()
            .find_map(|&(shim, name)| (shim == self).then_some(name));
        folder.shims().join(format!(
            "{}{}",
            name.unwrap_or_default(),
            env::consts::EXE_SUFFIX
        ))
    }
}

pub fn install(folder: &Folder) -> Result<()> {
    folder::make_empty(&folder.shims())?;
    let program = env::current_exe()?;
    for (shim, _) in NAMES {
        platform::alias(&program, shim.path(folder).as_ref())?;
    }
    Ok(())
}

/// Does a shim's job, if this process was started under a shim's name.
pub fn run_if_shim() -> Option<Result<ExitCode>> {
    let mut arguments = env::args_os();
    let program = Utf8PathBuf::try_from(arguments.next()?).ok()?;
    let &(shim, _) = NAMES
        .iter()
        .find(|(_, name)| program.file_stem() == Some(name))?;
    let folder = Folder::new(program.parent()?.parent()?);
    let arguments: Vec<OsString> = arguments.collect();
    Some(match shim {
        Shim::PlainRustc | Shim::GuardedRustc => {
            rustc(&folder, &arguments, shim == Shim::GuardedRustc)
        }
        Shim::RecordTest | Shim::RecordRustdoc => {
            record(&folder, &arguments, shim == Shim::RecordRustdoc)
        }
        Shim::PassOn => pass_on(&arguments),
        Shim::KeepDoctest => keep_doctest(&folder, &arguments),
        Shim::NumberDoctest => append(
            &folder,
            DOCTESTS_RECORD,
            &env::var(DOCTEST_NUMBER).unwrap_or_default(),
        ),
        Shim::Janitor => clean_up(&arguments),
    })
}

fn rustc(folder: &Folder, arguments: &[OsString], guarded: bool) -> Result<ExitCode> {
    let (rustc, arguments) = arguments.split_first().context("no compiler was named")?;
    let mut command = Command::new(rustc);
    if env::var_os(caches::REBUILD_VARIABLE).is_some() {
        command.args(arguments.iter().map(caches::redirected));
    } else {
        command.args(arguments);
    }
    // A test that runs cargo brings other crates past here too.
    let is_ours = env::var("CARGO_MANIFEST_DIR")
        .is_ok_and(|dir| Utf8Path::new(&dir).starts_with(folder.tree()));
    let has = |start: &[u8]| (arguments.iter()).any(|it| it.as_encoded_bytes().starts_with(start));
    let is_cargo_unit = has(b"--json=");
    if is_ours && is_cargo_unit {
        command.args((!has(b"--cap-lints")).then_some("--cap-lints=allow"));
        command.arg("--force-warn=long_running_const_eval");
        command.args(guarded.then(|| format!("--force-warn={TELLING_LINT}")));
    }
    if guarded {
        command.arg(format!("-Ldependency={}", folder.runtime()));
    }
    if guarded && is_ours {
        // A package that is no member, but depends on one, is compiled without this shim.
        let mut words = arguments.iter().skip_while(|word| *word != "--out-dir");
        let (outputs, library) = (words.nth(1).map(std::path::Path::new), folder.library());
        if let Some(deps) = outputs.filter(|it| it.ends_with("deps")) {
            // It is there already for all but the first crate.
            let _ = platform::link(library.as_ref(), &deps.join(format!("lib{CRATE}.rlib")));
        }
        command.arg(format!("--extern={CRATE}={library}"));
        // Guards make a long chain of operators nest several times as deep.
        // When a test runs cargo, each of rustc's stacks counts against the cell's memory.
        let in_a_cell = env::var_os(MEMORY_VARIABLE).is_some();
        let mebibytes: usize = if in_a_cell { 32 } else { 256 };
        command.env("RUST_MIN_STACK", (mebibytes << 20).to_string());
    }
    hand_over(&mut command)
}

fn pass_on(arguments: &[OsString]) -> Result<ExitCode> {
    let (program, arguments) = arguments.split_first().context("no compiler was named")?;
    hand_over(Command::new(program).args(arguments))
}

fn hand_over(command: &mut Command) -> Result<ExitCode> {
    let status = platform::hand_over(command)?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}

fn record(folder: &Folder, arguments: &[OsString], is_rustdoc: bool) -> Result<ExitCode> {
    let text = |(name, value): (OsString, OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    let recorded = Recorded {
        is_rustdoc,
        arguments: arguments
            .iter()
            .map(|argument| argument.to_string_lossy().into_owned())
            .collect(),
        folder: env::current_dir()?.try_into()?,
        environment: env::vars_os().filter_map(text).collect(),
    };
    append(folder, COMMANDS_RECORD, &serde_json::to_string(&recorded)?)
}

/// It fails, because rustdoc shows the output of failed doctests under their names.
fn keep_doctest(folder: &Folder, arguments: &[OsString]) -> Result<ExitCode> {
    let executable = std::path::Path::new(arguments.first().context("no doctest was named")?);
    let unique = executable
        .parent()
        .and_then(|parent| parent.file_name())
        .context("no doctest folder")?;
    let name = format!("{}{}", unique.display(), env::consts::EXE_SUFFIX);
    let kept = folder.records().join(&name);
    fs_err::hard_link(executable, &kept).or_else(|_| fs_err::copy(executable, &kept).map(drop))?;
    append(folder, DOCTESTS_RECORD, &name)?;
    eprintln!("{KEPT}{name}");
    Ok(ExitCode::FAILURE)
}

fn append(folder: &Folder, record: &str, line: &str) -> Result<ExitCode> {
    let mut file = fs_err::OpenOptions::new()
        .create(true)
        .append(true)
        .open(folder.records().join(record))?;
    file.write_all(format!("{line}\n").as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// Reads a record's lines and removes it.
pub fn take_record(folder: &Folder, record: &str) -> Result<Vec<String>> {
    let path = folder.records().join(record);
    let text = if path.exists() {
        fs_err::read_to_string(&path)?
    } else {
        String::new()
    };
    folder::remove(&path)?;
    Ok(text.lines().map(str::to_owned).collect())
}

fn clean_up(arguments: &[OsString]) -> Result<ExitCode> {
    const MAX_LOOKS: usize = 100;
    let word = |index: usize| arguments.get(index).and_then(|word| word.to_str());
    let (mark, spared) = word(0).zip(word(1)).context("no run was named")?;
    // The run's own group may hold the user's shell or script too.
    let spared = spared.parse()?;
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink())?;
    // Until two looks in a row find none, for a process that was being started during one.
    let mut was_clear = false;
    for _ in 0..MAX_LOOKS {
        let is_clear = !platform::kill_marked(mark, spared);
        if is_clear && was_clear {
            break;
        }
        was_clear = is_clear;
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    Ok(ExitCode::SUCCESS)
}
