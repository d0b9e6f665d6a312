//! What a run has to say to a reviewer, whichever CI system shows it.

use crate::analysis::{GateDetail, GateLine, GateOutcome};
use crate::evidence::FaultEntry;
use crate::model::tidy;
use crate::report::Gated;
use crate::report::gated::explanation;
use crate::report::hunks::changed_lines;
use crate::report::words::{printable, printable_line};
use itertools::Itertools;
use std::collections::HashSet;

/// A longer run of changed lines is abridged, so that a message stays a margin note.
const LONGEST_RUN: usize = 6;
const MESSAGE_CHARACTERS: usize = 2000;

pub struct Alert<'a> {
    pub level: Level,
    /// The gate's check that raises it, or `survivors`, `refused` or `note`.
    pub check: String,
    /// One line. It holds no line number, so that it outlasts edits elsewhere.
    pub title: String,
    pub place: Option<Place>,
    pub fault: Option<&'a FaultEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// It keeps the gate from holding.
    Error,
    Warning,
    Note,
}

pub struct Place {
    /// Relative to the repository's root.
    pub path: String,
    pub line: u32,
    pub end_line: u32,
    /// The end is exclusive.
    pub columns: Option<(u32, u32)>,
}

/// Everything that the gate holds against the run, and the survivors that it lets pass without
/// their being accepted. The most urgent come first, so that a limit cuts off the least.
pub fn alerts<'a>(run: &Gated<'a>, workspace: &str) -> Vec<Alert<'a>> {
    let (evidence, gate) = (run.evidence, run.gate);
    let refusals = gate.refusals.iter();
    let mut alerts: Vec<_> = refusals
        .map(|refusal| Alert::general(Level::Error, "refused", refusal))
        .collect();
    for line in &gate.lines {
        let Some(level) = level_of(line) else {
            continue;
        };
        let found = format!("{}: {}", line.name, line.summary);
        if line.details.is_empty() {
            alerts.push(Alert::general(level, &line.name, &found));
        }
        for detail in &line.details {
            let title = match (&detail.at, detail.fault) {
                (None, None) => &format!("{found}; {}", detail.text),
                _ => &detail.text,
            };
            let fault = detail.fault.map(|index| &evidence.faults[index as usize]);
            alerts.push(Alert {
                place: place_of(detail, fault, workspace),
                fault,
                ..Alert::general(level, &line.name, title)
            });
        }
    }

    let raised = alerts.iter().filter_map(|alert| alert.fault);
    let raised: HashSet<_> = raised.map(|fault| &fault.id).collect();
    let survivors = evidence.faults.iter().filter(|fault| {
        let is_missed = fault.verdict.is_missed();
        is_missed && run.excuse(fault).is_none() && !raised.contains(&fault.id)
    });
    alerts.extend(survivors.map(|fault| {
        let title = format!("{}: {}", fault.name, fault.verdict.as_str());
        Alert {
            place: Place::of_fault(fault, workspace),
            fault: Some(fault),
            ..Alert::general(Level::Warning, "survivors", &title)
        }
    }));

    let notes = gate.notes.iter().chain(&evidence.notices);
    alerts.extend(notes.map(|note| Alert::general(Level::Note, "note", note)));
    alerts.sort_by_key(|alert| {
        let is_noise = alert.fault.is_some_and(|fault| fault.noise.is_some());
        let is_new = alert.fault.is_some_and(|fault| run.is_new(fault));
        (alert.level, alert.place.is_some(), is_noise, !is_new)
    });
    alerts
}

fn level_of(line: &GateLine) -> Option<Level> {
    match line.outcome {
        GateOutcome::Failed => Some(Level::Error),
        GateOutcome::NotYetBinding { would_pass, .. } => (!would_pass).then_some(Level::Warning),
        GateOutcome::Passed | GateOutcome::NotJudged => None,
    }
}

fn place_of(detail: &GateDetail, fault: Option<&FaultEntry>, workspace: &str) -> Option<Place> {
    match (&detail.at, fault) {
        (Some((file, line)), Some(fault)) if (file, *line) == (&fault.file, fault.line) => {
            Place::of_fault(fault, workspace)
        }
        (Some((file, line)), _) => Place::of_line(file, *line, workspace),
        (None, fault) => Place::of_fault(fault?, workspace),
    }
}

