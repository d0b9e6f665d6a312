//! What the page is given. `script/data.js` describes the same shape.

use crate::analysis::{GateOutcome, GateReport, Tally, grouped, has_every_killer};
use crate::evidence::{AssertionEntry, Evidence, FaultEntry, RuleEntry, SuggestedTest, TestEntry};
use crate::model::FileStatus;
use crate::report::Gated;
use crate::report::gated::explanation;
use crate::report::phrases::{by_family, limits, weaknesses};
use crate::report::test_names::TestNames;
use itertools::{Itertools, chain};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};

#[derive(Serialize)]
pub struct Report<'a> {
    title: String,
    run: Vec<(&'static str, String)>,
    /// Each way in which the run measured less than the whole matrix.
    limits: Vec<String>,
    notices: Vec<&'a String>,
    gate: Value,
    total: Value,
    by_family: Vec<Value>,
    by_file: Vec<Value>,
    faults: Vec<Fault<'a>>,
    tests: Vec<Test<'a>>,
    ranking: Option<Value>,
    tests_left_out: &'a [crate::evidence::LeftOutTest],
    assertions: &'a [AssertionEntry],
    rules: &'a [RuleEntry],
    branches: Value,
    unchecked_functions: Value,
    files: Vec<Value>,
}

#[derive(Serialize)]
struct Fault<'a> {
    #[serde(flatten)]
    entry: &'a FaultEntry,
    why: Option<String>,
    accepted: Option<String>,
    suggestion: Option<&'a SuggestedTest>,
}

#[derive(Serialize)]
struct Test<'a> {
    #[serde(flatten)]
    entry: &'a TestEntry,
    /// Its name, made longer where another test has the same.
    label: String,
    remarks: Vec<&'static str>,
}

pub fn report<'a>(run: &Gated<'a>, sources: &dyn Fn(&str) -> Option<String>) -> Report<'a> {
    let (evidence, gate) = (run.evidence, run.gate);
    let faults = evidence.faults.iter().map(|entry| Fault {
        entry,
        why: explanation(entry),
        accepted: run.acceptance(entry),
        suggestion: entry.suggestion.as_ref(),
    });
    let notices = [&gate.refusals, &gate.notes, &evidence.notices];
    Report {
        title: match evidence.scope.packages.as_slice() {
            [] => "Mutation report".to_owned(),
            few @ ([_] | [_, _] | [_, _, _]) => few.join(", "),
            many => format!("{} packages", many.len()),
        },
        run: run_facts(evidence),
        limits: limits(evidence),
        notices: notices.into_iter().flatten().collect(),
        gate: gate_data(gate),
        total: scores("", &Tally::of(&evidence.faults)),
        by_family: scores_by(by_family(&evidence.faults)),
        by_file: scores_by(grouped(evidence.faults.iter().map(|it| (&it.file, it)))),
        faults: faults.collect(),
        tests: tests(evidence),
        ranking: evidence.findings.ranking.as_ref().map(
            |it| json!({ "tests": it.tests, "equal": it.equal, "covering_set": it.covering_set }),
        ),
        tests_left_out: &evidence.scope.tests_left_out,
        assertions: &evidence.assertions,
        rules: &evidence.rules,
        branches: branches(evidence),
        unchecked_functions: json!(evidence.findings.unchecked_functions),
        files: files(evidence, sources),
    }
}

/// How many count, and those that need a look.
fn branches(evidence: &Evidence) -> Value {
    let counted = evidence.branches.iter().filter(|it| it.counts());
    let weak = counted
        .clone()
        .filter(|it| it.has_no_fault() || it.is_not_entered());
    let weak = weak.map(|it| {
        json!({
            "file": it.file,
            "line": it.line,
            "kind": it.kind.as_str().replace('`', ""),
            "function": it.function,
            "has_no_fault": it.has_no_fault(),
            "is_not_entered": it.is_not_entered(),
        })
    });
    json!({ "count": counted.count(), "weak": Value::from_iter(weak) })
}

