//! GitLab's code quality report.

use super::alert::{Level, Place, alerts};
use crate::report::Gated;
use serde_json::{Value, json};
use std::collections::HashMap;

pub fn gitlab(run: &Gated, workspace: &str) -> String {
    let manifest = Place::of_manifest(workspace);
    let mut seen = HashMap::new();
    let issues = alerts(run, workspace).into_iter().map(|alert| {
        let place = alert.place.as_ref().unwrap_or(&manifest);
        let subject = alert.fault.map_or(&alert.title, |fault| &fault.id);
        let key = format!("{}\n{}\n{subject}", alert.check, place.path);
        // GitLab merges issues with one fingerprint, so twins are numbered.
        let twin: &mut u32 = seen.entry(key.clone()).or_default();
        *twin += 1;
        json!({
            "description": alert.title,
            "content": { "body": alert.message() },
            "check_name": format!("touchstone/{}", alert.rule()),
            "fingerprint": blake3::hash(format!("{key}\n{twin}").as_bytes()).to_hex()[..32],
            "severity": match alert.level {
                Level::Error => "major",
                Level::Warning => "minor",
                Level::Note => "info",
            },
            "location": { "path": place.path, "lines": { "begin": place.line } },
        })
    });
    format!("{:#}\n", Value::from_iter(issues))
}

#[cfg(test)]
mod tests {
    use super::super::sample;
    use super::*;
    use std::collections::BTreeSet;

    fn issues(run: &Gated) -> Vec<Value> {
        serde_json::from_str(&gitlab(run, "./rust")).unwrap()
    }

    #[test]
    fn every_issue_has_a_place_in_the_repository() {
        let run = sample::failing();
        let issues = issues(&run.gated());
        assert_eq!(issues[0]["location"]["path"], "rust/Cargo.toml");
        let place = json!({ "path": "rust/src/lib.rs", "lines": { "begin": 2 } });
        assert_eq!(issues[1]["location"], place);
        assert_eq!(issues[1]["description"], sample::AWKWARD);
        assert_eq!(issues[1]["severity"], "major");
        assert_eq!(issues[2]["check_name"], "touchstone/rules");
    }

    #[test]
    fn fingerprints_tell_twins_apart_and_outlast_moved_lines() {
        let mut run = sample::failing();
        run.gate.notes.push(run.gate.notes[0].clone());
        let fingerprints = |run: &sample::SampleRun| -> BTreeSet<_> {
            let issues = issues(&run.gated()).into_iter();
            issues
                .map(|issue| issue["fingerprint"].to_string())
                .collect()
        };
        let before = fingerprints(&run);
        assert_eq!(before.len(), 7);
        for fault in &mut run.evidence.faults {
            fault.line += 1;
        }
        assert_eq!(fingerprints(&run), before);
    }
}
