//! Has rustdoc compile each doctest once, and keeps the executables.

use crate::exec::folder::Folder;
use crate::exec::process::{command_for, run_tool};
use crate::exec::rustc_shim;
use crate::exec::shim::{self, DOCTEST_NUMBER, DOCTESTS_RECORD, KEPT, Recorded, Shim};
use crate::exec::test_arguments::TestArguments;
use crate::model::{Stop, Test, TestKind};
use crate::project::Project;
use crate::schedule::{BuildConfig, HarnessKind, Launch, Listed, Program, Selector, Start};
use anyhow::Result;
use regex::Regex;
use std::collections::HashMap;
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// Longer arguments go into a file. It is a little under the limit of Windows, which is the lowest.
const MAX_ARGUMENT_BYTES: usize = 30_000;
/// The minor version of Rust in which `--test-runtool` became stable.
const STABLE_RUNTOOL: u32 = 88;

#[derive(Debug, thiserror::Error)]
#[error("rustdoc was stopped")]
struct Endless;

/// One line of libtest's report.
#[derive(Debug, PartialEq)]
struct Reported<'a> {
    name: &'a str,
    /// `compile`, `compile fail`, `should panic`, or nothing.
    mode: &'a str,
    result: &'a str,
}

/// `None` if that had to be stopped.
pub fn compile(
    project: &Project,
    recorded: &Recorded,
    config: &BuildConfig,
    arguments: &TestArguments,
    folder: &Folder,
    limit: Option<Duration>,
) -> Result<Option<Vec<Listed>>> {
    let mut rustdoc = Rustdoc::new(project, recorded, config.is_guarded, folder, limit);
    rustdoc.template.is_serial = arguments.asks_for_one_thread(&recorded.environment);
    // Edition 2024 needs no asking, and the imports of 2015 do not survive merging.
    let gains = |it: &String| ["--edition=2018", "--edition=2021"].contains(&it.as_str());
    rustdoc.forces_merging =
        config.takes_shortcuts && !rustdoc.is_old && recorded.arguments.iter().any(gains);
    loop {
        match compile_with(&rustdoc) {
            Err(error) if error.is::<Endless>() => return Ok(None),
            // Not every rustdoc can be told to merge.
            Err(error) if std::mem::take(&mut rustdoc.forces_merging) => {
                tracing::info!("gives up merging doctests: {error:#}");
            }
            compiled => return compiled.map(Some),
        }
    }
}

fn compile_with(rustdoc: &Rustdoc) -> Result<Vec<Listed>> {
    let (report, mut kept) = rustdoc.run(&[])?;
    let mut found: Vec<(String, Option<Launch>)> = Vec::new();
    let mut must_panic = Vec::new();
    for line in reported(&report) {
        let output = output_of(&report, line.name);
        let executable = output.lines().find_map(|line| line.strip_prefix(KEPT));
        let launch = match (line.result, executable) {
            ("ignored", _) => None,
            (_, Some(executable)) => {
                kept.retain(|other| other != executable);
                Some(rustdoc.alone(executable, false))
            }
            ("FAILED", None) => Some(Launch::Compiled(Some(output.to_owned()))),
            _ if line.mode.starts_with("compile") => Some(Launch::Compiled(None)),
            _ => {
                must_panic.push(line.name);
                continue;
            }
        };
        found.push((line.name.to_owned(), launch));
    }
    let mut unnamed = Vec::new();
    for executable in kept {
        if rustdoc.is_merged(&executable)? {
            found.extend(rustdoc.split_merged(&executable)?);
        } else {
            unnamed.push(executable);
        }
    }
    for (name, executable) in rustdoc.name_must_panic(&must_panic, unnamed)? {
        found.push((name, Some(rustdoc.alone(&executable, true))));
    }
    let mut listed = with_stable_names(found, &rustdoc.template);
    listed.retain(|it| rustdoc.filter.admits(&it.test.name));
    Ok(listed)
}

