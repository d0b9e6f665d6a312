//! What `suggest` says beside its diff.

use super::screen::Screen;
use crate::analysis::grouped;
use crate::evidence::{Evidence, SuggestedTest, Suggestions};
use crate::report::phrases::{PINNED, label_with_id};
use crate::report::words::count;
use std::collections::HashMap;

pub fn suggestions(evidence: &Evidence, found: &Suggestions) -> String {
    let faults: HashMap<_, _> = evidence
        .faults
        .iter()
        .map(|it| (&it.id, label_with_id(it)))
        .collect();
    let mut screen = Screen::default();
    let left = found.left_open.iter().map(|it| (&it.id, &it.tried));
    screen.list(
        "Left open",
        left.map(|(id, tried)| format!("{}: {tried}", faults[id])),
    );
    for (file, tests) in grouped(found.tests.iter().map(|it| (&it.file, it))) {
        for test in tests {
            let what = if test.is_new {
                "The new test"
            } else {
                "A new assertion in"
            };
            let heading = format!("{what} `{}` ({file}) closes", test.name);
            screen.list(&heading, test.closes.iter().map(|id| faults[id].clone()));
        }
    }
    for bug in &found.possible_bugs {
        screen.list(
            &format!("A possible bug, which no test pins: {}", bug.what),
            bug.code.lines(),
        );
    }
    let closed: usize = found.tests.iter().map(|it| it.closes.len()).sum();
    let tests = count(found.tests.len(), "suggestion");
    let all = count(closed + found.left_open.len(), "survivor");
    screen.gap();
    screen.line(format!("Found {tests}, closing {closed} of {all}."));
    if !found.complete {
        screen.line("The budget ended the search, so another run may find others.");
    }
    if closed > 0 {
        screen.line(PINNED);
    }
    screen.finish()
}

pub(super) fn show(screen: &mut Screen, test: &SuggestedTest) {
    let what = if test.is_new {
        "Suggested test"
    } else {
        "Suggested assertion for"
    };
    screen.list(
        &format!("{what} `{}` ({})", test.name, test.file),
        test.code.lines(),
    );
    screen.line(PINNED);
}
