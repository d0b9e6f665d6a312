//! Stryker's mutation report, schema version 2.

use crate::analysis::grouped;
use crate::evidence::{Evidence, FaultEntry};
use crate::model::{Span, Text, Verdict, shared_bytes};
use crate::report::Gated;
use crate::report::gated::explanation;
use anyhow::Context;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Paths are relative to the workspace. It fails if a file with faults cannot be read, since the
/// format shows a fault only inside its source.
pub fn stryker(run: &Gated, sources: &dyn Fn(&str) -> Option<String>) -> anyhow::Result<String> {
    let by_file = grouped(run.evidence.faults.iter().map(|it| (it.file.as_str(), it)));
    // Each file becomes text at once, since a tree of values takes far more memory.
    let mut files = BTreeMap::new();
    for (path, faults) in by_file {
        let source = sources(path).with_context(|| {
            format!("the Stryker report needs the text of {path}, which cannot be read\nhelp: make the report in the checkout that was judged")
        })?;
        let source = Text::new(source);
        let mutants = faults.iter().map(|fault| mutant(run, fault, &source));
        let file = json!({
            "language": if path.ends_with(".rs") { "rust" } else { "text" },
            "source": source.as_str()[source.visible_line(1).start..],
            "mutants": Value::from_iter(mutants),
        });
        files.insert(path, to_raw_value(&file)?);
    }
    let rest = json!({
        "schemaVersion": "2",
        // The format requires these. They only colour its viewer.
        "thresholds": { "high": 80, "low": 60 },
        "framework": { "name": "Touchstone", "version": env!("CARGO_PKG_VERSION") },
        "testFiles": test_files(run.evidence, sources),
    });
    Ok(serde_json::to_string(&Report { rest, files })? + "\n")
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    rest: Value,
    files: BTreeMap<&'a str, Box<RawValue>>,
}

fn mutant(run: &Gated, fault: &FaultEntry, source: &Text) -> Value {
    let mut mutant = json!({
        "id": fault.id,
        "mutatorName": fault.operator,
        "description": fault.name,
        "status": status(fault),
        "location": {
            "start": position(fault.line, fault.column),
            "end": position(fault.end_line, fault.end_column),
        },
    });
    if let Some((span, replacement)) = replacement(fault, source) {
        let [start, end] = [span.start, span.end].map(|offset| source.position(offset));
        mutant["location"]["start"] = position(start.line, start.column);
        mutant["location"]["end"] = position(end.line, end.column);
        mutant["replacement"] = replacement.into();
    } else {
        mutant["description"] = format!("{}\n{}", fault.name, fault.patch).into();
    }
    if let Some(tests) = &fault.reached_by {
        mutant["coveredBy"] = tests.iter().map(u32::to_string).collect();
    }
    if let Some(killers) = &fault.killers {
        mutant["killedBy"] = killers.iter().map(|kill| kill.test.to_string()).collect();
    }
    if let Some(reason) = status_reason(run, fault) {
        mutant["statusReason"] = reason.into();
    }
    mutant
}

/// Chosen so that Stryker's score is Touchstone's.
fn status(fault: &FaultEntry) -> &'static str {
    match fault.verdict {
        _ if fault.is_equivalent() => "Ignored",
        Verdict::Killed => "Killed",
        Verdict::Timeout => "Timeout",
        Verdict::Survived | Verdict::Flaky => "Survived",
        Verdict::Unreached => "NoCoverage",
        Verdict::Unviable => "CompileError",
        Verdict::NotCompiled | Verdict::Excluded => "Ignored",
    }
}

fn status_reason(run: &Gated, fault: &FaultEntry) -> Option<String> {
    let is_renamed = matches!(fault.verdict, Verdict::Flaky | Verdict::NotCompiled);
    run.excuse(fault)
        .or_else(|| explanation(fault))
        .or_else(|| fault.reason.clone())
        .or_else(|| is_renamed.then(|| fault.verdict.as_str().to_owned()))
        .or_else(|| fault.kills().iter().find_map(|kill| kill.message.clone()))
}