struct Rustdoc<'a> {
    program: &'a str,
    recorded: &'a Recorded,
    arguments: Vec<String>,
    /// The `--test-args` of the user's `rustdocflags`.
    filter: TestArguments,
    folder: &'a Folder,
    limit: Option<Duration>,
    template: Program,
    forces_merging: bool,
    /// It takes a program to run doctests with only as an unstable option.
    is_old: bool,
}

impl<'a> Rustdoc<'a> {
    fn new(
        project: &'a Project,
        recorded: &'a Recorded,
        is_guarded: bool,
        folder: &'a Folder,
        limit: Option<Duration>,
    ) -> Rustdoc<'a> {
        let mut arguments = recorded.arguments.clone();
        let value = |flag: &str| take_values(&mut recorded.arguments.clone(), flag).pop();
        for flag in [
            "--test-runtool",
            "--test-runtool-arg",
            "--error-format",
            "--json",
            "--cap-lints",
        ] {
            take_values(&mut arguments, flag);
        }
        // rustdoc splits these at spaces. Only libtest's usual report can be read, so few are passed on.
        let words = take_values(&mut arguments, "--test-args").join(" ");
        let filter = TestArguments::of(&Vec::from_iter(words.split_whitespace().map(String::from)));
        arguments.extend(filter.others.iter().map(|it| format!("--test-args={it}")));
        // A second spelling of the path tells a panic in a doctest from one in the library.
        if let Some(source) = arguments
            .iter_mut()
            .find(|argument| argument.ends_with(".rs"))
        {
            *source = camino::Utf8Path::new(".").join(&source).into();
        }
        let is_old = project.rust_version().is_some_and(|it| it < STABLE_RUNTOOL);
        if is_old {
            // `--show-output` keeps it from merging doctests, which it would pick in a way of its own.
            arguments.extend(["-Zunstable-options", "--test-args=--show-output"].map(String::from));
        }
        arguments.extend([
            if is_old {
                "--runtool"
            } else {
                "--test-runtool"
            }
            .into(),
            Shim::KeepDoctest.path(folder).into(),
            "-Cstrip=debuginfo".into(),
            "--cap-lints=allow".into(),
        ]);
        if is_guarded {
            arguments.push(format!("-Ldependency={}", folder.runtime()));
            arguments.extend(rustc_shim::externs(folder));
        }
        let run_in = value("--test-run-directory").map_or(recorded.folder.clone(), Into::into);
        let template = Program {
            path: folder.records(),
            package: recorded
                .environment
                .get("CARGO_PKG_NAME")
                .cloned()
                .unwrap_or_default(),
            target: value("--crate-name").unwrap_or_default(),
            target_kind: "doc".to_owned(),
            harness: HarnessKind::Doctest,
            folder: run_in,
            environment: Arc::new(recorded.environment.clone()),
            is_serial: false,
        };
        Rustdoc {
            program: &project.cargo_config.compiler.rustdoc,
            recorded,
            arguments,
            filter,
            is_old,
            folder,
            limit,
            template,
            forces_merging: false,
        }
    }

    /// Gives rustdoc's report and the executables that were kept, in the order of their keeping.
    fn run(&self, test_arguments: &[&str]) -> Result<(String, Vec<String>)> {
        let mut command = Command::new(self.program);
        command
            .current_dir(&self.recorded.folder)
            .envs(&self.recorded.environment);
        if self.arguments.iter().map(String::len).sum::<usize>() > MAX_ARGUMENT_BYTES {
            let file = self.folder.records().join("rustdoc-arguments");
            fs_err::write(&file, self.arguments.join("\n"))?;
            command.arg(format!("@{file}"));
        } else {
            command.args(&self.arguments);
        }
        command.env_remove("RUST_TEST_NOCAPTURE");
        if self.forces_merging || self.is_old {
            command.env("RUSTC_BOOTSTRAP", "1");
        }
        if self.forces_merging {
            // The option is unstable. It falls back to one executable each if the doctests do not compile together.
            command.args(["-Zunstable-options", "--merge-doctests=auto"]);
        }
        command.args(
            test_arguments
                .iter()
                .flat_map(|argument| ["--test-args", argument]),
        );
        let finished = run_tool(&mut command, self.folder, self.limit, |_| false)?;
        let kept = shim::take_record(self.folder, DOCTESTS_RECORD)?;
        anyhow::ensure!(finished.status.is_some(), Endless);
        if kept.is_empty() && !finished.stdout.contains("test result:") {
            return Err(Stop::Baseline(format!(
                "rustdoc could not compile the doctests:\n{}",
                finished.stderr
            ))
            .into());
        }
        Ok((finished.stdout, kept))
    }

    fn program(&self, executable: &str) -> Arc<Program> {
        Arc::new(Program {
            path: self.folder.records().join(executable),
            ..self.template.clone()
        })
    }

    fn alone(&self, executable: &str, must_fail: bool) -> Launch {
        Launch::Run(Start {
            program: self.program(executable),
            selector: Selector::Whole,
            must_fail,
            group: None,
        })
    }

    fn is_merged(&self, executable: &str) -> Result<bool> {
        let bytes = fs_err::read(self.folder.records().join(executable))?;
        Ok(regex::bytes::Regex::new(DOCTEST_NUMBER)?.is_match(&bytes))
    }

    /// Lets a merged executable start a shim for each doctest, which writes down its number.
    fn split_merged(&self, executable: &str) -> Result<Vec<(String, Option<Launch>)>> {
        let program = self.program(executable);
        let mut command = command_for(&program, &[]);
        command
            .env(
                "RUSTDOC_DOCTEST_BIN_PATH",
                Shim::NumberDoctest.path(self.folder),
            )
            .env("RUST_TEST_THREADS", "1");
        let report = run_tool(&mut command, self.folder, self.limit, |_| false)?.stdout;
        let mut numbers = shim::take_record(self.folder, DOCTESTS_RECORD)?.into_iter();
        let mut found = Vec::new();
        for line in reported(&report) {
            let launch = match line {
                Reported {
                    result: "ignored", ..
                } => None,
                Reported {
                    mode: "compile", ..
                } => Some(Launch::Compiled(None)),
                Reported { mode, .. } => {
                    let selector = Selector::Number(numbers.next().ok_or_else(unknown_rustdoc)?);
                    Some(Launch::Run(Start {
                        program: program.clone(),
                        selector,
                        must_fail: mode == "should panic",
                        group: None,
                    }))
                }
            };
            found.push((line.name.to_owned(), launch));
        }
        if found.is_empty() || numbers.next().is_some() {
            return Err(unknown_rustdoc());
        }
        Ok(found)
    }

    /// rustdoc shows no output of a `should_panic` doctest that fails as it should. Where there
    /// are several, they are compiled again one at a time, so that order tells them apart.
    fn name_must_panic(
        &self,
        names: &[&str],
        executables: Vec<String>,
    ) -> Result<Vec<(String, String)>> {
        if names.len() != executables.len() {
            return Err(unknown_rustdoc());
        }
        if names.len() <= 1 {
            return Ok(names
                .iter()
                .map(|name| (*name).to_owned())
                .zip(executables)
                .collect());
        }
        // rustdoc splits arguments at spaces, and a name ends in `(line N)`.
        let filters = names.iter().filter_map(|name| name.rsplit(' ').next());
        let (report, mut kept) =
            self.run(&filters.chain(["--test-threads=1"]).collect::<Vec<_>>())?;
        kept.retain(|executable| {
            !output_has_kept(&report, executable) && !self.is_merged(executable).unwrap_or(false)
        });
        let ordered: Vec<String> = reported(&report)
            .filter(|line| names.contains(&line.name))
            .map(|line| line.name.to_owned())
            .collect();
        if ordered.len() != names.len() || kept.len() != names.len() {
            return Err(unknown_rustdoc());
        }
        Ok(ordered.into_iter().zip(kept).collect())
    }
}

