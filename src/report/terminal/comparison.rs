//! What changed since older evidence.

use super::screen::Screen;
use crate::analysis::{Comparison, Tally};
use crate::evidence::Evidence;
use crate::report::phrases::{counts, label_with_id, limits};
use crate::report::test_names::TestNames;
use crate::report::words::percent;

pub fn comparison(found: &Comparison) -> String {
    let mut screen = Screen::default();
    screen.list(
        "Closed survivors",
        found.closed.iter().map(|it| label_with_id(it)),
    );
    let opened = found.opened.iter().map(|(fault, before)| match before {
        Some(verdict) => format!("{} (was {})", label_with_id(fault), verdict.as_str()),
        None => format!("{} (not in the older evidence)", label_with_id(fault)),
    });
    screen.list("New survivors", opened);
    let vanished = found.vanished.iter().map(|fault| label_with_id(fault));
    screen.list("Survivors that are gone, or no longer count", vanished);

    let names = TestNames::of(found.old);
    if !found.weakened.is_empty() {
        screen.heading(format!(
            "Faults that lost killers ({})",
            found.weakened.len()
        ));
    }
    for weakened in &found.weakened {
        screen.line(format!("  {}", label_with_id(weakened.fault)));
        for (tests, fate) in [
            (&weakened.now_pass, "now passes"),
            (&weakened.gone, "no longer runs"),
        ] {
            for &test in tests {
                screen.line(format!("    {} {fate}", names.get(test)));
            }
        }
    }

    screen.gap();
    let (closed, new, open) = (found.closed.len(), found.opened.len(), found.still_open);
    screen.field(
        "Survivors",
        format!("{closed} closed, {new} new, {open} unchanged"),
    );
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
    screen.fields("Older run", limits(found.old));
    screen.fields("This run", limits(found.new));
    let score = |evidence: &Evidence| percent(Tally::of(&evidence.faults).score());
    screen.field(
        "Score",
        format!("{} before, {} now", score(found.old), score(found.new)),
    );
    screen.finish()
}
