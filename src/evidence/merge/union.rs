//! Joins runs of the same sources under different features or platforms.

use super::{Part, all_of, both, branches, refuse, suite, unfinished, verdict_of};
use crate::evidence::{Evidence, FaultEntry, Killer, Scope};
use crate::model::{FileEntry, Verdict};
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

const HELP: &str = "`--union` takes finished runs of the same sources; merge shards first";

pub fn merge_union(mut parts: Vec<Part>) -> Result<Evidence> {
    refuse("these runs cannot be joined:", complaints(&parts), HELP)?;
    let mut scope = scope(&parts);
    let ran = parts.iter().flat_map(|part| &part.evidence.tests);
    let ran: HashSet<&str> = ran.map(|test| test.name.as_str()).collect();
    (scope.tests_left_out).retain(|test| !ran.contains(test.name.as_str()));

    // A test that is steady in one setting can kill there.
    let joined = suite::join(&mut parts, |one, other| one && other);
    let prints = parts.iter().map(|part| part.evidence.fingerprint.as_str());
    let prints = prints.sorted().dedup().join(" ");
    let (files, notices) = (files(&parts), all_of(&parts, |it| &it.notices));
    let branches = branches(&parts);
    let first = parts.into_iter().next().context("no run was given")?;
    Ok(Evidence {
        fingerprint: blake3::hash(prints.as_bytes()).to_hex()[..32].to_owned(),
        scope,
        tests: joined.tests,
        faults: faults(joined.faults),
        assertions: joined.assertions,
        files,
        branches,
        notices,
        ..first.evidence
    })
}

fn complaints(parts: &[Part]) -> Vec<String> {
    let complaint = |(index, part): (usize, &Part)| {
        let (name, evidence) = (&part.name, &part.evidence);
        let is_same = |it: &&Part| {
            it.evidence.fingerprint == evidence.fingerprint
                && it.evidence.scope == evidence.scope
                && (it.evidence.faults.iter().map(|fault| &fault.id))
                    .eq(evidence.faults.iter().map(|fault| &fault.id))
        };
        if let Some(shard) = evidence.scope.shard {
            Some(format!("`{name}` is only shard {shard} of a run"))
        } else if !evidence.complete {
            Some(unfinished(part))
        } else if evidence.scope.sources != parts[0].evidence.scope.sources {
            let first = &parts[0].name;
            Some(format!("`{name}` is of other sources than `{first}`"))
        } else {
            let same = parts[..index].iter().find(is_same)?;
            Some(format!("`{name}` repeats the run of `{}`", same.name))
        }
    };
    parts.iter().enumerate().filter_map(complaint).collect()
}

fn scope(parts: &[Part]) -> Scope {
    let scopes = || parts.iter().map(|part| &part.evidence.scope);
    let first = scopes().next().cloned().unwrap_or_default();
    let families = all_of(parts, |it| &it.scope.families);
    let mut other_families = all_of(parts, |it| &it.scope.other_families);
    other_families.retain(|family| !families.contains(family));
    let shared = |list: fn(&Scope) -> &Vec<String>| {
        let is_shared = scopes().all(|scope| list(scope) == list(&first));
        Vec::from_iter(list(&first).iter().filter(|_| is_shared).cloned())
    };
    Scope {
        packages: all_of(parts, |it| &it.scope.packages),
        families,
        other_families,
        cargo_arguments: shared(|scope| &scope.cargo_arguments),
        test_arguments: shared(|scope| &scope.test_arguments),
        nextest_arguments: None,
        doctests: scopes().any(|scope| scope.doctests),
        first_kill: scopes().any(|scope| scope.first_kill),
        left_out: all_of(parts, |it| &it.scope.left_out),
        tests_left_out: all_of(parts, |it| &it.scope.tests_left_out),
        joined: scopes().flat_map(commands).collect(),
        ..first.clone()
    }
}

fn commands(scope: &Scope) -> Vec<String> {
    match scope.joined.is_empty() {
        true => vec![scope.test_command()],
        false => scope.joined.clone(),
    }
}

/// A file has the best status that any run gave it.
fn files(parts: &[Part]) -> Vec<FileEntry> {
    let all = parts.iter().flat_map(|part| &part.evidence.files);
    let all = all.sorted_by_key(|file| (Utf8Path::new(&file.path), file.status));
    all.unique_by(|file| &file.path).cloned().collect()
}

fn faults(by_part: Vec<Vec<FaultEntry>>) -> Vec<FaultEntry> {
    let (mut all, mut by_id) = (Vec::<FaultEntry>::new(), HashMap::new());
    for fault in by_part.into_iter().flatten() {
        // The runs may be of different releases.
        let id = fault.oldest_id().to_owned();
        let index = *by_id.entry(id).or_insert(all.len());
        match all.get_mut(index) {
            Some(known) => *known = join(std::mem::take(known), fault),
            None => all.push(fault),
        }
    }
    all.sort_by_cached_key(|fault| {
        let place = (Utf8PathBuf::from(&fault.file), fault.line, fault.column);
        fault.claims.is_none().then_some(place)
    });
    all
}

fn join(one: FaultEntry, other: FaultEntry) -> FaultEntry {
    let weight = |fault: &FaultEntry| match fault.verdict {
        Verdict::Killed | Verdict::Timeout => 4,
        Verdict::Survived | Verdict::Unreached | Verdict::Flaky => 3,
        Verdict::Unviable => 2,
        // A run that does not select its package excludes it, compiled or not.
        Verdict::NotCompiled => 1,
        Verdict::Excluded => 0,
    };
    let (mut best, other) = match weight(&other) > weight(&one) {
        true => (other, one),
        false => (one, other),
    };
    if !other.verdict.is_viable() {
        return best;
    }
    let lists = [best.killers.take(), other.killers].into_iter().flatten();
    let mut killers: Vec<Killer> = lists.flatten().collect();
    killers.sort_by_key(|kill| (kill.test, kill.cause));
    killers.dedup_by_key(|kill| kill.test);
    let no_killers = |mut tests: Vec<u32>| {
        tests.retain(|&test| killers.iter().all(|kill| kill.test != test));
        tests
    };
    best.unstable = both(best.unstable, other.unstable).map(no_killers);
    let undecided = both(best.undecided.take(), other.undecided);
    best.set_undecided(undecided.map(no_killers));
    best.killers = Some(killers);
    best.reached_by = both(best.reached_by, other.reached_by);
    best.differs_in = both(best.differs_in, other.differs_in);
    let never_differs = best.differs_in.as_ref().is_some_and(Vec::is_empty);
    best.never_seen = (best.never_seen.or(other.never_seen)).filter(|_| never_differs);
    best.verdict = verdict_of(&best);
    best.sighting = (best.sighting.or(other.sighting)).filter(|_| best.verdict.is_survivor());
    best
}
