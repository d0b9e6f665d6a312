//! Runs cells side by side so that none disturbs another.

mod failure;
mod limits;
mod panics;
mod servers;
mod shared_memory;
mod worker;

pub use failure::Reader;
pub use limits::{Limits, MIN_STEPS, Patience, Usual};
pub use worker::{End, Ran, Request, SEEDS, Worker};

use super::Job;
use super::build::Flavour;
use super::folder::{self, Folder};
use super::platform;
use super::process::run_tool;
use super::test_arguments::TestArguments;
use super::tree::{Tree, Watch};
use crate::runtime::layout::OBSERVE;
use anyhow::{Context, Result, ensure};
use std::process::Command;
use std::sync::atomic::{
    AtomicBool, AtomicUsize,
    Ordering::{Relaxed, SeqCst},
};
use std::sync::{LockResult, Mutex, PoisonError, RwLock};
use std::time::Duration;

/// A test that has failed this often beside itself, and then alone too, does not collide with itself.
const TWIN_DOUBTS: usize = 2;
const RESET_LIMIT: Duration = Duration::from_secs(600);

/// What is known about how a test treats the world around it.
#[derive(Debug, Default)]
pub struct Habits {
    /// It writes in the project's folder, or has failed beside other tests: nothing else runs with it.
    pub alone: AtomicBool,
    /// It takes a fixed port or writes outside the lab: no other such test runs with it.
    pub outward: AtomicBool,
    /// The config's serial groups that it is in.
    pub groups: Vec<usize>,
    pub needs_reset: bool,
    /// Another cell ran at some moment of its last run.
    pub had_company: AtomicBool,
    /// Tests of its suite share something that cannot be seen, so no failure in company is trusted.
    pub may_share: AtomicBool,
    /// Its own cells, which may collide on something that no other test uses.
    pub twins: Overlap,
    pub twin_doubts: AtomicUsize,
}

/// Tells whether one run overlaps another.
#[derive(Debug, Default)]
pub struct Overlap {
    begun: AtomicUsize,
    ended: AtomicUsize,
}

pub struct Pool<'a> {
    workers: Vec<Mutex<Worker>>,
    /// A cell that runs alone holds this for writing, any other for reading.
    watch: RwLock<Watch<'a>>,
    outward_turn: Mutex<()>,
    group_turns: Vec<Mutex<()>>,
    job: &'a Job<'a>,
    tree: &'a Tree,
    folder: Folder,
    /// Whether cells tell of the ports that they take and the outside files that they write.
    sees_outward: bool,
    arguments: TestArguments,
    all_cells: Overlap,
}

