//! What changed since older evidence.

use super::screen::Screen;
use crate::analysis::{Tally, compare};
use crate::evidence::Evidence;
use crate::report::Gated;
use crate::report::phrases::{counts, label_with_id, limits};
use crate::report::test_names::TestNames;
use crate::report::words::{count, percent};

pub fn comparison(old: &Evidence, new: &Evidence) -> String {
    let found = compare(old, new);
    let mut screen = Screen::default();
    let closed = found.closed.iter().map(|fault| label_with_id(fault));
    screen.list("Closed survivors", closed);
    let opened = found.opened.iter().map(|(fault, before)| match before {
        Some(verdict) => format!("{} (was {})", label_with_id(fault), verdict.as_str()),
        None => format!("{} (not in the older evidence)", label_with_id(fault)),
    });
    screen.list("New survivors", opened);
    let vanished = found.vanished.iter().map(|fault| label_with_id(fault));
    screen.list("Survivors that are gone, or no longer count", vanished);

    let names = TestNames::of(old);
    if !found.weakened.is_empty() {
        let number = found.weakened.len();
        screen.heading(format!("Faults that lost killers ({number})"));
    }
    for weakened in &found.weakened {
        screen.line(format!("  {}", label_with_id(weakened.fault)));
        for &test in &weakened.now_pass {
            screen.line(format!("    {} now passes", names.get(test)));
        }
        for &test in &weakened.gone {
            screen.line(format!("    {} no longer runs", names.get(test)));
        }
    }

    screen.gap();
    let (closed, opened, open) = (found.closed.len(), found.opened.len(), found.still_open);
    let survivors = format!("{closed} closed, {opened} new, {open} unchanged");
    screen.field("Survivors", survivors);
    let unknown = counts([
        (
            found.not_judged,
            "of the older survivors had no verdict in this run",
        ),
        (
            found.killers_unknown,
            "of the caught faults stopped at a first kill",
        ),
    ]);
    screen.fields("Not compared", Some(unknown).filter(|it| !it.is_empty()));
    screen.fields("Older run", limits(old));
    screen.fields("This run", limits(new));
    let (before, now): (Vec<_>, Vec<_>) = found.shared.iter().copied().unzip();
    let [before, now] = [before, now].map(|faults| percent(Tally::of(faults).score()));
    let shared = count(found.shared.len(), "fault");
    let score = format!("{before} before, {now} now, over the {shared} that both runs judged");
    screen.field("Score", score);
    screen.finish()
}

/// Empty if there is no earlier run.
pub fn since_earlier(run: &Gated) -> String {
    run.since.as_ref().map_or(String::new(), |since| {
        let (closed, new) = (since.closed.len(), since.new_survivors().count());
        format!("Survivors since the last whole run: closed {closed}, new {new}.\n")
    })
}
