//! Annotations and the step summary of GitHub Actions.

use super::alert::{Alert, Level, alerts};
use super::limit::Limit;
use crate::analysis::{GateVerdict, Tally};
use crate::report::Gated;
use crate::report::markdown::escape::{code, fenced, text};
use crate::report::markdown::row;
use crate::report::words::{count, percent};

/// GitHub shows this many annotations of each level for a step, and drops the rest unsaid.
const ANNOTATIONS_A_LEVEL: usize = 10;

/// GitHub refuses a summary above 1 MiB. The margin is for the last sentence and for other writers.
const SUMMARY_BYTES: usize = 1_000_000;

/// Workflow commands for standard output.
pub fn github_annotations(run: &Gated, workspace: &str) -> String {
    let alerts = alerts(run, workspace);
    let mut commands = Vec::new();
    for of_a_level in alerts.chunk_by(|a, b| a.level == b.level) {
        // One notice is kept for saying what is cut off.
        let room = ANNOTATIONS_A_LEVEL - usize::from(of_a_level[0].level == Level::Note);
        commands.extend(of_a_level.iter().take(room).map(command));
    }
    if commands.len() < alerts.len() {
        let cut_off = format!(
            "GitHub's limit leaves out {} of {} annotations. See the step summary.",
            alerts.len() - commands.len(),
            alerts.len()
        );
        commands.push(command(&Alert::general(Level::Note, "note", &cut_off)));
    }
    commands.concat()
}

fn command(alert: &Alert) -> String {
    let level = match alert.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let mut properties = String::new();
    if let Some(place) = &alert.place {
        let (file, line, end_line) = (property(&place.path), place.line, place.end_line);
        properties = format!("file={file},line={line},endLine={end_line},");
        if let Some((start, end)) = place.columns.filter(|_| line == end_line) {
            properties += &format!("col={start},endColumn={end},");
        }
    }
    let title = property(&format!("Touchstone: {}", alert.check));
    let message = data(&alert.message());
    format!("::{level} {properties}title={title}::{message}\n")
}

fn data(raw: &str) -> String {
    let escaped = raw.replace('%', "%25");
    escaped.replace('\r', "%0D").replace('\n', "%0A")
}

fn property(raw: &str) -> String {
    data(raw).replace(':', "%3A").replace(',', "%2C")
}

/// Markdown to append to the file that `GITHUB_STEP_SUMMARY` names.
pub fn github_summary(run: &Gated, workspace: &str) -> String {
    let mut summary = overview(run);
    let alerts = alerts(run, workspace);
    let limit = Limit {
        items: usize::MAX,
        bytes: SUMMARY_BYTES.saturating_sub(summary.len()),
    };
    // What concerns the whole run goes first, where no flood of survivors can push it out.
    let (general, placed): (Vec<_>, Vec<_>) = alerts.iter().partition(|a| a.place.is_none());
    let is_new = |alert: &&Alert| alert.fault.is_some_and(|it| run.is_new(it));
    let (new, others): (Vec<_>, Vec<_>) = placed.into_iter().partition(is_new);
    let of_others = if new.is_empty() {
        ""
    } else {
        "### Other findings\n\n"
    };
    let sections = [
        ("", general),
        ("### New survivors\n\n", new),
        (of_others, others),
    ];
    let entries = sections.into_iter().flat_map(|(heading, alerts)| {
        let headings = std::iter::once(heading).chain(std::iter::repeat(""));
        headings
            .zip(alerts)
            .map(|(heading, it)| format!("{heading}{}", entry(it)))
    });
    let entries = limit.take(entries, String::len);
    summary += &entries.concat();
    if entries.len() < alerts.len() {
        summary += &format!(
            "\nGitHub's size limit leaves out {} of {} entries. Run `cargo touchstone report` on the evidence for the rest.\n",
            alerts.len() - entries.len(),
            alerts.len()
        );
    }
    summary
}

