//! Runs one cell through its harness, and says what it saw.

use super::build_dir::BuildDir;
use super::environment::WORKER_VARIABLE;
use super::failure::FailureReader;
use super::harness::{self, Invocation, Names};
use super::lab::Lab;
use super::process::run_tool;
use super::test_arguments::TestArguments;
use super::worker::{Order, Ran, Termination, Worker};
use crate::model::{Check, RunOptions, Stop, Test, TestKind};
use crate::runtime::layout::{NONE, NOTED};
use crate::schedule::{
    CellRequest, End, HarnessKind, Launch, Limits, Listed, Needs, Observation, Program, Selector,
    Setup, Start,
};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

const RESET_LIMIT: Duration = Duration::from_secs(600);
const FULL_DISK: [&str; 2] = ["No space left on device", "StorageFull"];
/// A thread's stack is memory too.
const FULL_MEMORY: [&str; 4] = [
    "memory allocation of ",
    "out of memory",
    "Cannot allocate memory",
    "Resource temporarily unavailable",
];

pub struct Executor<'a> {
    worker: Worker,
    checks: &'a [Check],
    arguments: TestArguments,
}

impl<'a> Executor<'a> {
    pub fn new(
        number: usize,
        lab: &Lab,
        slots: u32,
        checks: &'a [Check],
        options: &RunOptions,
    ) -> Result<Executor<'a>> {
        Ok(Executor {
            worker: Worker::new(number, lab, slots)?,
            checks,
            arguments: TestArguments::of(&options.tests.args),
        })
    }

    /// `on_sleep` hears when the cell stops wanting a processor, and when it wants one again.
    pub fn run(
        &mut self,
        dir: &BuildDir,
        cell: &CellRequest,
        on_sleep: &dyn Fn(bool),
    ) -> Result<Observation> {
        let (program, alone) = (&cell.start.program, cell.setup.alone);
        dir.has_changed(alone)?;
        if cell.resets {
            self.reset(dir)?;
        }
        let macro_fault = dir.built()?.config.macro_fault.as_ref();
        let mut invocation = harness::of(program.harness).invocation(cell, &self.arguments);
        if let Some(started) = dir.start_of(program, &cell.test.name) {
            invocation.variables = started.variables;
            (invocation.arguments).extend(started.is_ignored.then(|| "--ignored".into()));
        }
        let order = Order {
            program,
            invocation,
            setup: Setup {
                active: macro_fault.map_or(cell.setup.active, |it| it.slot),
                ..cell.setup
            },
            needs: cell.needs,
            patch: cell.patch.clone(),
        };
        if let Some(input) = &cell.input {
            self.worker.leave_input(input)?;
        }
        let ran = self.worker.run(dir, &order, on_sleep)?;
        let (built, end) = (dir.built()?, end_of(cell, &ran));
        let reader = FailureReader {
            project: dir.project,
            checks: self.checks,
            tree: &dir.tree,
            sources: &built.sources,
            probes: &built.probes,
            test_crates: &dir.test_crates,
        };
        let says =
            |signs: &[&str]| end != End::Success && signs.iter().any(|it| ran.output.contains(it));
        let header = ran.header;
        let seen = Observation {
            failure: reader.failure(cell, &ran),
            end,
            took: ran.took,
            spent: ran.spent,
            steps: header.steps,
            stretch: (header.longest_stretch)
                .max(header.steps.saturating_sub(header.stretch_start)),
            looks: header.looks,
            hashes: header.seeds_given != 0,
            went_outward: ran.went_outward,
            is_contained: ran.is_contained,
            ignores_examples: ran.ignores_examples,
            uses_one_program: ran.uses_one_program,
            only_took_a_port: ran.only_took_a_port,
            has_kept_builds: dir.has_kept_builds(),
            copy_changed: dir.has_changed(alone)?,
            ran_out_of_disk: says(&FULL_DISK),
            ran_out_of_memory: says(&FULL_MEMORY),
            had_company: false,
            read_sources: ran.read_sources,
            operands: self.worker.operands(&ran.marks),
            marks: Vec::from_iter(ran.marks.iter().map(|&(slot, bits)| (slot, bits & !NOTED))),
            output: ran.output,
        };
        // What the cell itself wrote is gone by now, so a fault that fills the disk is still caught.
        if alone && seen.ran_out_of_disk {
            dir.folder.check_room()?;
        }
        Ok(seen)
    }

    pub fn list(&mut self, dir: &BuildDir, program: &Arc<Program>) -> Result<Vec<Listed>> {
        dir.has_changed(false)?;
        let test = |name: &str| Test {
            name: name.to_owned(),
            stable_name: name.to_owned(),
            package: program.package.clone(),
            binary: program.target.clone(),
            target_kind: program.target_kind.clone(),
            kind: match program.target_kind.as_str() {
                "test" => TestKind::Integration,
                _ => TestKind::Unit,
            },
            ..Test::default()
        };
        let listed = |name: &str, selector, is_ignored| Listed {
            test: test(name),
            is_ignored,
            launch: Some(Launch::Run(Start {
                program: program.clone(),
                selector,
                must_fail: false,
                group: dir.start_of(program, name).and_then(|it| it.group),
            })),
        };
        let Executor {
            worker,
            arguments: user,
            ..
        } = self;
        let mut list = |arguments: &[&str]| names(worker, dir, program, arguments);
        if !harness::of(program.harness).can_list(&mut list)? {
            return Ok(vec![listed(&program.target, Selector::Whole, false)]);
        }
        let cannot_list = |output| {
            Stop::Baseline(format!(
                "`{}` cannot list its tests:\n{output}",
                program.target
            ))
        };
        let chosen = user.for_listing();
        let names =
            list(&Vec::from_iter(chosen.iter().map(String::as_str)))?.map_err(cannot_list)?;
        let mut ignored = match user.only_ignored || user.also_ignored || names.is_empty() {
            true => BTreeSet::new(),
            false if dir.options.tests.nextest.is_some() => BTreeSet::new(),
            false => list(&["--ignored"])?.unwrap_or_default(),
        };
        // A harness that does not know the flag lists every test.
        if program.harness == HarnessKind::Custom && ignored.is_superset(&names) {
            ignored.clear();
        }
        let is_left_out = |name: &&String| dir.start_of(program, name).is_none();
        ignored.extend(names.iter().filter(is_left_out).cloned());
        let skipped = &dir.options.tests.skip;
        let is_taken = |name: &&String| !skipped.iter().any(|it| test(name).matches(it));
        let taken = Selector::Name(
            names
                .difference(&ignored)
                .filter(is_taken)
                .cloned()
                .collect(),
        );
        let entry = |name: &String| listed(name, taken.clone(), ignored.contains(name));
        Ok(names.iter().map(entry).collect())
    }

    /// Runs the user's `reset` command as this worker.
    fn reset(&self, dir: &BuildDir) -> Result<()> {
        let Some((name, arguments)) = dir.options.tests.reset.split_first() else {
            return Ok(());
        };
        let root = dir.tree.root();
        let is_path = name.contains(['/', '\\']);
        let mut command = Command::new(if is_path {
            root.join(name)
        } else {
            name.into()
        });
        command.args(arguments).current_dir(root);
        command.env(WORKER_VARIABLE, self.worker.number.to_string());
        let finished = run_tool(&mut command, &dir.folder, Some(RESET_LIMIT), |_| false)
            .context("the `reset` command did not run")?;
        let how = finished.status.map_or("does not end", |_| "failed");
        ensure!(
            finished.succeeded(),
            "the `reset` command `{name}` {how}:\n{}{}",
            finished.stdout,
            finished.stderr
        );
        Ok(())
    }
}

