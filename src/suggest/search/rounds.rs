//! The search as a whole. Its effort is counted in cases, so the same seed gives the same result.

use super::drivers::{Difference, Drivers, LIMITS};
use super::explorer::Explorer;
use super::shrinking::shrink;
use crate::evidence::PossibleBug;
use crate::model::Role;
use crate::runtime::layout::NONE;
use crate::schedule::{End, Event, Limits, Port, Setup};
use crate::suggest::drafts::Draft;
use crate::suggest::grammar::{Case, Dictionary, Ending, Moment, Trace, Varier};
use anyhow::Result;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};

const MAX_ROUNDS: usize = 24;
/// It ends once so many rounds together have closed less than one in fifty of the survivors.
const LEAN_ROUNDS: usize = 4;
/// What only the crate itself can call waits until the public ways have had their chance.
const FIRST_PRIVATE_ROUND: usize = 2;
const CASES_IN_A_ROUND: usize = 18_000;
const CASES_FOR_A_DRAFT: (usize, usize) = (24, 900);
const CASES_FOR_A_FAULT: (usize, usize) = (16, 160);
const DRAFTS_FOR_A_FAULT: usize = 3;
const MAX_BUGS: usize = 10;

pub struct Search<'a> {
    pub drivers: Drivers<'a>,
    pub dictionary: &'a Dictionary,
    pub seed: u64,
    pub jobs: usize,
}

/// A case that tells a fault from the code as it is.
pub struct Found {
    pub fault: usize,
    pub draft: usize,
    pub moment: Moment,
    pub assertions: Vec<String>,
    /// It is one of the user's tests, just as it stands.
    pub is_as_written: bool,
}

/// What was tried against one fault.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub cases: usize,
    pub changes_a_value: bool,
}

#[derive(Default)]
pub struct Results {
    pub found: Vec<Found>,
    pub efforts: BTreeMap<usize, Effort>,
    pub bugs: Vec<PossibleBug>,
}

