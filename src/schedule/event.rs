//! What a run tells the world as it goes.

use crate::model::Judgement;

pub enum Event {
    Entered(Phase),
    /// How many faults each engine will take, and how many tests there are.
    Planned {
        switched: usize,
        rebuilt: usize,
        tests: usize,
    },
    /// Comes once for every fault that gets a judgement, also for one that was known.
    Judged(usize, Judgement),
    Notice(String),
    /// It is of use only at once, and is no part of the result.
    Advice(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Instrument,
    Build,
    Doctests,
    Baseline,
    Switch,
    Rebuild,
}