/// Removes each `flag value` and `flag=value`, and gives the values.
fn take_values(arguments: &mut Vec<String>, flag: &str) -> Vec<String> {
    let (mut words, mut values) = (std::mem::take(arguments).into_iter(), Vec::new());
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((name, value)) if name == flag => values.push(value.to_owned()),
            None if word == flag => values.extend(words.next()),
            _ => arguments.push(word),
        }
    }
    values
}

fn unknown_rustdoc() -> anyhow::Error {
    anyhow::anyhow!(
        "this version of rustdoc runs doctests in a way that Touchstone does not know\nhelp: pass --no-doctests"
    )
}

fn output_has_kept(report: &str, executable: &str) -> bool {
    report.contains(&format!("{KEPT}{executable}\n"))
}

fn reported(report: &str) -> impl Iterator<Item = Reported<'_>> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^test (.+\(line \d+\))(?: - ([a-z ]+))? \.\.\. (ok|FAILED|ignored)")
            .expect("a valid pattern")
    });
    LINE.captures_iter(report).map(|line| {
        let part = |index| line.get(index).map_or("", |part| part.as_str());
        Reported {
            name: part(1),
            mode: part(2),
            result: part(3),
        }
    })
}

/// What libtest shows under a failed test's name.
fn output_of<'a>(report: &'a str, name: &str) -> &'a str {
    let Some((_, rest)) = report.split_once(&format!("---- {name} stdout ----\n")) else {
        return "";
    };
    let end = ["\n---- ", "\nfailures:\n"]
        .iter()
        .filter_map(|next| rest.find(next))
        .min();
    &rest[..end.unwrap_or(rest.len())]
}

