//! Keeps the faults that are meant for a branch with no other.

use crate::faults::branches::{FaultsByPlace, branches_of};
use crate::faults::operators::{LAST_RESORTS, catalogue};
use crate::faults::walk::Candidate;
use crate::model::{BranchKind, Fault, Form, SourceFile};
use std::collections::HashSet;

/// A long constructor would otherwise get one for each of its fields.
const MAX_IN_A_BRANCH: usize = 3;

/// A user's pattern does not count as another fault, since it must not change the built-in ones.
pub fn drop_needless(file: &SourceFile, candidates: &mut Vec<Candidate>) {
    let is_last_resort = |fault: &Fault| LAST_RESORTS.contains(&&*fault.operator);
    let built_in = HashSet::<&str>::from_iter(catalogue().iter().map(|it| it.name));
    let others = candidates.iter().map(|it| &it.fault);
    let others = others.filter(|it| !is_last_resort(it) && built_in.contains(&*it.family));
    let by_place = FaultsByPlace::new(others.filter(|it| is_likely_viable(it)));
    let branches = branches_of(file);
    let room = |branch| by_place.of(branch).next().map_or(MAX_IN_A_BRANCH, |_| 0);
    let mut room = Vec::from_iter(branches.iter().copied().map(room));
    let innermost = |offset: usize| {
        let begun = branches.partition_point(|it| it.span.start <= offset);
        branches[..begun]
            .iter()
            .rposition(|it| it.body.holds(offset))
    };
    candidates.retain(|Candidate { fault, .. }| {
        let takes_room = |index: usize| {
            let is_meant = match fault.form {
                Form::Branch { body } => body == branches[index].body,
                _ => !matches!(branches[index].kind, BranchKind::Arm | BranchKind::Else),
            };
            let has_room = is_meant && room[index] > 0;
            room[index] -= usize::from(has_room);
            has_room
        };
        !is_last_resort(fault) || innermost(fault.span.start).is_some_and(takes_room)
    });
}

/// Many types have no default, and a constructor's name is a guess.
fn is_likely_viable(fault: &Fault) -> bool {
    let guesses = ["default()", "::from(", "::from_iter("];
    !(fault.edits.iter()).any(|edit| guesses.iter().any(|it| edit.replacement.contains(it)))
}