/// A panic ends the run as a bug, so a poisoned lock needs no care of its own.
pub fn unpoisoned<T>(lock: LockResult<T>) -> T {
    lock.unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Pool<'a> {
    pub fn new(
        job: &'a Job<'a>,
        folder: &Folder,
        tree: &'a Tree,
        slots: u32,
        flavour: Flavour,
    ) -> Result<Pool<'a>> {
        let tests = &job.options.tests;
        folder::make_empty(&folder.boards())?;
        let arguments = TestArguments::of(&tests.args);
        let runner = &job.project.cargo_config.runner;
        let worker = |number| {
            Worker::new(
                number,
                folder,
                slots,
                &arguments,
                &job.options.seeds,
                flavour == Flavour::Guarded,
            )
            .map(|worker| Mutex::new(worker.through(runner)))
        };
        Ok(Pool {
            workers: (0..job.options.jobs).map(worker).collect::<Result<_>>()?,
            watch: RwLock::new(Watch::new(tree, folder)?),
            outward_turn: Mutex::default(),
            group_turns: tests.serial.iter().map(|_| Mutex::default()).collect(),
            job,
            tree,
            folder: folder.clone(),
            sees_outward: flavour == Flavour::Guarded && platform::sees_outward(),
            arguments,
            all_cells: Overlap::default(),
        })
    }

    /// Works through `items` in order with every worker, and stops at the first error.
    pub fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&mut Worker, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let next = AtomicUsize::new(0);
        let take_turns = |worker: &Mutex<Worker>| {
            let mut worker = unpoisoned(worker.lock());
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Relaxed);
                let Some(item) = items.get(index) else {
                    return Ok(done);
                };
                done.push((
                    index,
                    work(&mut worker, item).inspect_err(|_| next.store(items.len(), Relaxed))?,
                ));
            }
        };
        let by_worker: Result<Vec<Vec<(usize, R)>>> = std::thread::scope(|scope| {
            let threads: Vec<_> = self
                .workers
                .iter()
                .map(|worker| scope.spawn(|| take_turns(worker)))
                .collect();
            threads
                .into_iter()
                .map(|thread| {
                    thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        let mut done: Vec<(usize, R)> = by_worker?.into_iter().flatten().collect();
        done.sort_by_key(|&(index, _)| index);
        Ok(done.into_iter().map(|(_, result)| result).collect())
    }

    pub fn with_a_worker<R>(&self, work: impl FnOnce(&mut Worker) -> R) -> R {
        let mut worker = unpoisoned(self.workers[0].lock());
        work(&mut worker)
    }

    /// A cell that may have seen another's writes, or taken another's port, is run again alone.
    pub fn run(&self, worker: &mut Worker, request: &Request, habits: &Habits) -> Result<Ran> {
        let threads = request.program.setting.environment.get("RUST_TEST_THREADS");
        if habits.alone.load(Relaxed) || self.arguments.asks_for_one_thread(threads) {
            return self.run_alone(worker, request, habits);
        }
        let was_outward = habits.outward.load(Relaxed);
        let (ran, had_twin, saw_writes) = {
            let _turns: Vec<_> = habits
                .groups
                .iter()
                .map(|&group| unpoisoned(self.group_turns[group].lock()))
                .collect();
            let _turn = was_outward.then(|| unpoisoned(self.outward_turn.lock()));
            let watch = unpoisoned(self.watch.read());
            let (ran, had_twin) = habits
                .twins
                .during(|| self.run_now(worker, request, habits));
            (ran?, had_twin, watch.saw_a_change())
        };
        if saw_writes || ran.ran_out_of_disk() {
            return self.run_alone(worker, request, habits);
        }
        let may_have_collided = || {
            // With no fault on, a second try would hide that a test is flaky.
            if request.mode & OBSERVE != 0 {
                return !was_outward && ran.header.outward != 0 && habits.had_company.load(Relaxed);
            }
            ran.header.outward != 0
                || !self.sees_outward
                || habits.may_share.load(Relaxed)
                || had_twin && habits.twin_doubts.fetch_add(1, Relaxed) < TWIN_DOUBTS
        };
        let has_failed = matches!(ran.end, End::Exited(status) if !status.success());
        if !has_failed || self.workers.len() == 1 || !may_have_collided() {
            return Ok(ran);
        }
        let alone = self.run_alone(worker, request, habits)?;
        if alone.exited_well() && alone.header.outward == 0 {
            habits.alone.store(true, Relaxed);
        }
        Ok(alone)
    }

    pub fn run_alone(
        &self,
        worker: &mut Worker,
        request: &Request,
        habits: &Habits,
    ) -> Result<Ran> {
        let mut watch = unpoisoned(self.watch.write());
        if watch.saw_a_change() {
            watch.put_back()?;
        }
        let ran = self.run_now(worker, request, habits)?;
        if watch.saw_a_change() {
            habits.alone.store(true, Relaxed);
            watch.put_back()?;
        }
        // What the cell itself wrote is gone by now, so a fault that fills the disk is still caught.
        if ran.ran_out_of_disk() {
            self.folder.check_room()?;
        }
        Ok(ran)
    }

    fn run_now(&self, worker: &mut Worker, request: &Request, habits: &Habits) -> Result<Ran> {
        if habits.needs_reset {
            self.reset(worker)?;
        }
        let (ran, had_company) = self.all_cells.during(|| worker.run(request));
        let ran = ran?;
        habits.had_company.store(had_company, Relaxed);
        habits.outward.fetch_or(ran.header.outward != 0, Relaxed);
        Ok(ran)
    }

    /// Runs the user's `reset` command as this worker.
    fn reset(&self, worker: &Worker) -> Result<()> {
        let Some((name, arguments)) = self.job.options.tests.reset.split_first() else {
            return Ok(());
        };
        let root = self.tree.root();
        let is_path = name.contains(['/', '\\']);
        let mut command = Command::new(if is_path {
            root.join(name)
        } else {
            name.into()
        });
        command.args(arguments).current_dir(root);
        command.env(worker::WORKER_VARIABLE, worker.number.to_string());
        let finished = run_tool(&mut command, &self.folder, Some(RESET_LIMIT), |_| false)
            .context("the `reset` command did not run")?;
        let how = if finished.status.is_some() {
            "failed"
        } else {
            "does not end"
        };
        ensure!(
            finished.succeeded(),
            "the `reset` command `{name}` {how}:\n{}{}",
            finished.stdout,
            finished.stderr
        );
        Ok(())
    }
}

impl Overlap {
    fn during<R>(&self, run: impl FnOnce() -> R) -> (R, bool) {
        let ended_before = self.ended.load(SeqCst);
        self.begun.fetch_add(1, SeqCst);
        let result = run();
        let overlapped = self.begun.load(SeqCst) > ended_before + 1;
        self.ended.fetch_add(1, SeqCst);
        (result, overlapped)
    }
}

impl Ran {
    fn ran_out_of_disk(&self) -> bool {
        let signs = ["No space left on device", "StorageFull"];
        !self.exited_well() && signs.iter().any(|sign| self.output.contains(sign))
    }

    /// A thread's stack is memory too.
    pub fn ran_out_of_memory(&self) -> bool {
        let signs = [
            "memory allocation of ",
            "out of memory",
            "Cannot allocate memory",
            "Resource temporarily unavailable",
        ];
        !self.exited_well() && signs.iter().any(|sign| self.output.contains(sign))
    }

    pub fn exited_well(&self) -> bool {
        matches!(self.end, End::Exited(status) if status.success())
    }
}