fn overview(run: &Gated) -> String {
    let verdict = match run.gate.verdict() {
        GateVerdict::Holds => "holds",
        GateVerdict::Fails => "fails",
        GateVerdict::Refused => "refuses this evidence",
    };
    let tally = Tally::of(&run.evidence.faults);
    let mut overview = format!(
        "## Touchstone: the gate {verdict}\n\n\
         **Score {}** ({} of {} caught), assertion score {}, {}.\n\n",
        percent(tally.score()),
        tally.caught(),
        count(tally.viable(), "viable fault"),
        percent(tally.assertion_score()),
        count(tally.survivors(), "survivor"),
    );
    if !run.gate.lines.is_empty() {
        overview += "| Check | Outcome | What was found |\n|---|---|---|\n";
        for line in &run.gate.lines {
            let (name, found) = (text(&line.name), text(&line.summary));
            overview += &row([name, line.outcome.to_string(), found]);
        }
        overview.push('\n');
    }
    overview
}

fn entry(alert: &Alert) -> String {
    let place = alert.place.as_ref();
    let place = place.map(|at| format!(" at {}", code(&format!("{}:{}", at.path, at.line))));
    let (place, title) = (place.unwrap_or_default(), text(&alert.title));
    let message = alert.message();
    let rest = message.split_once('\n');
    let rest = rest.map(|(_, rest)| fenced("diff", rest) + "\n");
    let rest = rest.unwrap_or_default();
    format!("**{:?}**{place}: {title}\n\n{rest}", alert.level)
}

#[cfg(test)]
mod tests {
    use super::super::sample;
    use super::*;

    #[test]
    fn commands_are_escaped_and_placed_in_the_repository() {
        let run = sample::failing();
        let commands = github_annotations(&run.gated(), "a,b");
        let commands: Vec<_> = commands.lines().collect();
        assert_eq!(commands.len(), 6);
        let start = "::error file=a%2Cb/src/lib.rs,line=2,endLine=2,col=7,endColumn=8,\
                     title=Touchstone%3A survivors::replace %25 with <b>&\"]]> | ::x%0A";
        assert!(commands[1].starts_with(start), "{}", commands[1]);
        assert!(commands[1].contains("%0ATests reach it, and none fails.%0A- a + b%0A+ a - b%0A"));
        let over_two_lines = "::warning file=a%2Cb/src/lib.rs,line=2,endLine=3,title=";
        assert!(commands[3].starts_with(over_two_lines), "{}", commands[3]);
    }

    #[test]
    fn annotations_beyond_the_limit_are_counted() {
        let annotations = |n| github_annotations(&sample::survivors(n).gated(), "");
        assert!(!annotations(10).contains("::notice"));
        assert_eq!(annotations(13).matches("::warning").count(), 10);
        assert!(annotations(13).contains("leaves out 3 of 13 annotations"));
    }

    #[test]
    fn the_summary_gives_the_scores_the_checks_and_each_alert() {
        let run = sample::failing();
        let summary = github_summary(&run.gated(), "rust");
        for expected in [
            "## Touchstone: the gate fails\n",
            "**Score 33.3%** (2 of 6 viable faults caught), assertion score 16.6%, 3 survivors.",
            "| rules | would fail; binds on 2027-03-01 | 0 of 1 enforced |\n",
            "**Error** at `rust/src/lib.rs:2`: replace % with \\<b>",
            "**Note**: Only the diff was judged.",
        ] {
            assert!(summary.contains(expected), "{expected} in {summary}");
        }
        assert!(!summary.contains("leaves out"));
    }

    #[test]
    fn new_survivors_have_a_section_of_their_own() {
        let mut run = sample::survivors(3);
        assert!(!github_summary(&run.gated(), "").contains("###"));
        run.evidence.faults[2].in_changed_code = true;
        let summary = github_summary(&run.gated(), "");
        let (new, old) = summary.split_once("### Other findings").unwrap();
        let new = new.split_once("### New survivors").unwrap().1;
        assert!(new.contains(&format!("explain {}", run.evidence.faults[2].id)));
        assert_eq!(
            [new, old].map(|it| it.matches("**Warning**").count()),
            [1, 2]
        );
    }

    #[test]
    fn a_long_summary_stops_below_a_mebibyte_and_says_so() {
        let summary = github_summary(&sample::survivors(9000).gated(), "");
        let left_out = 9000 - summary.matches("**Warning**").count();
        assert!(summary.len() < 1 << 20);
        assert!(summary.contains(&format!("leaves out {left_out} of 9000 entries")));
    }
}
