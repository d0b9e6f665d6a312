//! The gate's lines, for the terminal and for the evidence document.

use super::words::{abridged, bold, printable_line};
use crate::analysis::{GateDetail, GateOutcome, GateReport, GateVerdict};
use anstyle::AnsiColor;
use itertools::Itertools;
use std::fmt::Write;

/// A check's details beyond this many are only counted: the other reports list every fault.
const SHOWN: usize = 20;
/// The document's counts must stay on its first screen, and its survivors follow them in full.
const SHOWN_IN_DOCUMENT: usize = 5;

pub fn gate_text(report: &GateReport) -> String {
    let mut out = String::new();
    let width = report.lines.iter().map(|line| line.name.chars().count());
    let width = width.max().unwrap_or_default();
    for line in &report.lines {
        let style = bold(match line.outcome {
            GateOutcome::Passed => AnsiColor::Green,
            GateOutcome::Failed => AnsiColor::Red,
            GateOutcome::NotYetBinding { .. } | GateOutcome::NotJudged => AnsiColor::Yellow,
        });
        let (name, outcome) = (printable_line(&line.name), line.outcome);
        let summary = &line.summary;
        let _ = writeln!(out, "{name:width$}  {style}{outcome}{style:#}: {summary}");
        let located = |detail: &GateDetail| match &detail.at {
            Some((file, line)) => printable_line(&format!("{file}:{line}: {}", detail.text)),
            None => printable_line(&detail.text),
        };
        for detail in abridged(line.details.iter().map(located), SHOWN) {
            let _ = writeln!(out, "    {detail}");
        }
    }
    for note in &report.notes {
        let _ = writeln!(out, "note: {}", printable_line(note));
    }
    let red = bold(AnsiColor::Red);
    for refusal in &report.refusals {
        let _ = writeln!(out, "{red}error{red:#}: {}", printable_line(refusal));
    }
    let style = match report.verdict() {
        GateVerdict::Holds => bold(AnsiColor::Green),
        GateVerdict::Fails | GateVerdict::Refused => red,
    };
    out + &format!("{style}{}{style:#}\n", sentence(report))
}

/// Plain sentences for the evidence document, with no line numbers.
pub fn gate_lines(report: &GateReport) -> Vec<String> {
    let refusals = report.refusals.iter().map(|why| format!("refused: {why}"));
    let mut lines: Vec<String> = refusals.collect();
    // Every check comes before any detail, since the document may cut the list short.
    for line in &report.lines {
        lines.push(format!("{} {}: {}", line.name, line.outcome, line.summary));
    }
    for line in &report.lines {
        let details = line.details.iter().map(|detail| detail.text.clone());
        let details = abridged(details, SHOWN_IN_DOCUMENT);
        lines.extend(details.iter().map(|text| format!("{}: {text}", line.name)));
    }
    lines.extend(report.notes.iter().cloned());
    lines
}

fn sentence(report: &GateReport) -> &'static str {
    let mut outcomes = report.lines.iter().map(|line| line.outcome);
    let is_unjudged = outcomes.contains(&GateOutcome::NotJudged);
    match report.verdict() {
        GateVerdict::Holds if is_unjudged => "The gate holds, as far as this run can tell.",
        GateVerdict::Holds => "The gate holds.",
        GateVerdict::Fails => "The gate fails.",
        GateVerdict::Refused => "The gate refuses this evidence.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::{evidence, fault};

    fn report(survivors: usize) -> GateReport {
        let faults = (0..survivors).map(|number| fault(&format!("<{number}>")));
        let evidence = evidence(&["adds"], faults);
        let today = jiff::civil::date(2027, 1, 1);
        crate::analysis::gate(&evidence, &Default::default(), &Default::default(), today)
    }

    fn plain(report: &GateReport) -> String {
        anstream::adapter::strip_str(&gate_text(report)).to_string()
    }

    #[test]
    fn only_the_terminal_shows_line_numbers() {
        let (report, id) = (report(1), fault("<0>").id);
        let summary = "failed: 0 of 1 caught, 1 neither caught nor accepted";
        assert_eq!(
            plain(&report),
            format!(
                "survivors  {summary}\n    src/lib.rs:2: <0> ({id}): survived\nThe gate fails.\n"
            )
        );
        assert_eq!(
            gate_lines(&report),
            [
                format!("survivors {summary}"),
                format!("survivors: <0> ({id}): survived")
            ]
        );
    }

    #[test]
    fn long_lists_are_counted_and_refusals_give_their_cause() {
        assert!(plain(&report(SHOWN + 3)).contains("\n    and 3 more\n"));
        assert!(plain(&report(0)).starts_with("error: there is no fault to judge"));
    }
}