/// The patch as one replacement: the fault's own span, widened to take in every edit, such as the
/// brackets that keep an expression's tree. `None` if it edits another file or does not apply.
fn replacement(fault: &FaultEntry, source: &Text) -> Option<(Span, String)> {
    if fault.patch.matches("\n+++ ").count() != 1 {
        return None;
    }
    let old = source.as_str();
    let new = diffy::apply(old, &diffy::Patch::from_str(&fault.patch).ok()?).ok()?;
    let Span { start, end } = fault.span_in(source)?;
    let before = shared_bytes(old[..start].chars(), new.chars());
    let after = shared_bytes(old[end..].chars().rev(), new[before..].chars().rev());
    let span = Span::new(before, old.len() - after);
    Some((span, new[before..new.len() - after].to_owned()))
}

fn position(line: u32, column: u32) -> Value {
    json!({ "line": line, "column": column })
}

/// A test's id is its index. One whose file is not known is listed under its binary.
fn test_files(evidence: &Evidence, sources: &dyn Fn(&str) -> Option<String>) -> Value {
    let by_file = grouped(evidence.tests.iter().enumerate().map(|(index, test)| {
        let mut entry = json!({ "id": index.to_string(), "name": test.name });
        if let Some(line) = test.line {
            entry["location"] = json!({ "start": position(line, 1) });
        }
        (test.file.as_ref().unwrap_or(&test.binary), entry)
    }));
    let file = |(path, tests): (&String, _)| match sources(path) {
        Some(source) => (path.clone(), json!({ "tests": tests, "source": source })),
        None => (path.clone(), json!({ "tests": tests })),
    };
    by_file.into_iter().map(file).collect()
}

#[cfg(test)]
mod tests {
    use super::super::sample;
    use super::*;
    use crate::evidence::sample::{fault, sources};

    #[test]
    fn mutants_name_the_tests_that_cover_and_kill_them() {
        let report = stryker(&sample::failing().gated(), &sources).unwrap();
        let report: Value = serde_json::from_str(&report).unwrap();
        let mutants = &report["files"]["src/lib.rs"]["mutants"];
        assert_eq!(
            sample::column(mutants, "status").join(" "),
            "Killed Timeout Survived NoCoverage Survived Survived CompileError Ignored Ignored"
        );
        assert_eq!(mutants[0]["killedBy"], json!(["1"]));
        assert_eq!(mutants[0]["coveredBy"], json!(["0", "1"]));
        assert_eq!(mutants[0]["replacement"], "-");
        assert_eq!(mutants[4]["statusReason"], "accepted as debt");
        assert_eq!(mutants[6].get("coveredBy"), None);
        let second = &report["testFiles"]["demo"]["tests"][0];
        assert_eq!(*second, json!({ "id": "1", "name": "carries" }));
    }

    #[test]
    fn the_replacement_makes_the_patch() {
        for (old, column, new, expected) in [
            ("a - b * c", 7, "a - (b + c)", ("b * c", "(b + c)")),
            ("\u{feff}ä + b", 3, "\u{feff}ä - b", ("+", "-")),
            ("!!a", 1, "!a", ("!", "")),
        ] {
            let [old, new] = [old, new].map(|line| format!("{line}\r\n"));
            let changed = fault("f").with(|fault| {
                fault.patch = diffy::create_patch(&old, &new).to_string();
                (fault.line, fault.end_line) = (1, 1);
                (fault.column, fault.end_column) = (column, column + 1);
            });
            let source = Text::new(old);
            let (span, text) = replacement(&changed, &source).unwrap();
            assert_eq!((&source[span], text.as_str()), expected);
        }
        assert_eq!(replacement(&fault("f"), &Text::new("other\n")), None);
    }

    #[test]
    fn a_missing_source_is_named() {
        let error = stryker(&sample::failing().gated(), &|_| None).unwrap_err();
        assert!(error.to_string().contains("src/lib.rs"));
    }

    #[test]
    #[ignore = "needs the schemas that .ci/fetch-schemas gets"]
    fn it_fits_the_published_schema() {
        for run in [sample::failing(), sample::refused()] {
            sample::assert_fits_schema("stryker.json", &stryker(&run.gated(), &sources).unwrap());
        }
    }
}
