//! The accepted survivors that must be judged too, so that no entry is lost or handed on unseen.

use super::Diff;
use crate::change::{Mark, MarkKind};
use crate::evidence::AcceptedSurvivor;
use crate::faults::function_hash;
use crate::model::Fault;
use itertools::Itertools;
use std::collections::HashSet;

/// The ids and names of their faults. `chosen` are those of `faults` that the diff affects anyway.
pub fn unsettled<'a, 'f>(
    diff: &Diff<'a>,
    marks: &[Mark],
    faults: &[Fault],
    chosen: impl Iterator<Item = &'f Fault>,
) -> HashSet<&'a str> {
    let in_code = marks.iter().filter(|mark| mark.kind != MarkKind::Doc);
    let changed: HashSet<(&str, &str)> = in_code
        .filter_map(|mark| Some((mark.file.path.as_str(), mark.item?.name())))
        .collect();
    let ids: HashSet<&str> = faults.iter().map(|fault| fault.id.as_str()).collect();
    let has_lost_its_id = |entry: &AcceptedSurvivor| {
        let function = entry.function.as_deref().unwrap_or_default();
        let name = function.rsplit("::").next().unwrap_or_default();
        changed.contains(&(entry.file.as_str(), name)) && !ids.contains(entry.id.as_str())
    };

    let hashes: HashSet<String> = chosen
        .filter_map(|fault| {
            let file = diff.project.file(&fault.file)?;
            Some((file, file.item_at(fault.span.start)?.span))
        })
        .unique_by(|&(file, span)| (&file.path, span))
        .filter_map(|(file, span)| function_hash(file, span.end - 1))
        .collect();
    // An entry whose fault is not in the run would follow the same change in a function like its own.
    let may_stray = |entry: &AcceptedSurvivor| {
        (entry.function_hash.as_ref()).is_some_and(|hash| hashes.contains(hash))
    };

    let entries = diff.accepted.survivors.iter();
    let entries = entries.filter(|entry| has_lost_its_id(entry) || may_stray(entry));
    entries.flat_map(|it| [&*it.id, &it.fault]).collect()
}
