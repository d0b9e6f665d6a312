//! Stands in for the run loop and the lab: tasks take no time, and finish in a seeded order.

use crate::faults;
use crate::instrument::{Instrumentation, Survey};
use crate::model::config::ConfigFile;
use crate::model::{
    Cause, Check, Failure, Fault, Judgement, Known, Outcome, RunOptions, Suite, Test, TestKind,
    Text, Untouched,
};
use crate::project::Project;
use crate::runtime::layout::{DIFFERS, NONE, OBSERVE, REACHED};
use crate::schedule::queue::Ticket;
use crate::schedule::*;
use anyhow::Result;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

pub const SOURCE: &str = "pub const LIMIT: u8 = 2 + 3; pub type Row = [u8; LIMIT as usize];
pub fn f(a: u8, b: u8) -> u8 { if a < b { a + b } else { a * b - LIMIT } }
#[test] fn t() { assert!(f(1, 2) > 0); assert!(f(2, 2) > 0); assert!(f(3, 2) > 0); assert!(f(0, 2) > 0); }";

pub struct World {
    pub project: Project,
    pub faults: Vec<Fault>,
    pub checks: Vec<Check>,
    pub options: RunOptions,
    /// Those that start with `doc` are doctests.
    pub tests: Vec<String>,
    pub processors: usize,
    pub seed: u64,
    /// By fault.
    pub known: HashMap<usize, Known>,
    /// As the last run stored it.
    pub cached: Option<String>,
    pub stale: Option<StaleBaseline>,
    pub is_past_deadline: bool,
    pub has_broken_switch: bool,
    /// What each build says that it took.
    pub build_time: Duration,
}

/// One cell, as a script sees it.
pub struct Call<'a> {
    pub test: usize,
    pub fault: Option<usize>,
    pub cell: &'a CellRequest,
    /// The tests of the cells that ran at some moment of it.
    pub company: &'a [usize],
    /// At some moment more cells were alive than there are jobs.
    pub is_crowded: bool,
    /// The last build was optimised.
    pub is_optimised: bool,
}

#[derive(Default)]
pub struct Seen {
    pub suite: Suite,
    /// In the order in which they came.
    pub judged: Vec<(usize, Judgement)>,
    pub notices: Vec<String>,
    /// The folder of each build, and its fault.
    pub builds: Vec<(usize, Option<usize>)>,
    pub doctest_builds: usize,
    pub optimised_builds: usize,
    pub cached: Option<String>,
    pub most_alive: usize,
}

struct Running {
    ticket: Ticket,
    task: Task,
    company: Vec<usize>,
    is_crowded: bool,
    is_asleep: bool,
}

impl World {
    /// With the faults whose names hold one of `names`, in the order of the source.
    pub fn new(names: &[&str], tests: usize) -> World {
        let project = faults::sample_project(&[("src/lib.rs", SOURCE)]);
        let config = ConfigFile {
            path: "mutants.toml".into(),
            text: Text::new(""),
            config: Default::default(),
        };
        let mut found = faults::discover(&project, &config, None).unwrap().faults;
        found.retain(|it| it.needs_judging() && names.iter().any(|name| it.name.contains(name)));
        World {
            checks: faults::checks(&project, &config.config),
            project,
            faults: found,
            options: RunOptions {
                jobs: 1,
                ..RunOptions::default()
            },
            tests: (0..tests).map(|number| format!("t{number}")).collect(),
            processors: 2,
            seed: 0,
            known: HashMap::new(),
            cached: None,
            stale: None,
            is_past_deadline: false,
            has_broken_switch: false,
            build_time: Duration::ZERO,
        }
    }

