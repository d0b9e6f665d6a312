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
    Cell(usize, Room, Vec<Lock>),
    Everything,
}

/// Which workers a cell may have, and how many cells may be alive beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Room {
    /// One of the first `-j`.
    Usual,
    /// Any, since its test deals with nothing but itself.
    Any,
    /// As usual, and no more than `-j` cells are alive meanwhile.
    Calm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lock {
    /// Fixed ports, and files outside the copy.
    Outward,
    /// One of the config's serial groups, or of nextest's test groups.
    Group(usize),
}

/// A task's place in line. The lower rank goes first, and within a rank the earlier task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    rank: usize,
    number: usize,
}

/// Who else ran at some moment of a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Company {
    #[default]
    None,
    Others,
    /// A cell of the same test was among them.
    Twin,
    /// More than `-j` cells were alive, and may all have woken at once.
    Crowd,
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
        let is_full = self.running.len() >= jobs;
        if is_full && running().any(|it| it.claim.room() == Some(Room::Calm)) {
            return None;
        }
        let must_wait = |claim: &Claim| {
            let has_no_room = match claim.room() {
                Some(Room::Usual) => worker >= jobs,
                Some(Room::Calm) => is_full,
                Some(Room::Any) | None => false,
            };
            has_no_room || running().any(|it| it.claim.locks(claim))
        };
        // Only a cell lets later tasks pass. A task that needs more would otherwise wait for ever.
        let (&ticket, (claim, _)) = self.waiting.iter().find(|(_, it)| !must_wait(&it.0))?;
        (!running().any(|it| it.claim.excludes(claim))).then_some((ticket, worker))
    }

    pub fn start(&mut self) -> Option<(Ticket, usize, T)> {
        let (ticket, worker) = self.next()?;
        let (claim, task) = self.waiting.remove(&ticket)?;
        let (mut company, is_crowd) = (Company::None, self.running.len() >= self.capacity.jobs);
        for other in self.running.values_mut() {
            let met = match claim.test() {
                _ if is_crowd => Company::Crowd,
                Some(test) if other.claim.test() == Some(test) => Company::Twin,
                _ => Company::Others,
            };
            (other.company, company) = (other.company.max(met), company.max(met));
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
        matches!((self, other), (Claim::Cell(.., held), Claim::Cell(.., wanted))
            if wanted.iter().any(|lock| held.contains(lock)))
    }

    fn excludes(&self, other: &Claim) -> bool {
        let are_cells = self.test().is_some() && other.test().is_some();
        !(are_cells || matches!((self, other), (Claim::Compiler, Claim::Compiler)))
    }

    fn test(&self) -> Option<usize> {
        match self {
            Claim::Cell(test, ..) => Some(*test),
            _ => None,
        }
    }

    fn room(&self) -> Option<Room> {
        match self {
            Claim::Cell(_, room, _) => Some(*room),
            _ => None,
        }
    }
}