fn end_of(
    cell: &CellRequest,
    Ran {
        termination,
        output,
        ..
    }: &Ran,
) -> End {
    let ran_nothing = || output.contains("running 0 tests") && !output.contains("running 1 test");
    let is_named = matches!(cell.start.selector, Selector::Name(_)) && !cell.needs.shares_a_process;
    match termination {
        Termination::Exited(status) if !status.success() => End::Error,
        Termination::Exited(_) if is_named && ran_nothing() => End::NoSuchTest,
        Termination::Exited(_) => End::Success,
        Termination::OverLimit => End::OverLimit,
        Termination::Deadlocked => End::Deadlocked,
    }
}

fn names(worker: &mut Worker, dir: &BuildDir, program: &Program, more: &[&str]) -> Result<Names> {
    let arguments = ["--list", "--format", "terse"].iter().chain(more);
    let order = Order {
        program,
        invocation: Invocation {
            arguments: arguments.map(|&word| word.to_owned()).collect(),
            ..Invocation::default()
        },
        setup: Setup::new(NONE, Limits::of_baseline(dir.options.timeout)),
        needs: Needs {
            memory: 0,
            ..Needs::default()
        },
        patch: Arc::default(),
    };
    let Ran {
        termination,
        output,
        ..
    } = worker.run(dir, &order, &|_| ())?;
    if !matches!(termination, Termination::Exited(status) if status.success()) {
        tracing::debug!("`{}` gives no list for {more:?}:\n{output}", program.target);
        return Ok(Err(output));
    }
    let name = |line: &str| {
        let name = line
            .strip_suffix(": test")
            .or(line.strip_suffix(": benchmark"));
        name.map(str::to_owned)
    };
    Ok(Ok(output.lines().filter_map(name).collect()))
}
