//! JUnit XML: a case for each check of the gate and for each fault.

use super::alert::{Alert, Level, alerts};
use super::limit::Limit;
use crate::analysis::{GateLine, GateOutcome};
use crate::evidence::FaultEntry;
use crate::report::Gated;
use crate::report::words::printable_line;
use itertools::Itertools;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::collections::BTreeMap;

/// GitLab takes files under 30 MB. The margin is for the suites' own tags.
const LIMIT: Limit = Limit {
    items: usize::MAX,
    bytes: 27_000_000,
};

const GATE_SUITE: &str = "gate";

struct Case<'a> {
    suite: &'a str,
    outcome: Outcome,
    name: String,
    words: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Error,
    Failure,
    Skipped,
    Passed,
}

/// A case fails exactly when it fails the gate.
pub fn junit(run: &Gated) -> String {
    within(LIMIT, run)
}

fn within<'a>(limit: Limit, run: &Gated<'a>) -> String {
    let (evidence, gate) = (run.evidence, run.gate);
    let alerts = alerts(run, "");
    let of_faults = alerts.iter().into_group_map_by(|it| Some(&it.fault?.id));
    let raised = |fault: &'a FaultEntry| of_faults.get(&Some(&fault.id)).map_or(&[][..], |it| it);
    let faults = evidence.faults.iter();
    let refusals = gate.refusals.iter();
    let refusals = refusals.map(|why| Case::new(GATE_SUITE, why, Outcome::Error, why));
    let notes = alerts.iter().filter(|alert| alert.level == Level::Note);
    let mut cases: Vec<_> = refusals
        .chain(gate.lines.iter().map(check_case))
        .chain(notes.map(|note| Case::new(GATE_SUITE, &note.title, Outcome::Skipped, &note.title)))
        .chain(faults.map(|fault| fault_case(run, fault, raised(fault))))
        .collect();

    let total = cases.len();
    cases.sort_by_key(|case| (case.suite != GATE_SUITE, case.outcome));
    let mut cases = limit.take(cases, Case::max_bytes);
    if cases.len() < total {
        let left_out = total - cases.len();
        let words = format!("The size limit leaves out {left_out} of {total} cases.");
        cases.push(Case::new(GATE_SUITE, "cut off", Outcome::Skipped, &words));
    }
    document(cases)
}

fn check_case(line: &GateLine) -> Case<'_> {
    let outcome = match line.outcome {
        GateOutcome::Passed => Outcome::Passed,
        GateOutcome::Failed => Outcome::Failure,
        GateOutcome::NotYetBinding { .. } | GateOutcome::NotJudged => Outcome::Skipped,
    };
    let mut lines = vec![format!("{}: {}", line.outcome, line.summary)];
    // Those about a fault are in that fault's case.
    let details = line.details.iter().filter(|detail| detail.fault.is_none());
    lines.extend(details.map(|detail| detail.text.clone()));
    Case::new(GATE_SUITE, &line.name, outcome, &lines.join("\n"))
}

fn fault_case<'a>(run: &Gated, fault: &'a FaultEntry, alerts: &[&Alert]) -> Case<'a> {
    let (outcome, words) = if let Some(worst) = alerts.first() {
        let messages = alerts.iter().map(|alert| alert.message()).join("\n\n");
        let outcome = match worst.level {
            Level::Error => Outcome::Failure,
            Level::Warning | Level::Note => Outcome::Skipped,
        };
        let place = format!("{}:{}:{}", fault.file, fault.line, fault.column);
        (outcome, format!("{place}: {messages}"))
    } else if fault.verdict.is_caught() {
        (Outcome::Passed, String::new())
    } else {
        let why = run.excuse(fault).or_else(|| fault.reason.clone());
        let why = why.map(|why| format!(": {why}")).unwrap_or_default();
        (Outcome::Skipped, format!("{}{why}", fault.verdict.as_str()))
    };
    // GitLab drops cases that share a name.
    let name = format!("{} [{}]", fault.name, fault.id);
    Case::new(&fault.file, &name, outcome, &words)
}

