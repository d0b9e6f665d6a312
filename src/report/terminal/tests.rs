use super::*;
use crate::analysis::{accept, analyse, gate, rank};
use crate::evidence::{Accepted, Evidence, sample};
use crate::model::{Problem, Problems, Span, Text, Verdict};
use crate::report::Gated;
use crate::report::sample::{check_expected, showcase, showcase_with};
use anstream::adapter::strip_str;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::time::Duration;

fn survivors_and_step(evidence: &Evidence, accepted: &Accepted) -> (String, Option<String>) {
    let gate = gate(
        evidence,
        &Default::default(),
        accepted,
        jiff::civil::date(2027, 1, 1),
    );
    let shown = survivors(&Gated::new(evidence, &gate, accepted));
    (shown.text, shown.next_step)
}

fn every_report(evidence: &Evidence) -> String {
    let mut older = evidence.clone();
    older.faults[2] = older.faults[2].clone().killed_by(&[0]);
    older.faults[5].verdict = Verdict::Survived;
    older.faults[6] = older.faults[6].clone().killed_by(&[3]);
    let ranking = rank(evidence, Some(Duration::from_secs(1))).unwrap();
    let reports = [
        survivors_and_step(evidence, &Accepted::default()).0,
        summary(evidence),
        list(&evidence.faults[..3], &evidence.files, &[]),
        explain_fault(evidence, &evidence.faults[0]),
        explain_fault(evidence, &evidence.faults[2]),
        explain_unjudged_fault(&evidence.faults[2]),
        explain_test(evidence, 0),
        tests(evidence, &ranking),
        comparison(&older, evidence),
    ];
    reports.join("\n========\n")
}

#[test]
fn the_reports_read_as_expected() {
    let reports = every_report(&showcase());
    check_expected("terminal.txt", &strip_str(&reports).to_string());
}

#[test]
fn many_survivors_are_folded_and_accepted_ones_only_counted() {
    let fault = |number: u32| {
        let mut fault = sample::fault(&format!("fault {number}"));
        (fault.function, fault.line) = (Some(format!("f{}", number / 10)), number + 1);
        if number % 10 > 5 {
            (fault.verdict, fault.reached_by) = (Verdict::Unreached, Some(Vec::new()));
        }
        fault
    };
    let mut evidence = sample::evidence(&["adds"], (0..2000).map(fault));
    analyse(&mut evidence);
    let first = [evidence.faults[0].id.clone()];
    let accepted = accept(&evidence, &Accepted::default(), &first, None).unwrap();
    let (shown, step) = survivors_and_step(&evidence, &accepted.accepted);
    let shown = strip_str(&shown).to_string();

    assert!(!shown.contains(&first[0]));
    assert!(step.unwrap().contains(&evidence.faults[12].id));
    assert!(shown.starts_with("f1 (src/lib.rs:11-20): 10 faults not caught\n"));
    assert!(shown.contains("\n  survived src/lib.rs:12:"), "{shown}");
    assert!((100..=103).contains(&shown.lines().count()), "{shown}");
    let left = 1999 - 10 * shown.matches(" faults not caught").count();
    assert!(left > 0 && shown.ends_with(&format!("only: {left} more, 1 accepted.\n")));
}

#[test]
fn a_partial_run_says_what_it_left_out() {
    let mut evidence = showcase();
    evidence
        .scope
        .left_out
        .push("A diff left out 9 faults.".into());
    evidence.faults[6].killers_complete = Some(false);
    analyse(&mut evidence);
    let summary = strip_str(&summary(&evidence)).to_string();
    for words in [
        "Partial A diff left out 9 faults.",
        "not every killer is known",
        "assertion score unknown (at least 3 of 6",
    ] {
        assert!(summary.contains(words), "{summary}");
    }
}

#[test]
fn a_problem_shows_its_places() {
    let config = Text::new("[[fault]]\r\nfind = \"a + c\"\r\n");
    let problem = Problem::new("`find` matches nothing")
        .at("mutants.toml", &config, Span::new(18, 25), "not in `add`")
        .at(
            "src/lib.rs",
            &Text::new("a + b\n"),
            Span::new(0, 5),
            "nearest",
        )
        .help("copy the tokens from the source");
    let shown = problems(&Problems(vec![problem, Problem::new("no tests")]));
    check_expected("problems.txt", &strip_str(&shown).to_string());
}

/// What is left once line ends and the reports' own styles are taken out.
fn control_characters(report: &str) -> String {
    let styles = regex::Regex::new("\x1b\\[[0-9;]*m|\n").unwrap();
    let is_control = |c: &char| c.is_control() || *c == '\u{202e}';
    styles
        .replace_all(report, "")
        .chars()
        .filter(is_control)
        .collect()
}

#[test]
fn control_characters_are_spelled_out() {
    let reports = every_report(&showcase_with("\x1b[2J\x1b[8m\r\x07\u{9b}\u{202e}\n."));
    assert_eq!(control_characters(&reports), "");
    assert!(!reports.contains("\x1b[8m"));
    assert!(reports.contains(r"\u{1b}[2J"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_stretch_of_any_text_can_be_marked(
        parts in prop::array::uniform3("[a名\r\n\x1b\u{9b}\u{feff}\u{301} ]{0,4}"),
        indent in 0..2usize,
    ) {
        let before = " ".repeat(indent * 200) + &parts[0];
        let text = Text::new(format!("{before}{}{}", parts[1], parts[2]));
        let span = Span::new(before.len(), before.len() + parts[1].len());
        let problem = Problem::new("wrong").at("a.toml", &text, span, "here");
        let shown = problems(&Problems(vec![problem]));
        prop_assert!(shown.contains("a.toml"));
        prop_assert_eq!(control_characters(&shown), "");
    }
}
