//! Says which waiting task may start, given those that are running.

use std::collections::BTreeMap;

/// What a task must have to itself.
#[derive(Clone, Debug)]
pub enum Claim {
    /// Compilers run side by side but never beside a test, whose limits they would eat into.
    Compiler,
    /// A cell of this test. No two cells that hold one lock run at once.
    Cell(usize, Vec<Lock>),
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
    processors: usize,
    tickets: usize,
    waiting: BTreeMap<Ticket, (Claim, T)>,
    running: BTreeMap<Ticket, Running>,
}

struct Running {
    claim: Claim,
    company: Company,
    is_asleep: bool,
}

impl<T> Queue<T> {
    pub fn new(processors: usize) -> Queue<T> {
        Queue {
            processors,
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

    pub fn start(&mut self) -> Option<(Ticket, T)> {
        let awake = self.running.values().filter(|it| !it.is_asleep).count();
        let is_locked_out = |claim: &Claim| self.running.values().any(|it| it.claim.locks(claim));
        // Only a lock lets later tasks pass. A task that needs more would otherwise wait for ever.
        let mut waiting = self.waiting.iter();
        let (&ticket, (claim, _)) = waiting.find(|(_, (claim, _))| !is_locked_out(claim))?;
        if awake >= self.processors || self.running.values().any(|it| it.claim.excludes(claim)) {
            return None;
        }
        let (claim, task) = self.waiting.remove(&ticket)?;
        let mut company = Company::None;
        for other in self.running.values_mut() {
            other.company.join(&other.claim, &claim);
            company.join(&other.claim, &claim);
        }
        let running = Running {
            claim,
            company,
            is_asleep: false,
        };
        self.running.insert(ticket, running);
        Some((ticket, task))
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
        !matches!(
            (self, other),
            (Claim::Compiler, Claim::Compiler) | (Claim::Cell(..), Claim::Cell(..))
        )
    }
}

impl Company {
    fn join(&mut self, one: &Claim, other: &Claim) {
        let are_twins = matches!((one, other), (Claim::Cell(a, _), Claim::Cell(b, _)) if a == b);
        *self = match are_twins || *self == Company::Twin {
            true => Company::Twin,
            false => Company::Others,
        };
    }
}
