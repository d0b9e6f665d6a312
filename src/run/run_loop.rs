//! The one loop: it carries out tasks, feeds their results back, and passes events on.
//!
//! Every thread runs it. One that has finished a cell steps the scheduler itself and takes the
//! next task, since waking another thread for that would cost a tenth of a short cell.

use crate::evidence::{Cache, Store};
use crate::exec::{BuildDirs, Executor, Lab, check_interrupt};
use crate::model::{Fault, Known, Stop};
use crate::schedule::{Event, Scheduler, Step, SuiteRecord, Task, unpoisoned};
use anyhow::Result;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Instant;

pub struct RunLoop<'a, 'd, 's, T> {
    /// By worker. Most are never needed.
    pub executors: Vec<Mutex<Option<Executor<'a>>>>,
    pub new_executor: &'a (dyn Fn(usize) -> Result<Executor<'a>> + Sync),
    pub lab: &'a Lab,
    pub dirs: &'a BuildDirs<'d>,
    pub faults: &'a [&'a Fault],
    pub deadline: Option<Instant>,
    pub on_event: &'a (dyn Fn(&Event) + Sync),
    pub state: Mutex<State<'a, 's, T>>,
    /// Tells idle threads that a task may be ready, or that the run is over.
    pub news: Condvar,
}

pub struct State<'a, 's, T> {
    pub scheduler: Scheduler<'a, T>,
    pub store: &'a mut Store<'s>,
    pub result: Option<Result<T>>,
}

impl<T: Send> RunLoop<'_, '_, '_, T> {
    /// After the first error no task is begun, and those under way are waited for.
    pub fn run(self) -> Result<T> {
        let panicked = || Err(Stop::Bug("Touchstone panicked".into()).into());
        let work = || {
            let worked = catch_unwind(AssertUnwindSafe(|| self.work()));
            if let Err(error) = worked.unwrap_or_else(|_| panicked()) {
                unpoisoned(&self.state).result.get_or_insert(Err(error));
            }
            self.news.notify_all();
        };
        std::thread::scope(|scope| {
            for _ in &self.executors {
                scope.spawn(work);
            }
        });
        let result = unpoisoned(&self.state).result.take();
        result.expect("a thread stops only once there is a result")
    }

    fn work(&self) -> Result<()> {
        let mut state = unpoisoned(&self.state);
        while state.result.is_none() {
            check_interrupt()?;
            if self.deadline.is_some_and(|it| Instant::now() > it) {
                state.scheduler.pass_deadline();
            }
            let step = state.scheduler.step();
            for event in state.scheduler.take_events() {
                (self.on_event)(&event);
                if let Event::Judged(fault, judgement) = event {
                    state.store.record(self.faults[fault], judgement)?;
                }
            }
            match step {
                Step::Start(ticket, worker, task) => {
                    if state.scheduler.has_more() {
                        self.news.notify_one();
                    }
                    drop(state);
                    self.carry_out(task, worker, &|is_asleep| {
                        unpoisoned(&self.state)
                            .scheduler
                            .set_asleep(ticket, is_asleep);
                        self.news.notify_one();
                    })?;
                    state = unpoisoned(&self.state);
                    state.store.record_inputs(self.lab.take_inputs())?;
                    state.scheduler.finish(ticket);
                }
                Step::Wait => {
                    state = self
                        .news
                        .wait(state)
                        .unwrap_or_else(PoisonError::into_inner)
                }
                Step::Done(result) => state.result = Some(result),
            }
        }
        Ok(())
    }

    /// A result cannot be sent if the run has failed meanwhile, and is then of no use.
    fn carry_out(&self, task: Task, worker: usize, on_sleep: &dyn Fn(bool)) -> Result<()> {
        let (dirs, mut executor) = (self.dirs, unpoisoned(&self.executors[worker]));
        let executor = match &mut *executor {
            Some(executor) => executor,
            none => none.insert((self.new_executor)(worker)?),
        };
        match task {
            Task::Build(request, reply) => {
                let on_unit = |name: &str| (self.on_event)(&Event::Compiled(name.into()));
                _ = reply.send(dirs.build(&request, &on_unit)?)
            }
            Task::Doctests(request, reply) => {
                _ = reply.send(dirs.get(request.dir).doctests(&request)?)
            }
            Task::List(dir, program, reply) => {
                _ = reply.send(executor.list(&dirs.get(dir), &program)?)
            }
            Task::Cell(cell, reply) => {
                _ = reply.send(executor.run(&dirs.get(cell.dir), &cell, on_sleep)?)
            }
            Task::OpenSpares(wanted, reply) => _ = reply.send(dirs.open_spares(wanted)?),
            Task::WatchMacros(slots, faults, reply) => {
                _ = reply.send(self.lab.watch_macros(slots, &faults)?)
            }
            Task::TakeCompilations { is_last, reply } => {
                _ = reply.send(self.lab.take_compilations(is_last)?)
            }
            Task::RecordSuite(record, reply) => _ = reply.send(self.record_suite(*record)?),
        }
        Ok(())
    }

    fn record_suite(&self, record: SuiteRecord) -> Result<Vec<Known>> {
        self.lab.note_declared_inputs();
        let store = &mut unpoisoned(&self.state).store;
        store.record_suite(record.suite)?;
        store.save(Cache::Withdrawals, &record.withdrawals)?;
        if let Some(baseline) = &record.baseline {
            store.save(Cache::Baseline, baseline)?;
        }
        Ok(self.faults.iter().map(|fault| store.known(fault)).collect())
    }
}
