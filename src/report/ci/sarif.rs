//! SARIF 2.1.0, as GitHub's code scanning takes it.

use super::alert::{Alert, Level, Place, alerts};
use super::limit::Limit;
use crate::analysis::GateVerdict;
use crate::report::Gated;
use crate::report::words::url_path;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// GitHub shows 5,000 results and takes 10 MB. One result is kept for saying what is cut off.
const LIMIT: Limit = Limit {
    items: 4_999,
    bytes: 9_000_000,
};

pub fn sarif(run: &Gated, workspace: &str) -> String {
    let manifest = Place::of_manifest(workspace);
    let all = alerts(run, workspace).into_iter();
    // A note is about the run. As a result it would stay open against the code.
    let (mut notes, mut alerts): (Vec<_>, Vec<_>) = all.partition(|a| a.level == Level::Note);
    let results = alerts.iter().map(|alert| result(alert, &manifest));
    let mut results = LIMIT.take(results, |result| result.to_string().len());
    if results.len() < alerts.len() {
        let (left_out, total) = (alerts.len() - results.len(), alerts.len());
        let words = format!("GitHub's limits leave out {left_out} of {total} results.");
        // It ranks with the worst, since GitHub sorts by level.
        let cut_off = Alert::general(alerts[0].level, "cut-off", &words);
        results.push(result(&cut_off, &manifest));
        alerts.push(cut_off);
        notes.push(Alert::general(Level::Note, "note", &words));
    }
    let checks: BTreeMap<_, _> = alerts.iter().map(|a| (a.rule(), &a.check)).collect();
    let rules = checks.iter().map(|(id, check)| rule(id, check));
    let notes = notes.iter();
    let notes =
        notes.map(|note| json!({ "level": "note", "message": { "text": plain(&note.title) } }));
    let log = json!({
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Touchstone",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules),
            } },
            "invocations": [{
                "executionSuccessful": run.gate.verdict() != GateVerdict::Refused,
                "toolExecutionNotifications": Value::from_iter(notes),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    format!("{log}\n")
}

fn rule(id: &str, check: &str) -> Value {
    json!({
        "id": id,
        "shortDescription": { "text": format!("Mutation testing: {check}") },
        "fullDescription": { "text": format!(
            "Touchstone breaks the code on purpose and records which tests notice. \
             This result belongs to the part of its gate called \"{check}\"."
        ) },
        "help": { "text": "Run `cargo touchstone gate` to see every check, and \
            `cargo touchstone explain ID` for one fault or rule. Add a test that catches a \
            surviving fault, or record it with `cargo touchstone accept ID`." },
    })
}

fn result(alert: &Alert, manifest: &Place) -> Value {
    let place = alert.place.as_ref().unwrap_or(manifest);
    let mut region = json!({ "startLine": place.line, "endLine": place.end_line });
    if let Some((start, end)) = place.columns {
        region["startColumn"] = start.into();
        region["endColumn"] = end.into();
    }
    let mut result = json!({
        "ruleId": alert.rule(),
        "level": if alert.level == Level::Error { "error" } else { "warning" },
        "message": { "text": plain(&alert.message()) },
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": url_path(&place.path) },
            "region": region,
        } }],
    });
    // GitHub knows a result by this alone. Its own is of the line, which many faults may share.
    let subject = alert.fault.map_or(&alert.title, |it| &it.id);
    let hash = blake3::hash(subject.as_bytes()).to_hex();
    result["partialFingerprints"]["primaryLocationLineHash"] = format!("{}:1", &hash[..16]).into();
    if let Some(fault) = alert.fault {
        result["partialFingerprints"]["touchstoneFault/v1"] = json!(fault.id);
    }
    result
}

/// In a SARIF message `{0}` is a placeholder. `[text](target)` is a link, and so would be the Rust `table[i](x)`.
fn plain(message: &str) -> String {
    let message = message.replace('{', "{{").replace('}', "}}");
    if !message.contains("](") {
        return message;
    }
    let escaped = message.replace('\\', "\\\\");
    escaped.replace('[', "\\[").replace(']', "\\]")
}

#[cfg(test)]
mod tests {
    use super::super::sample;
    use super::*;

    fn logged(run: &Gated) -> Value {
        let mut log: Value = serde_json::from_str(&sarif(run, "my crâte")).unwrap();
        log["runs"][0].take()
    }

    #[test]
    fn faults_on_one_line_stay_apart_and_braces_are_no_placeholders() {
        let run = logged(&sample::failing().gated());
        let results = run["results"].as_array().unwrap();
        let hashes = results
            .iter()
            .map(|it| &it["partialFingerprints"]["primaryLocationLineHash"]);
        let hashes = std::collections::BTreeSet::from_iter(hashes.map(|it| it.as_str().unwrap()));
        assert_eq!(hashes.len(), results.len());
        assert_eq!(plain("if x {0}"), "if x {{0}}");
    }

    #[test]
    fn results_have_a_rule_and_a_place_in_the_repository() {
        let run = sample::failing();
        let run = logged(&run.gated());
        let place = json!({
            "artifactLocation": { "uri": "my%20cr%C3%A2te/src/lib.rs" },
            "region": { "startLine": 2, "endLine": 2, "startColumn": 7, "endColumn": 8 },
        });
        assert_eq!(run["results"][1]["locations"][0]["physicalLocation"], place);
        let levels = sample::column(&run["results"], "level");
        assert_eq!(levels, ["error", "error", "warning", "warning", "warning"]);
        let rules = sample::column(&run["tool"]["driver"]["rules"], "id");
        assert_eq!(rules, ["rules", "score-classic", "survivors"]);
        assert_eq!(run["invocations"][0]["executionSuccessful"], true);
    }

    #[test]
    fn refused_evidence_is_no_clean_run() {
        let run = logged(&sample::refused().gated());
        assert_eq!(run["invocations"][0]["executionSuccessful"], false);
        assert_eq!(run["results"][0]["message"]["text"], "There are no faults.");
    }

    #[test]
    fn results_beyond_the_limit_are_counted() {
        let run = logged(&sample::survivors(5010).gated());
        assert_eq!(run["results"].as_array().unwrap().len(), 5000);
        let last = &run["results"][4999]["message"]["text"];
        assert_eq!(last, "GitHub's limits leave out 11 of 5010 results.");
    }

    #[test]
    fn a_call_of_an_element_is_no_link() {
        assert_eq!(plain("table[i](x)"), r"table\[i\](x)");
        assert_eq!(plain("table[i]"), "table[i]");
    }

    #[test]
    #[ignore = "needs the schemas that .ci/fetch-schemas gets"]
    fn it_fits_the_published_schema() {
        let run = sample::failing();
        for log in [
            sarif(&run.gated(), "my crâte"),
            sarif(&sample::refused().gated(), ""),
            sarif(&sample::survivors(5010).gated(), ""),
        ] {
            sample::assert_fits_schema("sarif.json", &log);
        }
    }
}
