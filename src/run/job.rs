//! What a command can have the lab do.

use super::run_loop::{RunLoop, State};
use crate::evidence::{Cache, Store, Suggestions};
use crate::exec::{BuildDirs, Executor, Lab, with_interrupts_held};
use crate::instrument::{Instrumentation, Survey};
use crate::model::{Branch, Check, Edit, Fault, Judgement, Known, Outcome, RunOptions};
use crate::project::Project;
use crate::schedule::{
    self, Assignment, CachedBaseline, Capacity, Event, Phase, Port, Replayed, Scheduler,
    SharedBaseline, StaleBaseline, Workbench,
};
use crate::suggest::Request;
use anyhow::Result;
use std::sync::{Condvar, Mutex};
use tracing::info;

const PROTECTED: &str =
    "builds and tests cannot write to your project, and what tests write elsewhere is undone";
const UNPROTECTED: &str =
    "builds and tests are not supervised: they work on a copy, but can write to any of your files";

pub struct Job<'a> {
    pub lab: &'a Lab,
    pub project: &'a Project,
    pub faults: &'a [&'a Fault],
    pub checks: &'a [Check],
    pub branches: &'a [Branch],
    pub options: &'a RunOptions,
    pub on_event: &'a (dyn Fn(&Event) + Sync),
}

impl Job<'_> {
    /// Gives the store the suite, then a judgement for each fault that there is time for.
    pub fn judge(&self, store: &mut Store, shared: Option<&SharedBaseline>) -> Result<()> {
        self.in_the_lab(|survey, dirs| {
            let mut cached = store.load::<CachedBaseline>(Cache::Baseline);
            cached.take_if(|_| shared.is_some());
            if let Some(cached) = &mut cached {
                cached.untouched = store.untouched();
            }
            let mut stale = None;
            loop {
                let work = Assignment {
                    cached: cached.take(),
                    stale: stale.take(),
                    ..self.assignment(survey, dirs, store, shared)?
                };
                let slots = work.plan.slots.count();
                match self.run(dirs, slots, store, |port| schedule::judge(port, work)) {
                    Err(error) if error.is::<StaleBaseline>() => {
                        info!("takes the whole baseline anew, since {error}");
                        stale = error.downcast().ok();
                    }
                    result => return result,
                }
            }
        })
    }

    /// Runs the tests with no fault, and judges nothing.
    pub fn record_baseline(&self) -> Result<SharedBaseline> {
        self.in_the_lab(|survey, dirs| {
            let store = &mut Store::in_memory();
            let work = self.assignment(survey, dirs, store, None)?;
            let slots = work.plan.slots.count();
            self.run(dirs, slots, store, |port| {
                schedule::record_baseline(port, work)
            })
        })
    }

    /// The `store` only tells what rustc rejected in the last run.
    pub fn suggest(&self, request: Request, store: &Store) -> Result<Suggestions> {
        self.in_the_lab(|survey, dirs| {
            let (plan, options) = (self.instrument(survey, store), self.options);
            let slots = plan.slots.count();
            let script = |port| {
                request.answer(Workbench {
                    port,
                    plan,
                    options,
                })
            };
            self.run(dirs, slots, &mut Store::in_memory(), script)
        })
    }

    /// Runs the tests with these `keys` against a plain patch, in a new copy.
    pub fn replay(&self, edits: &[Edit], keys: &[&str]) -> Result<Replayed> {
        self.lab.discard_copy()?;
        self.in_the_lab(|survey, dirs| {
            let mut plan = Instrumentation::new(self.project, survey, &[], self.checks, &[]);
            plan.leave_alone(&plan.probes.on(), "a replay has no guards");
            let script = |port| schedule::replay(port, &plan, self.options, edits, keys);
            self.run(dirs, plan.slots.count(), &mut Store::in_memory(), script)
        })
    }

    fn in_the_lab<T>(&self, work: impl FnOnce(&Survey, &BuildDirs) -> Result<T>) -> Result<T> {
        with_interrupts_held(|| {
            (self.on_event)(&Event::Entered(Phase::Instrument));
            let _janitor = self.lab.open()?;
            let protection = if self.lab.is_supervised() {
                PROTECTED
            } else {
                UNPROTECTED
            };
            info!("{protection}");
            (self.on_event)(&Event::Advice(protection.into()));
            let dirs = BuildDirs::new(self.lab, self.project, self.faults, self.options);
            work(&Survey::new(&self.project.files), &dirs)
        })
    }

    fn assignment<'a>(
        &'a self,
        survey: &'a Survey,
        dirs: &BuildDirs,
        store: &Store,
        shared: Option<&'a SharedBaseline>,
    ) -> Result<Assignment<'a>> {
        let mut plan = self.instrument(survey, store);
        if let Some(shared) = shared {
            shared.constrain(&mut plan)?;
        }
        let unviable = |(index, fault): (usize, &&Fault)| match store.known(fault) {
            Known::Whole(Judgement {
                engine,
                outcome: Outcome::Unviable(error),
            }) => Some((index, (engine, error))),
            _ => None,
        };
        Ok(Assignment {
            plan,
            options: self.options,
            shared,
            cached: None,
            stale: None,
            unviable: self
                .faults
                .iter()
                .enumerate()
                .filter_map(unviable)
                .collect(),
            max_spares: dirs.max_spares(),
        })
    }

    fn instrument<'a>(&'a self, survey: &'a Survey, store: &Store) -> Instrumentation<'a> {
        let &Job {
            project, options, ..
        } = self;
        let may_switch = !options.rebuild_only && project.cargo_config.allows_guards();
        let (runtime, mut plan) = rayon::join(
            || may_switch.then(|| self.lab.build_runtime(project)),
            || Instrumentation::new(project, survey, self.faults, self.checks, self.branches),
        );
        if options.tests.no_assertion_coverage {
            plan.probes.checks.fill(false);
        }
        match runtime {
            Some(Ok(())) => {
                plan.recall(&store.load(Cache::Withdrawals).unwrap_or_default());
            }
            Some(Err(error)) => {
                (self.on_event)(&Event::Notice(format!(
                    "this rustc cannot compile the switch engine's runtime ({error}), so every fault is rebuilt; Rust 1.85 or later is needed for the fast path"
                )));
                plan.leave_alone(&plan.probes.on(), "the runtime does not compile");
            }
            None => plan.leave_alone(
                &plan.probes.on(),
                "the engine or the target rules out guards",
            ),
        }
        plan
    }

    fn run<T: Send, F: Future<Output = Result<T>> + Send>(
        &self,
        dirs: &BuildDirs,
        slots: u32,
        store: &mut Store,
        script: impl FnOnce(Port) -> F,
    ) -> Result<T> {
        let jobs = self.options.jobs;
        let executor = |number| Executor::new(number, self.lab, slots, self.checks, self.options);
        let processors = std::thread::available_parallelism().map_or(jobs, usize::from);
        let capacity = Capacity { processors, jobs };
        let run_loop = RunLoop {
            executors: Vec::from_iter((0..capacity.workers()).map(|_| Mutex::default())),
            new_executor: &executor,
            lab: self.lab,
            dirs,
            faults: self.faults,
            deadline: self.options.deadline,
            on_event: self.on_event,
            state: Mutex::new(State {
                scheduler: Scheduler::new(capacity, script),
                store,
                result: None,
            }),
            news: Condvar::new(),
        };
        run_loop.run()
    }
}
