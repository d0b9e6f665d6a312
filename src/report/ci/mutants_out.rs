//! The `mutants.out` folder of cargo-mutants.

use super::mutant::{Mutant, diff_of};
use crate::evidence::{Evidence, FaultEntry};
use crate::model::Verdict::{self, Flaky, Killed, Survived, Timeout, Unreached, Unviable};
use crate::project::Project;
use crate::report::phrases::label;
use crate::report::words::printable_line;
use jiff::Timestamp;
use serde_json::{Value, json};

pub const OUTCOMES: &str = "outcomes.json";
pub const MUTANTS: &str = "mutants.json";
/// The release whose format this is, and who wrote the file.
const VERSION: &str = concat!("27.1.0+touchstone.", env!("CARGO_PKG_VERSION"));
const BASELINE_LOG: &str = "log/baseline.log";
/// So much of a path goes into a file's name, which may have 255 bytes.
const MAX_PATH_BYTES: usize = 180;
/// The exit code of a cargo whose build or tests fail.
const CARGO_FAILS: u8 = 101;

/// Each list's name, the verdicts in it, and what `outcomes.json` calls them.
pub const LISTS: [(&str, &[Verdict], &str); 4] = [
    ("caught.txt", &[Killed], "CaughtMutant"),
    ("missed.txt", &[Survived, Unreached, Flaky], "MissedMutant"),
    ("timeout.txt", &[Timeout], "Timeout"),
    ("unviable.txt", &[Unviable], "Unviable"),
];

/// Each file's path in the folder, and its text. `outcomes.json` comes first, since it marks the folder as Touchstone's.
pub fn mutants_out(
    evidence: &Evidence,
    project: &Project,
    [start, end]: [Timestamp; 2],
) -> Vec<(String, String)> {
    let baseline = outcome(json!("Baseline"), "Success", BASELINE_LOG, None, Survived);
    let (mut outcomes, mut mutants) = (vec![baseline], Vec::new());
    let tests = evidence.tests.len();
    let mut files = vec![(
        BASELINE_LOG.into(),
        format!("Tests that ran with no fault: {tests}\n"),
    )];
    for (fault, summary) in listed(evidence) {
        let (mutant, stem) = (Mutant::of(fault, project), stem(fault));
        let (log, diff) = (format!("log/{stem}.log"), format!("diff/{stem}.diff"));
        let scenario = json!({ "Mutant": mutant });
        outcomes.push(outcome(scenario, summary, &log, Some(&diff), fault.verdict));
        mutants.push(mutant.with_diff(fault));
        files.extend([(log, log_of(evidence, fault)), (diff, diff_of(fault))]);
    }
    let [caught, missed, timeout, unviable] =
        LISTS.map(|list| listed(evidence).filter(|it| it.1 == list.2).count());
    let outcomes = json!({
        "cargo_mutants_version": VERSION,
        "outcomes": outcomes,
        "total_mutants": mutants.len(),
        "caught": caught,
        "missed": missed,
        "timeout": timeout,
        "unviable": unviable,
        "success": 0,
        "start_time": start,
        "end_time": end,
    });
    let first = [(OUTCOMES, outcomes), (MUTANTS, json!(mutants))];
    let first = first.map(|(name, value)| (name, format!("{value:#}\n")));
    let named = first.into_iter().chain(lists(evidence));
    (named
        .map(|(name, text)| (name.to_owned(), text))
        .chain(files))
    .collect()
}

/// An empty list is written too, to replace an older one.
fn lists(evidence: &Evidence) -> [(&'static str, String); 4] {
    LISTS.map(|(name, _, summary)| {
        let faults = listed(evidence).filter(|it| it.1 == summary);
        (
            name,
            faults
                .map(|it| printable_line(&label(it.0)) + "\n")
                .collect(),
        )
    })
}

/// The faults that are in some list, each with its summary.
fn listed(evidence: &Evidence) -> impl Iterator<Item = (&FaultEntry, &'static str)> {
    let counted = evidence.faults.iter().filter(|it| !it.is_equivalent());
    counted.filter_map(|fault| {
        let list = LISTS.iter().find(|it| it.1.contains(&fault.verdict))?;
        Some((fault, list.2))
    })
}

/// Faults share one build and no cargo runs their tests, so a phase has no command or time of its own.
fn outcome(
    scenario: Value,
    summary: &str,
    log: &str,
    diff: Option<&str>,
    verdict: Verdict,
) -> Value {
    let (passed, failed) = (json!("Success"), json!({ "Failure": CARGO_FAILS }));
    let statuses = match verdict {
        Unviable => vec![failed],
        Killed => vec![passed, failed],
        Timeout => vec![passed, json!("Timeout")],
        _ => vec![passed.clone(), passed],
    };
    let phases = ["Build", "Test"].into_iter().zip(statuses).map(|(phase, status)| {
        json!({ "phase": phase, "duration": 0.0, "process_status": status, "argv": [] })
    });
    json!({
        "scenario": scenario,
        "summary": summary,
        "log_path": log,
        "diff_path": diff,
        "phase_results": Value::from_iter(phases),
    })
}

/// A file's name. The hash keeps the faults of one place apart, whatever their ids hold.
fn stem(fault: &FaultEntry) -> String {
    let file = fault.file.replace('/', "__");
    let file = &file[file.ceil_char_boundary(file.len().saturating_sub(MAX_PATH_BYTES))..];
    let file = file.replace(
        |it: char| !(it.is_alphanumeric() || "._-".contains(it)),
        "_",
    );
    let hash = blake3::hash(fault.id.as_bytes()).to_hex();
    let (line, column) = (fault.line, fault.column);
    format!("{file}_line_{line}_col_{column}_{}", &hash[..10])
}

fn log_of(evidence: &Evidence, fault: &FaultEntry) -> String {
    let (name, verdict) = (label(fault), fault.verdict.as_str());
    let mut log = format!("{name}\n{}: {verdict}\n\n{}\n", fault.id, fault.patch);
    log.extend(fault.reason.iter().map(|it| format!("{it}\n")));
    for kill in fault.kills() {
        let said = [&kill.at, &kill.message].into_iter().flatten();
        let said = String::from_iter(said.map(|it| format!("\n  {it}")));
        log += &format!("{} fails{said}\n", evidence.tests[kill.test as usize].name);
    }
    log
}

#[cfg(test)]
mod tests {
    use super::super::sample;
    use super::*;

    #[test]
    fn each_judged_fault_is_in_one_list() {
        let lines = |names: &[&str]| -> String {
            names
                .iter()
                .map(|name| format!("src/lib.rs:2:7: {name}\n"))
                .collect()
        };
        let expected = [
            ("caught.txt", lines(&["killed"])),
            (
                "missed.txt",
                lines(&[sample::AWKWARD, "tolerated", "accepted", "flaky"]),
            ),
            ("timeout.txt", lines(&["hangs"])),
            ("unviable.txt", lines(&["unviable"])),
        ];
        assert_eq!(lists(&sample::failing().evidence), expected);
    }
}
