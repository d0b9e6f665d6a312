//! This program under other names, which cargo and rustdoc call in place of their own tools.

use super::folder::{self, Folder};
use super::platform;
use super::rustc_shim::{self, Role};
use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::process::{Command, ExitCode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shim {
    Rustc(Role),
    /// Writes down how cargo would have run a test binary.
    RecordTest,
    /// Writes down how nextest would have run a test, but lets it list them.
    RecordNextest,
    /// Writes down how cargo would have run rustdoc.
    RecordRustdoc,
    /// Keeps a doctest's executable instead of running it.
    KeepDoctest,
    /// Writes down the number of a doctest in a merged executable.
    NumberDoctest,
    Janitor,
}

const NAMES: [(Shim, &str); 10] = [
    (Shim::Rustc(Role::Outer), "touchstone-outer-rustc"),
    (Shim::Rustc(Role::Plain), "touchstone-plain-rustc"),
    (Shim::Rustc(Role::Guarded), "touchstone-guarded-rustc"),
    (Shim::Rustc(Role::Nested), "touchstone-nested-rustc"),
    (Shim::RecordTest, "touchstone-record-test"),
    (Shim::RecordNextest, "touchstone-record-nextest"),
    (Shim::RecordRustdoc, "touchstone-record-rustdoc"),
    (Shim::KeepDoctest, "touchstone-keep-doctest"),
    (Shim::NumberDoctest, "touchstone-number-doctest"),
    (Shim::Janitor, "touchstone-janitor"),
];

/// Picks one doctest of a merged executable. It is internal to rustdoc, so nothing relies on it unseen.
pub const DOCTEST_NUMBER: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";
/// What precedes the name of a kept executable in a doctest's output.
pub const KEPT: &str = "touchstone kept ";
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
        Shim::Rustc(role) => rustc_shim::command(role, &folder, &arguments)
            // Cargo would keep a message, and repeat it in later builds.
            .and_then(|command| command.map_or(Ok(ExitCode::FAILURE), hand_over)),
        Shim::RecordNextest if arguments.iter().any(|it| it == "--list") => {
            let mut command = Command::new(&arguments[0]);
            command.args(&arguments[1..]);
            hand_over(command)
        }
        Shim::RecordTest | Shim::RecordNextest | Shim::RecordRustdoc => {
            record(&folder, &arguments, shim == Shim::RecordRustdoc)
        }
        Shim::KeepDoctest => keep_doctest(&folder, &arguments),
        Shim::NumberDoctest => append(
            &folder,
            DOCTESTS_RECORD,
            &env::var(DOCTEST_NUMBER).unwrap_or_default(),
        ),
        Shim::Janitor => clean_up(&folder, &arguments),
    })
}

fn hand_over(mut command: Command) -> Result<ExitCode> {
    let status = platform::hand_over(&mut command)?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}

fn record(folder: &Folder, arguments: &[OsString], is_rustdoc: bool) -> Result<ExitCode> {
    let text = |(name, value): (OsString, OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    let recorded = Recorded {
        is_rustdoc,
        arguments: rustc_shim::expanded(arguments),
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
    for beside in fs_err::read_dir(executable.with_file_name(""))? {
        let beside = beside?.path();
        let is_source = beside.extension().is_some_and(|it| it == "rs");
        if is_source && beside.to_string_lossy().contains("doctest_bundle_") {
            fs_err::copy(beside, source_of(&kept))?;
        }
    }
    append(folder, DOCTESTS_RECORD, &name)?;
    eprintln!("{KEPT}{name}");
    Ok(ExitCode::FAILURE)
}

/// Where the text of a kept executable of merged doctests is.
pub fn source_of(executable: &camino::Utf8Path) -> Utf8PathBuf {
    format!("{executable}.rs").into()
}

fn append(folder: &Folder, record: &str, line: &str) -> Result<ExitCode> {
    let mut file = fs_err::OpenOptions::new()
        .create(true)
        .append(true)
        .open(folder.records().join(record))?;
    file.write_all(format!("{line}\n").as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// Reads the commands that shims have written down, and removes their record.
pub fn take_commands(folder: &Folder) -> Result<Vec<Recorded>> {
    let lines = take_record(folder, COMMANDS_RECORD)?;
    lines
        .iter()
        .map(|line| Ok(serde_json::from_str(line)?))
        .collect()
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

fn clean_up(folder: &Folder, arguments: &[OsString]) -> Result<ExitCode> {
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
    super::supervisor::put_back(&folder.leftovers())?;
    Ok(ExitCode::SUCCESS)
}
