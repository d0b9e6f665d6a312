//! Makes one body of evidence from several. The rules and findings are left to be judged afresh.

mod shards;
mod suite;
#[cfg(test)]
mod tests;
mod union;

pub use shards::merge_shards;
pub use union::merge_union;

use super::{BranchEntry, Evidence, FaultEntry};
use crate::model::{Cause, Verdict};
use anyhow::{Result, bail};
use camino::Utf8Path;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::hash::Hash;

/// Evidence, with the name by which the user knows it.
pub struct Part {
    pub name: String,
    pub evidence: Evidence,
}

fn refuse(what: &str, complaints: Vec<String>, help: &str) -> Result<()> {
    if !complaints.is_empty() {
        bail!("{what}\n  {}\nhelp: {help}", complaints.join("\n  "));
    }
    Ok(())
}

fn unfinished(part: &Part) -> String {
    format!("`{}` stopped before every fault had its verdict", part.name)
}

/// Each item of each list once, in the order first seen.
fn all_of<'a, T: Clone + Eq + Hash + 'a>(
    parts: &'a [Part],
    list: impl Fn(&'a Evidence) -> &'a Vec<T>,
) -> Vec<T> {
    let all = parts.iter().flat_map(|part| list(&part.evidence));
    all.unique().cloned().collect()
}

/// A branch is compiled, and entered, if it is in any part.
fn branches(parts: &[Part]) -> Vec<BranchEntry> {
    let mut all = BTreeMap::new();
    for branch in parts.iter().flat_map(|part| &part.evidence.branches) {
        let place = (Utf8Path::new(&branch.file), branch.line, branch.column);
        let known: &mut BranchEntry = all.entry(place).or_insert_with(|| branch.clone());
        known.entered = known.entered.max(branch.entered);
        known.faults = known
            .faults
            .iter()
            .chain(&branch.faults)
            .unique()
            .cloned()
            .collect();
        if branch.entered.is_some() && branch.counts() {
            known.status = None;
        } else if known.entered.is_none() && !branch.counts() {
            known.status = branch.status;
        }
    }
    all.into_values().collect()
}

/// The verdict of a fault that was run, from its killers.
fn verdict_of(fault: &FaultEntry) -> Verdict {
    if fault.kills().iter().any(|kill| kill.cause != Cause::Hang) {
        Verdict::Killed
    } else if !fault.kills().is_empty() {
        Verdict::Timeout
    } else if fault.unstable.iter().flatten().next().is_some() {
        Verdict::Flaky
    } else if fault.reached_by.as_ref().is_some_and(Vec::is_empty) {
        Verdict::Unreached
    } else {
        Verdict::Survived
    }
}

/// The indexes of both, if both are known.
fn both(one: Option<Vec<u32>>, other: Option<Vec<u32>>) -> Option<Vec<u32>> {
    Some(one?.into_iter().chain(other?).sorted().dedup().collect())
}
