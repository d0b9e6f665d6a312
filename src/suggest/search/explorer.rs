//! Evolves the cases of one draft towards code that none has reached, and towards the boundaries of survivors.

use super::drivers::Drivers;
use crate::model::Operands;
use crate::runtime::layout::{DIFFERS, UNSEEN};
use crate::schedule::Port;
use crate::suggest::grammar::{Case, Ending, Kind, Leaf, Shape, Sort, Trace, Value, Varier};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// A draft that leads to no survivor gets so many rounds in which it finds nothing new.
const PATIENCE: usize = 2;
/// It ends after so many cases that took their process with them.
const TOO_MANY_FATAL: usize = 12;
/// So many stops by the clock show that its cases are too slow to try against faults.
const TOO_MANY_SLOW: usize = 2;
const MAX_EXTREMES: usize = 8;
/// A round is run in parts, so that what one finds the next can build on.
const GENERATIONS: usize = 3;

pub struct Explorer<'a> {
    pub draft: usize,
    shape: &'a Shape,
    varier: Varier<'a>,
    /// The cases that showed something new, each with the operands that it met.
    corpus: Vec<(Case<'a>, Vec<(u32, Operands)>)>,
    marks: HashMap<u32, u8>,
    /// By a survivor's slot, how close its operands have come.
    distances: HashMap<u32, f64>,
    /// The hashes of the cases that were tried.
    known: HashSet<blake3::Hash>,
    idle_rounds: usize,
    fatal: usize,
    slow: usize,
    /// The cases of the last round. In the first, the user's own comes first.
    pub tried: Vec<(Case<'a>, Trace)>,
    /// By a survivor's slot, those of them in which it may change something.
    pub reaching: BTreeMap<u32, Vec<usize>>,
}

impl<'a> Explorer<'a> {
    pub fn new(draft: usize, shape: &'a Shape, varier: Varier<'a>) -> Explorer<'a> {
        Explorer {
            draft,
            shape,
            varier,
            corpus: Vec::new(),
            marks: HashMap::new(),
            distances: HashMap::new(),
            known: HashSet::new(),
            idle_rounds: 0,
            fatal: 0,
            slow: 0,
            tried: Vec::new(),
            reaching: BTreeMap::new(),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.idle_rounds >= PATIENCE || self.fatal >= TOO_MANY_FATAL || self.slow >= TOO_MANY_SLOW
    }

    /// Tries about `count` new cases. `open` has the slots of the survivors that are left.
    pub async fn round(
        &mut self,
        port: &Port,
        drivers: &Drivers<'_>,
        count: usize,
        open: &BTreeSet<u32>,
    ) -> Result<()> {
        let near = self.near_survivors(open);
        self.tried.clear();
        self.reaching.clear();
        let slots = String::from_iter(open.iter().map(|it| format!("{it} ")));
        let known = self.corpus.len();
        for generation in usize::from(!self.known.is_empty())..=GENERATIONS {
            let mut cases = match generation {
                0 => self.first_cases(),
                _ => Vec::from_iter((0..count / GENERATIONS).map(|_| self.offspring(&near))),
            };
            cases.retain(|it| self.known.insert(blake3::hash(it.encode().as_bytes())));
            let traces = drivers
                .observe(port, self.draft, &Vec::from_iter(&cases), &slots)
                .await?;
            cases
                .into_iter()
                .zip(traces)
                .for_each(|it| self.take(it.0, it.1, open));
            if self.slow >= TOO_MANY_SLOW {
                self.reaching.clear();
                break;
            }
        }
        let is_near = self
            .tried
            .iter()
            .flat_map(|it| &it.1.marks)
            .any(|it| open.contains(&it.0));
        let is_idle = self.corpus.len() == known && !is_near;
        self.idle_rounds = if is_idle { self.idle_rounds + 1 } else { 0 };
        Ok(())
    }

    /// The user's own, and then some with a number as large as it can be.
    fn first_cases(&self) -> Vec<Case<'a>> {
        let written = self.shape.each().map(|it| match &it.kind {
            Kind::Leaf(leaf) => leaf.written.len().max(1),
            _ => 1,
        });
        let mut all =
            Vec::from_iter((0..written.max().unwrap_or(1)).map(|it| Case::usual(self.shape, it)));
        let extreme = |(place, node): (usize, &Case<'a>)| match node.shape.kind {
            Kind::Leaf(Leaf {
                sort: Sort::Integer(_, most),
                ..
            }) if !self.varier.is_tame => {
                let value = Some(Value::Integer(most.min(u32::MAX.into())));
                Some(all[0].with(
                    place,
                    Case {
                        value,
                        ..node.clone()
                    },
                ))
            }
            _ => None,
        };
        let extremes = Vec::from_iter(
            all[0]
                .nodes()
                .into_iter()
                .enumerate()
                .filter_map(extreme)
                .take(MAX_EXTREMES),
        );
        all.extend(extremes);
        all
    }

    /// A few of the last round's cases for each survivor, so that the search can wander around it.
    fn near_survivors(&mut self, open: &BTreeSet<u32>) -> Vec<(Case<'a>, Vec<(u32, Operands)>)> {
        let mut near = Vec::new();
        for (_, places) in self.reaching.iter().filter(|it| open.contains(it.0)) {
            for _ in 0..2 {
                // Left to itself, a walk leads to ever larger cases.
                let picked = [(); 3].map(|()| self.varier.pick(places).map(|&it| &self.tried[it]));
                let smallest = picked.into_iter().flatten().min_by_key(|it| it.0.size());
                near.extend(smallest.map(|it| (it.0.clone(), it.1.operands.clone())));
            }
        }
        near
    }

    fn offspring(&mut self, near: &[(Case<'a>, Vec<(u32, Operands)>)]) -> Case<'a> {
        let varier = &mut self.varier;
        // What was found last has had the fewest turns.
        let recent = &self.corpus[varier.rng.usize(..=self.corpus.len()).saturating_sub(1)..];
        let parents = [&self.corpus[..], recent, near][varier.rng.usize(..3)];
        let parent = varier.pick(parents).or(self.corpus.first());
        let other = varier.pick(&self.corpus);
        let (Some((parent, operands)), Some((other, _)), 1..) =
            (parent, other, varier.rng.u8(..12))
        else {
            return varier.random(self.shape);
        };
        let mut case = varier.vary(parent, other, operands);
        while varier.rng.u8(..5) < 2 {
            case = varier.vary(&case, other, operands);
        }
        case
    }

    fn take(&mut self, case: Case<'a>, trace: Trace, open: &BTreeSet<u32>) {
        self.fatal += usize::from(trace.ending == Ending::Fatal);
        self.slow += usize::from(trace.ran_out_of_time);
        // A number that is a size makes every case slow, long before it is large enough to be fatal.
        self.varier.is_tame |= self.fatal > 0;
        let mut is_new = self.corpus.is_empty() && trace.ending == Ending::Returned;
        for &(slot, bits) in trace.marks.iter().filter(|_| !trace.views.is_empty()) {
            let known = self.marks.entry(slot).or_default();
            is_new |= bits & !*known != 0;
            *known |= bits;
            if open.contains(&slot) && bits & (DIFFERS | UNSEEN) != 0 {
                self.reaching
                    .entry(slot)
                    .or_default()
                    .push(self.tried.len());
            }
        }
        for (slot, operands) in trace.operands.iter().filter(|it| open.contains(&it.0)) {
            let closest = self.distances.entry(*slot).or_insert(f64::INFINITY);
            if operands.distance() < *closest / 2.0 {
                (*closest, is_new) = (operands.distance(), true);
            }
        }
        if is_new {
            self.corpus.push((case.clone(), trace.operands.clone()));
        }
        self.tried.push((case, trace));
    }
}