    /// Every cell reaches all code, unless `script` gives marks of its own.
    pub fn run(&mut self, mut script: impl FnMut(&Call) -> Observation) -> Result<Seen> {
        let mut known = std::mem::take(&mut self.known);
        let (survey, faults) = (
            Survey::new(&self.project.files),
            Vec::from_iter(&self.faults),
        );
        let mut plan = Instrumentation::new(&self.project, &survey, &faults, &self.checks, &[]);
        if self.options.rebuild_only {
            plan.leave_alone(&plan.probes.on(), "");
        }
        let work = Assignment {
            plan: plan.clone(),
            options: &self.options,
            shared: None,
            cached: self.cached.as_deref().map(|it| self.untouched(it)),
            stale: self.stale.take(),
            unviable: HashMap::new(),
            max_spares: if self.options.jobs > 1 { 2 } else { 0 },
        };
        let (processors, jobs) = (self.processors, self.options.jobs);
        let mut scheduler = Scheduler::new(Capacity { processors, jobs }, |port| judge(port, work));
        if self.is_past_deadline {
            scheduler.pass_deadline();
        }
        let mut random = fastrand::Rng::with_seed(self.seed);
        let (mut seen, mut running) = (Seen::default(), Vec::<Running>::new());
        let mut is_optimised = false;
        let mut built_in: BTreeMap<usize, Option<usize>> = BTreeMap::new();
        loop {
            let step = scheduler.step();
            for event in scheduler.take_events() {
                match event {
                    Event::Judged(fault, judgement) => seen.judged.push((fault, judgement)),
                    Event::Notice(notice) => seen.notices.push(notice),
                    _ => {}
                }
            }
            match step {
                Step::Done(result) => return result.map(|()| seen),
                Step::Start(ticket, _, task) => {
                    self.start(&mut running, ticket, task);
                    seen.most_alive = seen.most_alive.max(running.len());
                    continue;
                }
                Step::Wait => {}
            }
            // The newest task is the likeliest to end, so that some take very long.
            let index = random.usize(..running.len() + 3).min(running.len() - 1);
            let chosen = &mut running[index];
            if matches!(chosen.task, Task::Cell(..)) && !chosen.is_asleep && random.u8(..4) == 0 {
                chosen.is_asleep = true;
                scheduler.set_asleep(chosen.ticket, true);
                continue;
            }
            let Running {
                ticket,
                task,
                company,
                is_crowded,
                ..
            } = running.remove(index);
            let is_sent = match task {
                Task::Build(request, reply) => {
                    let is_guarded = request.config.is_guarded;
                    let patched =
                        |it: usize| plan.patched(it, is_guarded, &faults[it].edits).texts();
                    let fault =
                        (0..faults.len()).find(|&it| patched(it) == request.sources.texts());
                    built_in.insert(request.dir.0, fault);
                    seen.builds.push((request.dir.0, fault));
                    is_optimised = request.config.optimisation.is_some();
                    seen.optimised_builds += usize::from(is_optimised);
                    let mut build = Build {
                        programs: vec![program("lib")],
                        did_work: true,
                        ..Build::default()
                    };
                    build.facts.took = self.build_time;
                    reply.send(Ok(build)).is_ok()
                }
                Task::Doctests(_, reply) => {
                    seen.doctest_builds += 1;
                    reply.send(Some(self.listed("doc"))).is_ok()
                }
                Task::List(_, _, reply) => reply.send(self.listed("lib")).is_ok(),
                Task::Cell(cell, reply) => {
                    let call = Call {
                        test: self.number_of(&cell),
                        fault: plan
                            .slots
                            .fault_in(cell.setup.active)
                            .or(built_in[&cell.dir.0]),
                        cell: &cell,
                        company: &company,
                        is_optimised,
                        is_crowded,
                    };
                    reply.send(self.observe(&plan, &call, &mut script)).is_ok()
                }
                Task::WatchMacros(.., reply) => reply.send(None).is_ok(),
                Task::TakeCompilations { reply, .. } => reply.send(Vec::new()).is_ok(),
                Task::OpenSpares(wanted, reply) => reply.send(wanted).is_ok(),
                Task::RecordSuite(record, reply) => {
                    seen.suite = record.suite;
                    seen.cached = record
                        .baseline
                        .map(|it| serde_json::to_string(&it).unwrap());
                    let take = |fault| known.remove(&fault).unwrap_or(Known::Cells(Vec::new()));
                    reply.send((0..faults.len()).map(take).collect()).is_ok()
                }
            };
            assert!(is_sent);
            scheduler.finish(ticket);
        }
    }