impl<'a> Search<'a> {
    pub async fn run(&'a self, port: &Port, mut open: Vec<usize>) -> Result<Results> {
        let (drivers, lanes) = (&self.drivers, || port.lanes_beside_sleepers(2 * self.jobs));
        let mut explorers = Vec::from_iter((0..drivers.drafts.len()).map(|it| self.explorer(it)));
        let (mut results, mut counts, all) = (Results::default(), Vec::new(), open.len());
        let mut suspects = BTreeMap::new();
        for round in 0..MAX_ROUNDS {
            let slots =
                &BTreeSet::from_iter(open.iter().flat_map(|&it| drivers.plan.slots_that_show(it)));
            explorers.retain(|it| !it.is_spent());
            let share = (CASES_IN_A_ROUND / explorers.len().max(1))
                .clamp(CASES_FOR_A_DRAFT.0, CASES_FOR_A_DRAFT.1);
            let explore = |port: Port, _, mut explorer: Explorer<'a>| async move {
                let draft = &drivers.drafts[explorer.draft];
                if !port.is_out_of_time() && (round >= FIRST_PRIVATE_ROUND || !draft.is_private) {
                    let count = if draft.is_async { 3 } else { share };
                    explorer.round(&port, drivers, count, slots).await?;
                }
                Ok(explorer)
            };
            explorers = port.in_lanes(lanes(), explorers, explore).await?;
            explorers
                .iter()
                .for_each(|it| self.note_suspects(it, &mut suspects));

            let (explored, share) = (&explorers, CASES_IN_A_ROUND / open.len());
            let share = share.clamp(CASES_FOR_A_FAULT.0, CASES_FOR_A_FAULT.1);
            let attempt = |port: Port, _, fault| async move {
                self.attempt(&port, fault, explored, round, share).await
            };
            let attempts = port.in_lanes(lanes(), open.clone(), attempt).await?;
            for (fault, (effort, found)) in open.clone().into_iter().zip(attempts) {
                let known = results.efforts.entry(fault).or_default();
                known.cases += effort.cases;
                known.changes_a_value |= effort.changes_a_value;
                open.retain(|it| *it != fault || found.is_none());
                results.found.extend(found);
            }
            counts.push(results.found.len());
            tracing::info!(
                "round {round} ends with {} survivors left, and {} drafts",
                open.len(),
                explorers.len()
            );
            port.emit(Event::Searched {
                found: results.found.len(),
                of: all,
            });
            let before = round
                .checked_sub(LEAN_ROUNDS)
                .filter(|it| *it >= FIRST_PRIVATE_ROUND)
                .map(|it| counts[it]);
            let is_lean = before.is_some_and(|it| (results.found.len() - it) * 50 < all);
            if open.is_empty() || is_lean || port.is_out_of_time() {
                break;
            }
        }
        for (draft, case, ending) in suspects.into_values().take(MAX_BUGS) {
            results
                .bugs
                .extend(self.bug(port, draft, case, ending).await?);
        }
        Ok(results)
    }

    fn explorer(&'a self, draft: usize) -> Explorer<'a> {
        let about = &self.drivers.drafts[draft];
        let varier = Varier {
            rng: fastrand::Rng::with_seed(self.seed.rotate_left(32) ^ draft as u64),
            dictionary: self.dictionary,
            is_tame: about.is_private,
        };
        Explorer::new(draft, &about.shape, varier)
    }

    /// Runs a fault against the last round's cases that reach it.
    async fn attempt(
        &self,
        port: &Port,
        fault: usize,
        explorers: &[Explorer<'a>],
        round: usize,
        share: usize,
    ) -> Result<(Effort, Option<Found>)> {
        let (drivers, slots) = (&self.drivers, self.drivers.plan.slots_that_show(fault));
        let reaching = |it: &Explorer| {
            Vec::from_iter(
                slots
                    .iter()
                    .filter_map(|slot| it.reaching.get(slot))
                    .flatten()
                    .copied()
                    .unique(),
            )
        };
        let mut all = Vec::from_iter(
            explorers
                .iter()
                .map(|it| (it, reaching(it)))
                .filter(|it| !it.1.is_empty()),
        );
        // A missing assertion is the smallest change, so the user's tests as they stand go first.
        let is_written = |it: &&(&Explorer, Vec<usize>)| {
            let draft = &drivers.drafts[it.0.draft];
            round == 0 && draft.origin.is_some() && it.1[0] == 0 && self.may_extend(draft, fault)
        };
        let mut batches = Vec::from_iter(
            all.iter()
                .filter(is_written)
                .take(2 * DRAFTS_FOR_A_FAULT)
                .map(|it| (it.0, vec![0], true)),
        );
        let turn = round * DRAFTS_FOR_A_FAULT % all.len().max(1);
        all.rotate_left(turn);
        for (explorer, places) in all.into_iter().take(DRAFTS_FOR_A_FAULT) {
            let sample = places.iter().copied().step_by(places.len().div_ceil(share));
            batches.push((
                explorer,
                sample
                    .sorted_by_cached_key(|&it| explorer.tried[it].0.size())
                    .collect(),
                false,
            ));
        }
        let mut effort = Effort::default();
        for (explorer, places, is_as_written) in
            batches.into_iter().take_while(|_| !port.is_out_of_time())
        {
            let (draft, tried) = (explorer.draft, places.iter().map(|&it| &explorer.tried[it]));
            let tried = Vec::from_iter(tried.map(|it| (&it.0, &it.1)));
            let (found, changes_a_value) =
                drivers.differences(port, (draft, fault), &tried, 6).await?;
            effort.cases += tried.len();
            effort.changes_a_value |= changes_a_value;
            if let Some((place, mut difference)) = found.into_iter().next() {
                let is_as_written = is_as_written && difference.moment.look.anchor.is_some();
                if !is_as_written {
                    let holding = |cases| async move {
                        let found = self.run_and_compare(port, (draft, fault), cases).await?;
                        Ok(found.into_iter().map(|it| it.0).collect())
                    };
                    let case = shrink(port, tried[place].0.clone(), holding).await?;
                    let simplest = self
                        .run_and_compare(port, (draft, fault), vec![case])
                        .await?
                        .pop();
                    difference = simplest.map_or(difference, |it| it.1);
                }
                let Difference { moment, assertions } = difference;
                return Ok((
                    effort,
                    Some(Found {
                        fault,
                        draft,
                        moment,
                        assertions,
                        is_as_written,
                    }),
                ));
            }
        }
        Ok((effort, None))
    }

    /// The unit tests of one file's code are no place for assertions about another's.
    fn may_extend(&self, draft: &Draft, fault: usize) -> bool {
        let home = self.drivers.api.modules[draft.home].file;
        home.role != Role::Code || home.path == self.drivers.plan.faults[fault].file
    }

    /// For cases that have not been run with no fault yet.
    async fn run_and_compare(
        &self,
        port: &Port,
        pair: (usize, usize),
        cases: Vec<Case<'a>>,
    ) -> Result<Vec<(usize, Difference)>> {
        let cases = Vec::from_iter(&cases);
        let traces = self
            .drivers
            .run(port, pair.0, &cases, Setup::new(NONE, LIMITS), "")
            .await?;
        let tried = Vec::from_iter(cases.into_iter().zip(&traces));
        Ok(self.drivers.differences(port, pair, &tried, 32).await?.0)
    }

    /// One for each place at which the code under test panics, and one hang for each draft.
    fn note_suspects(
        &self,
        explorer: &Explorer<'a>,
        suspects: &mut BTreeMap<(String, u32), (usize, Case<'a>, Ending)>,
    ) {
        let draft = &self.drivers.drafts[explorer.draft];
        // Any other may have been handed what its callers never would.
        let is_a_public_call = !draft.is_private && draft.origin.is_none();
        for (case, Trace { ending, .. }) in explorer.tried.iter().filter(|_| is_a_public_call) {
            let place = match ending {
                Ending::Panicked { file, line, .. } if self.is_unforeseen(file, *line) => {
                    (file.clone(), *line)
                }
                // No file is called so, and hangs then sort after panics.
                Ending::Fatal => ("~".into(), explorer.draft as u32),
                _ => continue,
            };
            suspects
                .entry(place)
                .or_insert_with(|| (explorer.draft, case.clone(), ending.clone()));
        }
    }

    /// It is in a function under test whose docs tell of no panic.
    fn is_unforeseen(&self, file: &str, line: u32) -> bool {
        let file = self.drivers.plan.project.file(file.into());
        let place = file.map(|it| (it, it.text.line_span(line).end.saturating_sub(1)));
        let item = place
            .filter(|it| !it.0.is_test_at(it.1))
            .and_then(|it| it.0.item_at(it.1));
        item.is_some_and(|it| it.is_function() && !it.doc.to_lowercase().contains("panic"))
    }

    async fn bug(
        &self,
        port: &Port,
        draft: usize,
        case: Case<'a>,
        ending: Ending,
    ) -> Result<Option<PossibleBug>> {
        let run = |cases: Vec<Case<'a>>, limits| async move {
            self.drivers
                .run(
                    port,
                    draft,
                    &Vec::from_iter(&cases),
                    Setup::new(NONE, limits),
                    "",
                )
                .await
        };
        let Ending::Panicked { file, line, .. } = &ending else {
            let patient = Limits {
                stretch: u64::MAX,
                ..LIMITS
            };
            let is_endless = !port.is_out_of_time()
                && self.drivers.end_of(port, draft, &case, patient).await? == End::OverLimit;
            let what = format!("it does not end within {} s", LIMITS.cpu.as_secs());
            return Ok(is_endless.then(|| PossibleBug {
                what,
                code: case.source(),
            }));
        };
        let is_the_same = |it: &Trace| matches!(&it.ending, Ending::Panicked { file: there, line: at, .. } if (there, at) == (file, line));
        let holding = |cases| async move {
            Ok(run(cases, LIMITS)
                .await?
                .iter()
                .positions(is_the_same)
                .collect())
        };
        let case = shrink(port, case, holding).await?;
        let Some(Trace {
            ending: Ending::Panicked { message, .. },
            views,
            ..
        }) = run(vec![case.clone()], LIMITS).await?.pop()
        else {
            return Ok(None);
        };
        let code = case
            .moment(views.len())
            .map_or(case.source(), |it| format!("{}{};", it.setup, it.subject));
        let what = format!(
            "it panics at {file}:{line}: {}",
            message.lines().next().unwrap_or_default()
        );
        Ok(Some(PossibleBug { what, code }))
    }
}
