//! Where the two engines differ.

use super::screen::Screen;
use crate::analysis::Answer;
use crate::model::Fault;
use crate::project::Project;
use crate::report::words::count;

/// A fault with the switch engine's answer, then the rebuild engine's.
type Pair<'a> = (&'a Fault, Answer, Answer);

/// `settled` holds the faults whose killers differed at first, and not when judged with more care.
pub fn verification(
    project: &Project,
    differing: &[Pair],
    settled: &[Pair],
    judged: usize,
    switched: usize,
) -> String {
    let mut screen = Screen::default();
    for (title, pairs) in [("settled", settled), ("differs", differing)] {
        for (fault, switch, rebuild) in pairs {
            let Some(file) = project.file(&fault.file) else {
                continue;
            };
            let (name, id, line) = (&fault.name, &fault.id, file.text.line_of(fault.span.start));
            screen.heading(format!("{title}: {}:{line}: {name} [{id}]", fault.file));
            for (engine, own, other) in [("switch", switch, rebuild), ("rebuild", rebuild, switch)]
            {
                let (verdict, killers) = (own.verdict.as_str(), count(own.killers.len(), "test"));
                screen.line(format!("  {engine}: {verdict} by {killers}"));
                own.killers
                    .difference(&other.killers)
                    .for_each(|test| screen.line(format!("    only here: {test}")));
            }
            if file.text.as_str().contains("unsafe") {
                screen.line("  note: this file has unsafe code; a fault that makes it undefined may behave differently in each build");
            }
        }
    }
    let differences = match differing.len() {
        0 => "no difference".to_owned(),
        some => count(some, "difference"),
    };
    screen.heading(format!(
        "{} verified, {switched} of them switched: {differences}",
        count(judged, "fault")
    ));
    if !settled.is_empty() {
        screen.line(format!("{} had other killers at first, and the same once kills were repeated and stops confirmed", count(settled.len(), "fault")));
    }
    screen.finish()
}