    /// Checks what must hold whenever a task starts.
    fn start(&self, running: &mut Vec<Running>, ticket: Ticket, task: Task) {
        assert!(running.iter().filter(|it| !it.is_asleep).count() < self.processors);
        let mut company = Vec::new();
        let is_crowded = running.len() >= self.options.jobs;
        for other in running.iter_mut() {
            other.is_crowded |= is_crowded;
            match (&other.task, &task) {
                (Task::Cell(one, _), Task::Cell(new, _)) => {
                    assert!(!one.setup.alone && !new.setup.alone);
                    other.company.push(self.number_of(new));
                    company.push(self.number_of(one));
                }
                (
                    Task::Build(one, _) | Task::Doctests(one, _),
                    Task::Build(new, _) | Task::Doctests(new, _),
                ) => assert_ne!(one.dir, new.dir),
                _ => panic!("two kinds of task run at once"),
            }
        }
        running.push(Running {
            ticket,
            task,
            company,
            is_crowded,
            is_asleep: false,
        });
    }

    fn observe(
        &self,
        plan: &Instrumentation,
        call: &Call,
        script: &mut impl FnMut(&Call) -> Observation,
    ) -> Observation {
        let ([fatal, harmless], setup) = (plan.slots.built_in(), call.cell.setup);
        let mut seen = match setup.active {
            slot if slot == fatal && !self.has_broken_switch => fails(Cause::Crash),
            slot if slot == fatal || slot == harmless => passes(),
            _ => script(call),
        };
        if plan.is_guarded() && seen.marks.is_empty() {
            seen.marks.extend(
                plan.probes
                    .on()
                    .into_iter()
                    .map(|it| (plan.probes.slot(it), REACHED)),
            );
            if setup.mode & OBSERVE != 0 {
                let faults = (0..plan.faults.len()).map(|it| plan.slots.of(it));
                seen.marks
                    .extend(faults.chain([fatal]).map(|it| (it, REACHED | DIFFERS)));
                seen.marks.push((harmless, REACHED));
                seen.marks.sort_unstable();
            }
        }
        assert!(setup.active == NONE || plan.is_guarded());
        seen
    }

    fn number_of(&self, cell: &CellRequest) -> usize {
        self.tests
            .iter()
            .position(|it| *it == cell.test.name)
            .unwrap()
    }

    fn listed(&self, kind: &str) -> Vec<Listed> {
        let names = self
            .tests
            .iter()
            .filter(|it| it.starts_with("doc") == (kind == "doc"));
        let listed = |name: &String| Listed {
            test: Test {
                name: name.clone(),
                stable_name: name.clone(),
                target_kind: kind.into(),
                kind: if kind == "doc" {
                    TestKind::Doctest
                } else {
                    TestKind::Unit
                },
                ..Test::default()
            },
            is_ignored: false,
            launch: Some(Launch::Run(Start {
                program: program(kind),
                selector: Selector::Name(Arc::default()),
                must_fail: false,
                group: None,
            })),
        };
        names.map(listed).collect()
    }

    /// The cached baseline after an edit that reached no test.
    fn untouched(&self, stored: &str) -> CachedBaseline {
        let tests = [self.listed("lib"), self.listed("doc")].concat();
        let mut cached: CachedBaseline = serde_json::from_str(stored).unwrap();
        cached.untouched = Untouched {
            names: tests
                .into_iter()
                .map(|it| (it.test.key(), it.test.name))
                .collect(),
            same_doctests: true,
        };
        cached
    }
}

impl Seen {
    pub fn outcome(&self, fault: usize) -> &Outcome {
        let found = self.judged.iter().find(|(it, _)| *it == fault);
        &found.unwrap().1.outcome
    }
}

fn program(kind: &str) -> Arc<Program> {
    Arc::new(Program {
        target_kind: kind.into(),
        ..Program::default()
    })
}

pub fn passes() -> Observation {
    Observation {
        end: End::Success,
        went_outward: Some(false),
        ..Observation::default()
    }
}

pub fn fails(cause: Cause) -> Observation {
    Observation {
        failure: Some(Failure::new(cause, None)),
        end: End::Error,
        ..passes()
    }
}

pub fn is_stopped() -> Observation {
    let failure = Failure {
        unconfirmed: true,
        ..Failure::new(Cause::Hang, None)
    };
    Observation {
        failure: Some(failure),
        end: End::OverLimit,
        ..passes()
    }
}