fn with_stable_names(mut found: Vec<(String, Option<Launch>)>, template: &Program) -> Vec<Listed> {
    let split = |name: &str| {
        let (item, line) = name.rsplit_once("(line ").unwrap_or((name, ""));
        (
            item.trim_start_matches("./").trim_end().to_owned(),
            line.trim_end_matches(')').parse::<u32>().ok(),
        )
    };
    found.sort_by_cached_key(|(name, _)| split(name));
    let mut counts: HashMap<String, u32> = HashMap::new();
    let doctest = |(name, launch): (String, Option<Launch>)| {
        let item = split(&name).0;
        let count = counts
            .entry(item.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let item = item.trim_end_matches(" -");
        let test = Test {
            name: name.trim_start_matches("./").to_owned(),
            stable_name: match *count {
                1 => item.to_owned(),
                _ => format!("{item}#{count}"),
            },
            package: template.package.clone(),
            binary: template.target.clone(),
            target_kind: template.target_kind.clone(),
            kind: TestKind::Doctest,
            ..Test::default()
        };
        Listed {
            test,
            is_ignored: launch.is_none(),
            launch,
        }
    };
    found.into_iter().map(doctest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPORT: &str = "
running 3 tests
test ./src/lib.rs - Tank::drain (line 13) ... ok
test ./src/lib.rs - Tank<T, U>::fill (line 6) ... FAILED
test ./src/lib.rs - (line 1) - compile fail ... ok

failures:

---- ./src/lib.rs - Tank<T, U>::fill (line 6) stdout ----
stderr:
touchstone kept one

failures:
    ./src/lib.rs - Tank<T, U>::fill (line 6)
";

    #[test]
    fn a_report_gives_names_modes_and_output() {
        let lines: Vec<_> = reported(REPORT).collect();
        assert_eq!(lines.len(), 3);
        assert_eq!(
            lines[2],
            Reported {
                name: "./src/lib.rs - (line 1)",
                mode: "compile fail",
                result: "ok"
            }
        );
        assert_eq!(
            output_of(REPORT, lines[1].name),
            "stderr:\ntouchstone kept one\n"
        );
        assert_eq!(output_of(REPORT, lines[0].name), "");
    }
}
