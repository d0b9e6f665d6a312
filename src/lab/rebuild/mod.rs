//! The rebuild engine: applies one patch, builds, and runs every test. Slow, and plainly right.

mod fault;

use super::Known;
use super::annex::{self, Annex};
use super::build::Flavour;
use super::cells::unpoisoned;
use super::switch::{Placement, Plan, Prepared};
use super::trial::Explained;
use super::workshop::Workshop;
use crate::model::{Engine, Outcome};
use anyhow::Result;
use fault::Rebuild;
use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;

/// Faults that make the same program, so that one build serves them all.
type Group = Vec<usize>;

pub struct Rebuilds<'a> {
    pub plan: &'a Plan<'a>,
    pub prepared: &'a Prepared,
    pub explained: &'a Explained,
}

impl Rebuilds<'_> {
    pub fn judge<'a>(&self, main: &mut Workshop<'a>, mut annexes: Vec<Annex<'a>>) -> Result<()> {
        let mut groups = self.open_groups()?;
        if self.prepared.flavour == Flavour::Plain {
            annexes.clear();
        } else if !groups.is_empty() && !annex::suit(&self.prepared.profiles, main.tree()) {
            annexes.drain(..).try_for_each(|annex| annex.discard())?;
        }
        if !annexes.is_empty() {
            groups = self.judge_in_annexes(main, annexes, groups)?;
        }
        if self.prepared.flavour == Flavour::Guarded && !groups.is_empty() {
            main.cargo.spare_caches()?;
        }
        (groups.iter()).try_for_each(|group| self.judge_group(main, group, false).map(drop))
    }

    /// Records the faults that are known in full, and gives the others.
    fn open_groups(&self) -> Result<Vec<Group>> {
        let (plan, job) = (self.plan, self.plan.job);
        let (mut groups, mut by_program) = (Vec::<Group>::new(), HashMap::new());
        let is_rebuilt = |&fault: &usize| matches!(plan.placements[fault], Placement::Rebuild);
        for fault in (0..job.faults.len()).filter(is_rebuilt) {
            if matches!(job.ledger.known(job.faults[fault]), Known::Whole(_)) {
                job.still_to_judge(fault, self.explained)?;
                continue;
            }
            let shared = plan
                .program_of(fault)
                .map(|it| *by_program.entry(it).or_insert(groups.len()));
            match shared.and_then(|group| groups.get_mut(group)) {
                Some(group) => group.push(fault),
                None => groups.push(vec![fault]),
            }
        }
        Ok(groups)
    }

    /// Gives the groups that no annex could settle.
    fn judge_in_annexes<'a>(
        &self,
        main: &Workshop<'a>,
        mut annexes: Vec<Annex<'a>>,
        groups: Vec<Group>,
    ) -> Result<Vec<Group>> {
        let first_of = |group: &Group| self.plan.job.faults[group[0]];
        let held_by = |annex: &Annex, groups: &VecDeque<Group>| {
            groups.iter().position(|group| annex.holds(first_of(group)))
        };
        let mut queue = VecDeque::from(groups);
        annexes.sort_by_cached_key(|it| (held_by(it, &queue).is_none(), !it.is_ready()));
        annexes.truncate(queue.len());
        annexes.iter_mut().try_for_each(|annex| annex.open(main))?;
        let take_held = |annex: &Annex| queue.remove(held_by(annex, &queue)?);
        let held: Vec<Option<Group>> = annexes.iter().map(take_held).collect();
        let queue = Mutex::new(queue);
        let work = |mut annex: Annex, mut held: Option<Group>| {
            let mut unsettled = Vec::new();
            while let Some(group) = held.take().or_else(|| unpoisoned(queue.lock()).pop_front()) {
                let judged = self.judge_group(&mut annex.workshop, &group, true);
                match judged.inspect_err(|_| unpoisoned(queue.lock()).clear())? {
                    true => annex.note_held(first_of(&group))?,
                    false => unsettled.push(group),
                }
            }
            Ok(unsettled)
        };
        let unsettled: Result<Vec<Vec<Group>>> = std::thread::scope(|scope| {
            let start = |(annex, held)| scope.spawn(|| work(annex, held));
            let threads: Vec<_> = annexes.into_iter().zip(held).map(start).collect();
            let ended = threads.into_iter().map(|thread| thread.join());
            ended
                .map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        Ok(unsettled?.concat())
    }

    /// False if it is left for the main build to settle.
    fn judge_group(&self, workshop: &mut Workshop, group: &Group, is_annex: bool) -> Result<bool> {
        let job = self.plan.job;
        let mut shared: Option<Outcome> = None;
        for &fault in group {
            let Some(known) = job.still_to_judge(fault, self.explained)? else {
                continue;
            };
            if shared.is_none() {
                let rebuild = Rebuild {
                    plan: self.plan,
                    prepared: self.prepared,
                    explained: self.explained,
                    fault,
                    known,
                    is_annex,
                };
                shared = rebuild.outcome(workshop)?;
            }
            match &shared {
                Some(outcome) => job.record(fault, Engine::Rebuild, outcome.clone())?,
                None => return Ok(false),
            }
        }
        Ok(true)
    }
}