fn run_facts(evidence: &Evidence) -> Vec<(&'static str, String)> {
    let scope = &evidence.scope;
    let doctests = if scope.doctests { "run" } else { "not run" };
    let killers = if has_every_killer(evidence) {
        "no fault stopped at its first"
    } else {
        "some faults stopped at their first"
    };
    vec![
        ("Packages", scope.packages.join(", ")),
        ("Families", scope.families.join(", ")),
        ("Cargo arguments", scope.cargo_arguments.join(" ")),
        ("Test arguments", scope.test_arguments.join(" ")),
        ("Doctests", doctests.to_owned()),
        ("Killers", killers.to_owned()),
        ("Toolchain", scope.toolchain.clone()),
        ("Fingerprint", evidence.fingerprint.clone()),
        ("Touchstone", env!("CARGO_PKG_VERSION").to_owned()),
    ]
}

fn gate_data(gate: &GateReport) -> Value {
    let lines = gate.lines.iter().map(|line| {
        let details = line.details.iter();
        let details = details.map(|it| json!({ "text": it.text, "at": it.at, "fault": it.fault }));
        json!({
            "name": line.name,
            "status": match line.outcome {
                GateOutcome::Passed => "passed",
                GateOutcome::Failed => "failed",
                GateOutcome::NotYetBinding { .. } => "not-yet-binding",
                GateOutcome::NotJudged => "not-judged",
            },
            "outcome": line.outcome.to_string(),
            "summary": line.summary,
            "details": Value::from_iter(details),
        })
    });
    json!({ "verdict": gate.verdict(), "lines": Value::from_iter(lines) })
}

fn scores_by(groups: BTreeMap<&String, Vec<&FaultEntry>>) -> Vec<Value> {
    let scores = |(name, faults): (&String, _)| scores(name, &Tally::of(faults));
    groups.into_iter().map(scores).collect()
}

fn scores(name: &str, tally: &Tally) -> Value {
    json!({
        "name": name,
        "viable": tally.viable(),
        "caught": tally.caught(),
        "checked": tally.checked,
        "survivors": tally.survivors(),
        "score": tally.score(),
        "assertion_score": tally.assertion_score(),
    })
}

fn tests(evidence: &Evidence) -> Vec<Test<'_>> {
    let names = TestNames::of(evidence);
    let tests = evidence.tests.iter().enumerate().map(|(index, entry)| {
        let mut remarks = weaknesses(evidence, index as u32);
        remarks.extend(entry.flaky.then_some("is flaky"));
        Test {
            entry,
            label: names.get(index as u32).to_owned(),
            remarks,
        }
    });
    tests.collect()
}

/// The account of files, then any other file that holds a fault, an assertion or a rule.
fn files(evidence: &Evidence, sources: &dyn Fn(&str) -> Option<String>) -> Vec<Value> {
    let accounted = evidence.files.iter();
    let accounted = accounted.map(|file| (&file.path, json!(file.status), file.reason.as_ref()));
    let mutated = evidence.faults.iter().map(|it| (&it.file, "mutated"));
    let tests = evidence.assertions.iter().map(|it| (&it.file, "test"));
    let specs = evidence.rules.iter().map(|it| (&it.rule.file, "spec"));
    let others = chain!(mutated, tests, specs).map(|(path, status)| (path, json!(status), None));
    let mentions = evidence.rules.iter().flat_map(|it| &it.rule.mentions);
    let linked = chain!(others.clone().map(|it| it.0), mentions.map(|it| &it.file));
    let linked = HashSet::<_>::from_iter(linked);
    let files = accounted.chain(others).unique_by(|(path, ..)| *path);
    // The report may be shared, so it holds no text that the run has nothing to say about.
    let excluded = json!(FileStatus::Excluded);
    let files = files.map(|(path, status, reason)| {
        let text = (status != excluded || linked.contains(path)).then(|| sources(path));
        json!({ "path": path, "status": status, "reason": reason, "text": text })
    });
    files.collect()
}
