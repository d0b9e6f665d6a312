//! Runs cells side by side so that none disturbs another.

mod board;
mod failure;
mod limits;
mod panics;
mod worker;

pub use failure::Reader;
pub use limits::{Limits, Patience, Usual};
pub use worker::{End, Ran, Request, SEEDS, Worker};

use super::Job;
use super::build::Flavour;
use super::folder::{self, Folder};
use super::tree::{Tree, Watch};
use anyhow::Result;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{LockResult, Mutex, PoisonError, RwLock};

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
}

pub struct Pool<'a> {
    workers: Vec<Mutex<Worker>>,
    /// A cell that runs alone holds this for writing, any other for reading.
    watch: RwLock<Watch<'a>>,
    outward_turn: Mutex<()>,
    group_turns: Vec<Mutex<()>>,
    reset: &'a [String],
}

/// A panic ends the run as a bug, so a poisoned lock needs no care of its own.
pub fn unpoisoned<T>(lock: LockResult<T>) -> T {
    lock.unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Pool<'a> {
    pub fn new(
        job: &'a Job,
        folder: &Folder,
        tree: &'a Tree,
        slots: u32,
        flavour: Flavour,
    ) -> Result<Pool<'a>> {
        let tests = &job.options.tests;
        folder::make_empty(&folder.boards())?;
        let arguments = super::listing::without_filters(&tests.args);
        let worker = |number| {
            Worker::new(
                number,
                folder,
                slots,
                &arguments,
                &job.options.seeds,
                flavour == Flavour::Guarded,
            )
            .map(Mutex::new)
        };
        Ok(Pool {
            workers: (0..job.options.jobs).map(worker).collect::<Result<_>>()?,
            watch: RwLock::new(Watch::new(tree, folder)?),
            outward_turn: Mutex::default(),
            group_turns: tests.serial.iter().map(|_| Mutex::default()).collect(),
            reset: &tests.reset,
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
        if habits.alone.load(Relaxed) {
            return self.run_alone(worker, request, habits);
        }
        let was_outward = habits.outward.load(Relaxed);
        let undisturbed = {
            let _turns: Vec<_> = habits
                .groups
                .iter()
                .map(|&group| unpoisoned(self.group_turns[group].lock()))
                .collect();
            let _turn = was_outward.then(|| unpoisoned(self.outward_turn.lock()));
            let watch = unpoisoned(self.watch.read());
            let ran = self.run_now(worker, request, habits)?;
            let collided = !was_outward && ran.header.outward != 0 && !ran.exited_well();
            (!collided && !watch.saw_a_change()).then_some(ran)
        };
        undisturbed.map_or_else(|| self.run_alone(worker, request, habits), Ok)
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
        Ok(ran)
    }

    fn run_now(&self, worker: &mut Worker, request: &Request, habits: &Habits) -> Result<Ran> {
        if habits.needs_reset {
            worker.reset(self.reset, request.program)?;
        }
        let ran = worker.run(request)?;
        habits.outward.fetch_or(ran.header.outward != 0, Relaxed);
        Ok(ran)
    }
}

impl Ran {
    pub fn exited_well(&self) -> bool {
        matches!(self.end, End::Exited(status) if status.success())
    }
}
