//! Puts the shards of one run together, as if one machine had made it.

use super::{Part, all_of, both, branches, refuse, suite, unfinished, verdict_of};
use crate::evidence::{Evidence, FaultEntry, Scope, Shard, TestEntry};
use anyhow::{Context, Result};
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

const HELP: &str = "give every shard of one run once, each made with the same sources, toolchain and options; `--union` joins whole runs";
const MAX_MISSING_NAMED: usize = 20;

pub fn merge_shards(mut parts: Vec<Part>) -> Result<Evidence> {
    parts.sort_by_key(|part| part.evidence.scope.shard);
    refuse("these shards cannot be merged:", complaints(&parts), HELP)?;

    let joined = suite::join(&mut parts, |one, other| one || other);
    let plans = parts.iter().flat_map(|it| &it.evidence.scope.shard_plan);
    let places = plans.flat_map(|plan| plan.places.iter().copied());
    let mut placed: Vec<(u32, FaultEntry)> =
        places.zip(joined.faults.into_iter().flatten()).collect();
    placed.sort_by_key(|&(place, _)| place);
    let mut faults: Vec<FaultEntry> = placed.into_iter().map(|(_, fault)| fault).collect();
    for fault in &mut faults {
        doubt_flaky_killers(fault, &joined.tests);
    }

    let notices = all_of(&parts, |it| &it.notices);
    let tests_left_out = all_of(&parts, |it| &it.scope.tests_left_out);
    let branches = branches(&parts);
    let first = parts.into_iter().next().context("no shard was given")?;
    Ok(Evidence {
        scope: Scope {
            tests_left_out,
            ..whole_scope(&first.evidence.scope)
        },
        tests: joined.tests,
        faults,
        assertions: joined.assertions,
        branches,
        notices,
        ..first.evidence
    })
}

/// A test that any shard found flaky is never a killer.
fn doubt_flaky_killers(fault: &mut FaultEntry, tests: &[TestEntry]) {
    let Some(killers) = &mut fault.killers else {
        return;
    };
    let is_flaky = |test: u32| tests[test as usize].flaky;
    if !killers.iter().any(|kill| is_flaky(kill.test)) {
        return;
    }
    let doubted = killers.extract_if(.., |kill| is_flaky(kill.test));
    let doubted = doubted.map(|kill| kill.test).collect();
    fault.unstable = both(fault.unstable.take().or(Some(Vec::new())), Some(doubted));
    fault.verdict = verdict_of(fault);
}

/// What the scope would be with no `--shard`, less what only a run can tell.
fn whole_scope(scope: &Scope) -> Scope {
    let mut whole = scope.clone();
    let sentence = scope.shard.map(Shard::sentence);
    whole.left_out.retain(|it| Some(it) != sentence.as_ref());
    (whole.shard, whole.shard_plan) = (None, None);
    whole.tests_left_out.clear();
    whole
}

fn complaints(parts: &[Part]) -> Vec<String> {
    let (mut shards, mut complaints) = (Vec::new(), Vec::new());
    for part in parts {
        match (part.evidence.scope.shard, &part.evidence.scope.shard_plan) {
            (Some(shard), Some(plan)) => shards.push((part, shard, plan)),
            _ => complaints.push(format!("`{}` was not made with --shard", part.name)),
        }
    }

    // The odd one out is the one to name, whichever came first. An empty shard knows no tests.
    let agreeing = |one: &Part| {
        let others = shards.iter();
        others.filter(|it| difference(one, it.0).is_none()).count()
    };
    let usualness = |part: &Part| Reverse((!part.evidence.tests.is_empty(), agreeing(part)));
    let Some(&(usual, Shard { count, .. }, plan)) = shards.iter().min_by_key(|it| usualness(it.0))
    else {
        return complaints;
    };
    let (mut own, mut places) = (BTreeMap::new(), Vec::<u32>::new());
    for &(part, shard, plan) in &shards {
        let name = &part.name;
        if let Some(difference) = difference(usual, part) {
            complaints.push(format!(
                "`{name}` (shard {shard}) is of another run than `{}`: {difference}",
                usual.name
            ));
        } else if let Some(first) = own.get(&shard) {
            complaints.push(format!("shard {shard} is repeated: `{first}` and `{name}`"));
        } else {
            complaints.extend(flaw(part, shard, plan.places.len()));
            own.insert(shard, name);
            places.extend(&plan.places);
        }
    }

    let all = (0..count).map(|index| Shard { index, count });
    let missing = all.filter(|shard| !own.contains_key(shard));
    let missing = missing.take(MAX_MISSING_NAMED);
    complaints.extend(missing.map(|shard| format!("shard {shard} is missing")));

    let planned = plan.faults;
    if complaints.is_empty() && !places.into_iter().sorted().eq(0..planned) {
        complaints.push(format!(
            "they do not hold each of the run's {planned} faults exactly once"
        ));
    }
    complaints
}

/// What is wrong with a shard by itself.
fn flaw(part: &Part, shard: Shard, planned: usize) -> Option<String> {
    let (name, evidence) = (&part.name, &part.evidence);
    if !evidence.complete {
        return Some(unfinished(part));
    }
    let ids: BTreeSet<&str> = evidence.faults.iter().map(|it| it.id.as_str()).collect();
    let is_as_planned =
        [ids.len(), evidence.faults.len()] == [planned; 2] && ids.iter().all(|id| shard.holds(id));
    (!is_as_planned).then(|| {
        format!("`{name}` does not hold the {planned} faults that were planned for shard {shard}")
    })
}

/// The first thing that shows two shards to be of different runs.
fn difference(one: &Part, other: &Part) -> Option<&'static str> {
    let (one, other) = (&one.evidence, &other.evidence);
    let (a, b) = (&one.scope, &other.scope);
    let count = |scope: &Scope| scope.shard.map(|shard| shard.count);
    let whole = |scope: &Scope| scope.shard_plan.as_ref().map(|plan| plan.whole.clone());
    let keys = |it: &Evidence| BTreeSet::from_iter(it.tests.iter().map(TestEntry::key));
    let both_ran = !one.tests.is_empty() && !other.tests.is_empty();
    Some(if count(a) != count(b) {
        "the number of shards differs"
    } else if a.sources != b.sources {
        "the sources differ"
    } else if a.toolchain != b.toolchain {
        "the toolchain differs"
    } else if a.cargo_arguments != b.cargo_arguments {
        "the packages, features, targets or profile differ"
    } else if whole(a) != whole(b) {
        "the families, filters or diff chose other faults"
    } else if a.seeds != b.seeds {
        "the seeds differ"
    } else if one.fingerprint != other.fingerprint || !is_same_request(a, b) {
        "the options, flags, platform or version of Touchstone differ"
    } else if both_ran && keys(one) != keys(other) {
        "it ran other tests"
    } else {
        return None;
    })
}

/// `left_out` is not compared: a shard that ran out of time says so there, and is named as unfinished.
fn is_same_request(one: &Scope, other: &Scope) -> bool {
    let request = |scope| Scope {
        left_out: Vec::new(),
        ..whole_scope(scope)
    };
    request(one) == request(other)
}