impl<'a> Case<'a> {
    fn new(suite: &'a str, name: &str, outcome: Outcome, words: &str) -> Case<'a> {
        Case {
            suite,
            outcome,
            name: for_xml(name),
            words: words.lines().map(for_xml).join("\n"),
        }
    }

    fn message(&self) -> &str {
        self.words.lines().next().unwrap_or_default()
    }

    /// No less than it takes in the file.
    fn max_bytes(&self) -> usize {
        const TAGS: usize = 120;
        let texts = [self.suite, &self.name, self.message(), &self.words].concat();
        TAGS + texts.len() + texts.matches(['<', '>', '&', '"', '\'']).count() * "quot;".len()
    }
}

/// Jenkins takes what follows the last dot for the class, and the rest for its package.
fn class_name(path: &str) -> String {
    let path = path.strip_suffix(".rs").unwrap_or(path);
    path.replace('.', "_").replace('/', ".")
}

fn document(cases: Vec<Case>) -> String {
    let mut suites = BTreeMap::new();
    for case in cases {
        let mut status = match case.outcome {
            Outcome::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
            Outcome::Failure => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Outcome::Skipped => TestCaseStatus::skipped(),
            Outcome::Passed => TestCaseStatus::success(),
        };
        (status.set_message(case.message())).set_description(&case.words);
        let (mut test, class) = (TestCase::new(case.name, status), for_xml(case.suite));
        test.set_classname(class_name(&class));
        let suite = suites.entry(case.suite);
        (suite.or_insert_with(|| TestSuite::new(class))).add_test_case(test);
    }
    let mut report = Report::new("touchstone");
    report.add_test_suites(suites.into_values());
    report.to_string().expect("text can be written to memory")
}

/// quick-junit would drop control characters and tabs unsaid, and keep two others that XML forbids.
fn for_xml(raw: &str) -> String {
    let line = printable_line(raw).replace('\t', "    ");
    line.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::super::sample;
    use super::*;
    use crate::evidence::sample::fault;
    use quick_xml::escape::unescape;
    use quick_xml::events::Event;

    /// The cases that hold an element `tag`, read back by a parser, without the faults' ids.
    fn cases_with(tag: &str, xml: &str) -> Vec<String> {
        let mut reader = quick_xml::Reader::from_str(xml);
        let (mut names, mut name) = (Vec::new(), String::new());
        loop {
            match reader.read_event().unwrap() {
                Event::Start(element) => match element.try_get_attribute("name").unwrap() {
                    Some(found) => {
                        name = unescape(str::from_utf8(&found.value).unwrap())
                            .unwrap()
                            .into()
                    }
                    None if element.name().as_ref() == tag.as_bytes() => {
                        names.push(name.split(" [").next().unwrap().to_owned());
                    }
                    None => {}
                },
                Event::Eof => return names,
                _ => {}
            }
        }
    }

    #[test]
    fn a_file_is_a_class_in_the_package_of_its_folder() {
        assert_eq!(class_name("a-1.0/src/net.rs"), "a-1_0.src.net");
        assert!(junit(&sample::failing().gated()).contains(r#"classname="src.lib""#));
    }

    #[test]
    fn only_what_fails_the_gate_fails() {
        let run = sample::failing();
        let xml = junit(&run.gated());
        let failed = ["survivors", "score (classic)", sample::AWKWARD];
        assert_eq!(cases_with("failure", &xml), failed);
        assert!(cases_with("skipped", &xml).contains(&"accepted".to_owned()));
        assert!(xml.contains(r#""touchstone" tests="13" skipped="8" failures="3" errors="0""#));
        let refused = junit(&sample::refused().gated());
        assert_eq!(cases_with("error", &refused), ["There are no faults."]);
    }

    #[test]
    fn characters_that_xml_forbids_are_spelled_out() {
        let xml = junit(&sample::SampleRun::of([fault("a\0\u{ffff}")]).gated());
        assert_eq!(cases_with("skipped", &xml), ["a\\u{0}\u{fffd}"]);
        assert!(!xml.contains(['\0', '\u{ffff}']));
    }

    #[test]
    fn a_case_takes_no_more_room_than_the_limit_allows_for() {
        let case = || Case::new("a.rs", "<\"&", Outcome::Failure, "'a' > b\n- &c");
        let growth = document(vec![case(), case()]).len() - document(vec![case()]).len();
        assert!(growth <= case().max_bytes(), "{growth}");
    }

    #[test]
    fn a_limit_keeps_the_failures_and_counts_the_rest() {
        let run = sample::failing();
        let xml = within(Limit { items: 5, ..LIMIT }, &run.gated());
        assert_eq!(cases_with("failure", &xml).len(), 3);
        assert!(xml.contains("leaves out 8 of 13 cases"));
    }
}
