//! Runs each candidate as a test, and chooses few that together kill the most.

use super::candidate::Candidate;
use crate::analysis::grouped;
use crate::instrument::Instrumentation;
use crate::model::Cause;
use crate::runtime::layout::{DIFFERS, NONE, OBSERVE, UNSEEN};
use crate::schedule::{Built, Limits, Port, Setup, Workbench};
use crate::suggest::additions::Additions;
use crate::suggest::api::Api;
use crate::suggest::drafts::Draft;
use crate::suggest::search::{Found, LIMITS};
use anyhow::Result;
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// The runs with no fault, and those with each, that must all agree. Each has another seed for hash maps.
const PASSES: u32 = 6;
const KILLS: u32 = 3;
const KILLS_WITH_HASH_MAPS: u32 = 8;

struct Prover<'a> {
    built: &'a Built<'a>,
    plan: &'a Instrumentation<'a>,
    survivors: &'a [usize],
}

/// Gives each chosen candidate with the faults that it is the first to kill.
pub async fn prove(
    bench: &mut Workbench<'_>,
    api: &Api<'_>,
    drafts: &[Draft],
    found: &[Found],
    survivors: &[usize],
) -> Result<Vec<(Candidate, Vec<usize>)>> {
    let wishes = grouped(found.iter().map(|it| (Candidate::all_of(it), it.fault)));
    let mut all = Vec::from_iter(wishes.keys().flatten().cloned().sorted().dedup());
    let name = |index: usize| format!("__candidate_{index}");
    let built = loop {
        let piece = |(index, it): (usize, &Candidate)| {
            (
                drafts[it.draft].home,
                index,
                it.source(api, &drafts[it.draft], &name(index)),
            )
        };
        let additions = Additions::of_tests(api, all.iter().enumerate().map(piece));
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let complaints = match additions.build(bench, true).await? {
            Ok(built) => break built,
            Err(complaints) => complaints,
        };
        let blamed = Vec::from_iter(complaints.iter().map(|it| additions.owner_of(it)));
        let mut places = 0..;
        all.retain(|it| {
            !blamed.contains(&(drafts[it.draft].home, places.next()))
                && !blamed.contains(&(drafts[it.draft].home, None))
        });
    };
    let prover = &Prover {
        built: &built,
        plan: &bench.plan,
        survivors,
    };
    let all = &all;
    let first_that_holds = |port: Port, _, (variants, faults): (Vec<Candidate>, Vec<usize>)| async move {
        for candidate in variants {
            if let Ok(index) = all.binary_search(&candidate) {
                let key = api.modules[drafts[candidate.draft].home].test_key(&name(index));
                let kills = prover.kills(&port, &key).await?;
                if faults.iter().any(|it| kills.contains(it)) {
                    return Ok(Some((candidate, kills)));
                }
                tracing::debug!(
                    "gives up `{}`, which does not always pass and kill",
                    candidate.assertion
                );
            }
        }
        Ok(None)
    };
    let lanes = bench.port.lanes_beside_sleepers(2 * bench.options.jobs);
    let proved = bench
        .port
        .in_lanes(lanes, Vec::from_iter(wishes), first_that_holds)
        .await?;
    Ok(cover(proved.into_iter().flatten().collect()))
}

impl Prover<'_> {
    /// The survivors that a test kills. There are none unless it passes every time with no fault.
    async fn kills(&self, port: &Port, key: &[String; 3]) -> Result<BTreeSet<usize>> {
        let limits = Limits {
            stretch: 4 * LIMITS.stretch,
            ..LIMITS
        };
        let (mut kills, mut marked, mut repeats) = (BTreeSet::new(), BTreeSet::new(), KILLS);
        for seed in 0..PASSES {
            let setup = Setup {
                mode: OBSERVE,
                seed,
                ..Setup::new(NONE, limits)
            };
            let seen = self.built.run(port, key, setup, &[], None).await?;
            let Some(seen) =
                seen.filter(|it| it.failure.is_none() && it.went_outward != Some(true))
            else {
                return Ok(kills);
            };
            repeats = repeats.max(KILLS_WITH_HASH_MAPS * u32::from(seen.hashes));
            marked.extend(
                seen.marks
                    .iter()
                    .filter(|it| it.1 & (DIFFERS | UNSEEN) != 0)
                    .map(|it| it.0),
            );
        }
        let is_reached = |it: &&usize| {
            self.plan
                .slots_that_show(**it)
                .iter()
                .any(|slot| marked.contains(slot))
        };
        'faults: for &fault in self.survivors.iter().filter(is_reached) {
            for seed in 0..repeats {
                let setup = Setup {
                    seed,
                    ..Setup::new(self.plan.slots.of(fault), limits)
                };
                let seen = self
                    .built
                    .run(port, key, setup, &self.plan.faults[fault].edits, None)
                    .await?;
                // A hang or a crash may be the doing of a limit or of the guards.
                if !matches!(
                    seen.and_then(|it| it.failure).map(|it| it.cause),
                    Some(Cause::Assertion | Cause::Panic)
                ) {
                    continue 'faults;
                }
            }
            kills.insert(fault);
        }
        Ok(kills)
    }
}

fn cover(mut proved: Vec<(Candidate, BTreeSet<usize>)>) -> Vec<(Candidate, Vec<usize>)> {
    let worth = |(it, kills): &(Candidate, BTreeSet<usize>)| {
        (
            kills.len(),
            it.anchor.is_some(),
            Reverse(it.setup.len() + it.assertion.len()),
        )
    };
    let mut chosen = Vec::new();
    while let Some(best) = proved.iter().map(worth).position_max() {
        let (candidate, kills) = proved.remove(best);
        proved
            .iter_mut()
            .for_each(|it| it.1.retain(|it| !kills.contains(it)));
        // Only one can take the place of a statement.
        let replaced = candidate
            .anchor
            .filter(|it| !it.is_empty())
            .map(|it| (candidate.draft, Some(it)));
        proved.retain(|it| !it.1.is_empty() && Some((it.0.draft, it.0.anchor)) != replaced);
        chosen.push((candidate, Vec::from_iter(kills)));
    }
    chosen.sort();
    chosen
}
