//! Says which waiting task may start, given those that are running.

use std::collections::BTreeMap;

/// While cells sleep, each job may have so many more alive, up to the second figure in all.
const EXTRA_WORKERS_PER_JOB: usize = 16;
const MAX_EXTRA_WORKERS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    pub processors: usize,
    pub jobs: usize,
}

impl Capacity {
    /// With one job, the user has asked that nothing run side by side.
    pub fn workers(self) -> usize {
        let extra = (self.jobs * EXTRA_WORKERS_PER_JOB).min(MAX_EXTRA_WORKERS);
        self.jobs + if self.jobs > 1 { extra } else { 0 }
    }
}

/// What a task must have to itself.
#[derive(Clone, Debug)]
pub enum Claim {
    /// Compilers run side by side but never beside a test, whose limits they would eat into.
    Compiler,
    /// A cell of this test. No two cells that hold one lock run at once.
    Cell(usize, Vec<Lock>),
    /// The same for a test that deals with nothing but itself. It may have a worker beyond `-j`.
    Contained(usize),
    Everything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lock {
    /// Fixed ports, and files outside the copy.
    Outward,
    /// One of the config's serial groups.
    Group(usize),
}

/// A task's place in line. The lower rank goes first, and within a rank the earlier task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    rank: usize,
    number: usize,
}

/// Who else ran at some moment of a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Company {
    #[default]
    None,
    Others,
    /// A cell of the same test was among them.
    Twin,
}

pub struct Queue<T> {
    capacity: Capacity,
    tickets: usize,
    waiting: BTreeMap<Ticket, (Claim, T)>,
    running: BTreeMap<Ticket, Running>,
}

struct Running {
    claim: Claim,
    worker: usize,
    company: Company,
    is_asleep: bool,
}

impl<T> Queue<T> {
    pub fn new(capacity: Capacity) -> Queue<T> {
        Queue {
            capacity,
            tickets: 0,
            waiting: BTreeMap::new(),
            running: BTreeMap::new(),
        }
    }

    pub fn push(&mut self, rank: usize, claim: Claim, task: T) -> Ticket {
        self.tickets += 1;
        let number = self.tickets;
        self.waiting.insert(Ticket { rank, number }, (claim, task));
        Ticket { rank, number }
    }

    /// The task that may start now, and the worker that it would have.
    pub fn next(&self) -> Option<(Ticket, usize)> {
        let Capacity { processors, jobs } = self.capacity;
        let running = || self.running.values();
        if running().filter(|it| !it.is_asleep).count() >= processors.min(jobs) {
            return None;
        }
        let is_free = |worker: &usize| running().all(|it| it.worker != *worker);
        let worker = (0..self.capacity.workers()).find(is_free)?;
        let must_wait = |claim: &Claim| {
            matches!(claim, Claim::Cell(..)) && worker >= jobs
                || running().any(|it| it.claim.locks(claim))
        };
        // Only a cell lets later tasks pass. A task that needs more would otherwise wait for ever.
        let (&ticket, (claim, _)) = self.waiting.iter().find(|(_, it)| !must_wait(&it.0))?;
        (!running().any(|it| it.claim.excludes(claim))).then_some((ticket, worker))
    }

    pub fn start(&mut self) -> Option<(Ticket, usize, T)> {
        let (ticket, worker) = self.next()?;
        let (claim, task) = self.waiting.remove(&ticket)?;
        let mut company = Company::None;
        for other in self.running.values_mut() {
            other.company.join(&other.claim, &claim);
            company.join(&other.claim, &claim);
        }
        let running = Running {
            claim,
            worker,
            company,
            is_asleep: false,
        };
        self.running.insert(ticket, running);
        Some((ticket, worker, task))
    }

    /// A task that sleeps keeps its claim, but holds no processor.
    pub fn set_asleep(&mut self, ticket: Ticket, is_asleep: bool) {
        if let Some(running) = self.running.get_mut(&ticket) {
            running.is_asleep = is_asleep;
        }
    }

    pub fn finish(&mut self, ticket: Ticket) -> Company {
        let finished = self.running.remove(&ticket);
        finished.map_or(Company::None, |it| it.company)
    }

    pub fn sleepers(&self) -> usize {
        self.running.values().filter(|it| it.is_asleep).count()
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
    }
}

impl Claim {
    fn locks(&self, other: &Claim) -> bool {
        matches!((self, other), (Claim::Cell(_, held), Claim::Cell(_, wanted))
            if wanted.iter().any(|lock| held.contains(lock)))
    }

    fn excludes(&self, other: &Claim) -> bool {
        let are_cells = self.test().is_some() && other.test().is_some();
        !(are_cells || matches!((self, other), (Claim::Compiler, Claim::Compiler)))
    }

    fn test(&self) -> Option<usize> {
        match self {
            Claim::Cell(test, _) | Claim::Contained(test) => Some(*test),
            Claim::Compiler | Claim::Everything => None,
        }
    }
}

impl Company {
    fn join(&mut self, one: &Claim, other: &Claim) {
        let are_twins = one.test().is_some() && one.test() == other.test();
        *self = match are_twins || *self == Company::Twin {
            true => Company::Twin,
            false => Company::Others,
        };
    }
}