impl Alert<'_> {
    pub fn general(level: Level, check: &str, title: &str) -> Self {
        Alert {
            level,
            check: check.to_owned(),
            title: shortened(printable_line(title)),
            place: None,
            fault: None,
        }
    }

    /// The title and, for a fault, what was seen, what it changes and where to learn more.
    pub fn message(&self) -> String {
        let Some(fault) = self.fault else {
            return self.title.clone();
        };
        let mut lines = vec![self.title.clone()];
        lines.extend(explanation(fault));
        let noise = fault.noise.as_ref().filter(|_| fault.verdict.is_survivor());
        lines.extend(noise.map(|why| format!("Likely noise: {why}")));
        lines.extend(changed_lines(&fault.patch, &fault.file, LONGEST_RUN));
        let message = shortened(lines.iter().map(|line| printable(line)).join("\n"));
        format!("{message}\nMore: cargo touchstone explain {}", fault.id)
    }

    /// Its check as an identifier: `score (classic)` is `score-classic`.
    pub fn rule(&self) -> String {
        let words = self.check.split(|c: char| !c.is_alphanumeric());
        words.filter(|word| !word.is_empty()).join("-")
    }
}

fn shortened(text: String) -> String {
    match text.char_indices().nth(MESSAGE_CHARACTERS) {
        Some((end, _)) => format!("{} (cut short)", &text[..end]),
        None => text,
    }
}

impl Place {
    /// Stands in where a format demands a place and an alert has none.
    pub fn of_manifest(workspace: &str) -> Place {
        let path = in_repository(workspace, "Cargo.toml");
        Place::whole_line(path.unwrap_or_else(|| "Cargo.toml".into()), 1)
    }

    fn of_fault(fault: &FaultEntry, workspace: &str) -> Option<Place> {
        Some(Place {
            end_line: fault.end_line,
            columns: Some((fault.column, fault.end_column)),
            ..Place::of_line(&fault.file, fault.line, workspace)?
        })
    }

    fn of_line(file: &str, line: u32, workspace: &str) -> Option<Place> {
        Some(Place::whole_line(in_repository(workspace, file)?, line))
    }

    fn whole_line(path: String, line: u32) -> Place {
        Place {
            path,
            line,
            end_line: line,
            columns: None,
        }
    }
}

/// `None` for a file outside the repository.
fn in_repository(workspace: &str, file: &str) -> Option<String> {
    let path = tidy(format!("./{workspace}/{file}"));
    (!path.starts_with("..")).then(|| path.as_str().replace('\\', "/"))
}

#[cfg(test)]
mod tests {
    use super::super::sample;
    use super::*;
    use crate::evidence::sample::fault;

    #[test]
    fn only_what_needs_attention_is_raised_and_the_urgent_comes_first() {
        let run = sample::failing();
        let alerts = alerts(&run.gated(), "");
        let seen: Vec<_> = alerts.iter().map(|a| (a.level, a.title.as_str())).collect();
        let expected = [
            (Level::Error, "score (classic): below the floor"),
            (Level::Error, sample::AWKWARD),
            (Level::Warning, "K4 is inert"),
            (Level::Warning, "tolerated: unreached"),
            (Level::Warning, "flaky: flaky"),
            (Level::Note, "Only the diff was judged."),
        ];
        assert_eq!(seen, expected);
        assert_eq!(alerts[0].rule(), "score-classic");
    }

    #[test]
    fn paths_start_at_the_repository() {
        for (workspace, file, expected) in [
            ("", "src/lib.rs", Some("src/lib.rs")),
            (".", "src/lib.rs", Some("src/lib.rs")),
            ("rust/core/", "src/lib.rs", Some("rust/core/src/lib.rs")),
            ("rust", "../specs/a.md", Some("specs/a.md")),
            ("rust", "../../outside.rs", None),
        ] {
            assert_eq!(in_repository(workspace, file).as_deref(), expected);
        }
    }

    #[test]
    fn a_message_is_cut_short_but_keeps_its_pointer() {
        let run = sample::SampleRun::of([fault(&"é".repeat(3000)).with(|it| it.id = "3f".into())]);
        let message = alerts(&run.gated(), "")[0].message();
        assert!(message.chars().count() < 2100);
        assert!(message.ends_with(
            "é (cut short)
More: cargo touchstone explain 3f"
        ));
    }
}
