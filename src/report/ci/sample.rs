//! Runs that the tests of every format share.

use crate::analysis::{GateDetail, GateLine, GateOutcome, GateReport};
use crate::evidence::sample::{evidence, fault, kill};
use crate::evidence::{Accepted, AcceptedSurvivor, Evidence, FaultEntry};
use crate::model::{Cause, Verdict};
use crate::report::Gated;
use serde_json::Value;

/// A name that each format has to escape in its own way.
pub const AWKWARD: &str = "replace % with <b>&\"]]> | ::x";

#[derive(Default)]
pub struct SampleRun {
    pub evidence: Evidence,
    pub gate: GateReport,
    pub accepted: Accepted,
}

impl SampleRun {
    /// Under a gate that lets everything pass.
    pub fn of(faults: impl IntoIterator<Item = FaultEntry>) -> SampleRun {
        SampleRun {
            evidence: evidence(&["adds"], faults),
            ..SampleRun::default()
        }
    }

    pub fn gated(&self) -> Gated<'_> {
        Gated::new(&self.evidence, &self.gate, &self.accepted)
    }
}

/// A fault of each kind, under a gate that fails one survivor and tolerates another.
pub fn failing() -> SampleRun {
    let faults = [
        fault("killed").killed_by(&[1]),
        fault("hangs").killer(kill(0, Cause::Hang)),
        fault(AWKWARD),
        fault("tolerated")
            .with_verdict(Verdict::Unreached)
            .with(|fault| fault.end_line = 3),
        fault("accepted"),
        fault("flaky").with_verdict(Verdict::Flaky),
        fault("unviable").with_verdict(Verdict::Unviable),
        fault("excluded").with_verdict(Verdict::Excluded),
        fault("equivalent").named(|claims| claims.equivalent = Some("a no-op".into())),
    ];
    let mut evidence = evidence(&["adds", "carries"], faults);
    (evidence.tests[0].file, evidence.tests[0].line) = (Some("src/lib.rs".into()), Some(3));

    let detail = |text: &str, file: &str, fault| GateDetail {
        text: text.into(),
        at: Some((file.into(), 2)),
        fault,
    };
    let line = |name: &str, outcome, summary: &str, details| GateLine {
        name: name.into(),
        outcome,
        summary: summary.into(),
        details,
    };
    let later = GateOutcome::NotYetBinding {
        binds: jiff::civil::date(2027, 3, 1),
        would_pass: false,
    };
    let survivor = detail(AWKWARD, "src/lib.rs", Some(2));
    let rule = detail("K4 is inert", "specs/sums.md", None);
    let gate = GateReport {
        lines: vec![
            line("survivors", GateOutcome::Failed, "1 is new", vec![survivor]),
            line(
                "score (classic)",
                GateOutcome::Failed,
                "below the floor",
                Vec::new(),
            ),
            line("rules", later, "0 of 1 enforced", vec![rule]),
        ],
        notes: vec!["Only the diff was judged.".into()],
        ..GateReport::default()
    };
    let survivors = vec![AcceptedSurvivor {
        file: "src/lib.rs".into(),
        function: None,
        fault: "accepted".into(),
        id: fault("accepted").id,
        function_hash: None,
        change: String::new(),
        equivalent: None,
    }];
    SampleRun {
        evidence,
        gate,
        accepted: Accepted {
            survivors,
            ..Accepted::default()
        },
    }
}

pub fn refused() -> SampleRun {
    let mut run = SampleRun::default();
    run.gate.refusals.push("There are no faults.".into());
    run
}

pub fn survivors(count: usize) -> SampleRun {
    SampleRun::of((0..count).map(|n| fault(&format!("fault {n}"))))
}

/// The string `key` of each object in an array.
pub fn column<'a>(array: &'a Value, key: &str) -> Vec<&'a str> {
    let objects = array.as_array().unwrap().iter();
    objects
        .map(|object| object[key].as_str().unwrap())
        .collect()
}

pub fn assert_fits_schema(schema: &str, report: &str) {
    let folder = std::env::var("TOUCHSTONE_SCHEMAS")
        .expect("TOUCHSTONE_SCHEMAS should name a folder that `.ci/fetch-schemas DIR` has filled");
    let schema = fs_err::read_to_string(format!("{folder}/{schema}")).unwrap();
    let options = jsonschema::options().should_validate_formats(true);
    let validator = options
        .build(&serde_json::from_str(&schema).unwrap())
        .unwrap();
    let report: Value = serde_json::from_str(report).unwrap();
    let errors = validator.iter_errors(&report);
    let errors: Vec<_> = errors
        .map(|e| format!("{}: {e}", e.instance_path()))
        .collect();
    assert!(errors.is_empty(), "{errors:#?}");
    assert!(
        !validator.is_valid(&serde_json::json!({})),
        "the schema takes anything"
    );
}
