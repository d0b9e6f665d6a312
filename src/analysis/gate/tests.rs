use super::*;
use crate::analysis::{accept, accept_all, link};
use crate::evidence::FaultEntry;
use crate::evidence::sample::{evidence, fault, kill};
use crate::faults::sample_rules;
use crate::model::{Cause, Claims, Verdict};

fn judge(config: &str, evidence: &Evidence, accepted: &Accepted) -> GateReport {
    let config = toml::from_str(config).unwrap();
    gate(evidence, &config, accepted, jiff::civil::date(2027, 3, 1))
}

/// Each line as `name outcome`, and then each refusal.
fn outcomes(config: &str, evidence: &Evidence) -> String {
    let report = judge(config, evidence, &Accepted::default());
    let lines = report
        .lines
        .iter()
        .map(|line| format!("{} {}", line.name, line.outcome));
    lines
        .chain(report.refusals.clone())
        .collect::<Vec<_>>()
        .join("; ")
}

fn run(faults: &[FaultEntry]) -> Evidence {
    evidence(&["a::one", "a::two", "b::two"], faults.to_vec())
}

fn partial(mut evidence: Evidence) -> Evidence {
    evidence.scope.left_out.push("a diff".into());
    evidence
}

fn caught(name: &str) -> FaultEntry {
    fault(name).killed_by(&[0])
}

/// Test 0 is on line 9, under `tag`. The generated faults decide K1.
fn with_rule(tag: &str, faults: &[FaultEntry]) -> Evidence {
    let source =
        format!("/// implements: K1\nfn add() {{}}\n\n\n\n\n\n// {tag}\n#[test] fn one() {{}}");
    let book = sample_rules("", &[("a.md", "- K1: a"), ("src/lib.rs", &source)]).unwrap();
    let mut evidence = run(faults);
    (evidence.tests[0].file, evidence.tests[0].line) = (Some("src/lib.rs".into()), Some(9));
    link(&mut evidence, &book);
    evidence
}

#[test]
fn only_new_survivors_fail() {
    assert_eq!(outcomes("", &run(&[caught("f")])), "survivors passed");
    for verdict in [Verdict::Survived, Verdict::Unreached, Verdict::Flaky] {
        let old = run(&[fault("f").with_verdict(verdict)]);
        assert_eq!(outcomes("", &old), "survivors failed");
        let accepted = accept_all(&old, &Accepted::default()).accepted;
        assert_eq!(judge("", &old, &accepted).verdict(), GateVerdict::Holds);
        let new = judge("", &run(&[fault("f"), fault("g")]), &accepted);
        assert_eq!(new.verdict(), GateVerdict::Fails);
        let blamed: Vec<_> = new.lines[0]
            .details
            .iter()
            .map(|detail| detail.fault)
            .collect();
        assert_eq!(blamed, [Some(1)]);
    }
}

#[test]
fn floors_apply_to_the_families_that_they_name() {
    let panics = fault("p").killer(kill(0, Cause::Panic));
    let other = caught("o").with(|fault| fault.family = "nan-zero".into());
    let mut evidence = run(&[caught("f"), panics, fault("s"), other]);
    evidence.scope.families.push("nan-zero".into());
    let cases = [
        ("min_score = 75", "score passed"),
        ("min_score = 75.1", "score failed"),
        (
            "min_assertion_score = 50",
            "survivors failed; assertion-score passed",
        ),
        (
            "min_score = 0\nmin_assertion_score = 51",
            "score passed; assertion-score failed",
        ),
        (
            "check = [{ kind = 'score', min = 70, families = ['classic'] }]",
            "survivors (all but classic) passed; score (classic) failed",
        ),
        (
            "check = [{ kind = 'survivors', families = ['nan-zero'] }]",
            "survivors (nan-zero) passed",
        ),
        (
            "check = [{ kind = 'survivors', binds = 2027-03-02 }]",
            "survivors would fail; binds on 2027-03-02",
        ),
        (
            "check = [{ kind = 'survivors', binds = 2027-03-01 }]",
            "survivors failed",
        ),
        (
            "min_score = 50\nbinds = '2028-01-01'",
            "score would pass; binds on 2028-01-01",
        ),
    ];
    for (config, expected) in cases {
        assert_eq!(outcomes(config, &evidence), expected, "{config}");
        let holds = judge(config, &evidence, &Accepted::default()).verdict() == GateVerdict::Holds;
        assert_eq!(holds, !expected.contains("failed"), "{config}");
    }
    evidence.scope.shard = "0/2".parse().ok();
    assert_eq!(outcomes("min_score = 90", &evidence), "score not judged");
}

#[test]
fn debt_counts_against_a_floor_and_an_accepted_equivalent_does_not() {
    let evidence = run(&[caught("f"), fault("g")]);
    for (why, expected) in [
        (None, GateVerdict::Fails),
        (Some("why"), GateVerdict::Holds),
    ] {
        let amended = accept(&evidence, &Accepted::default(), &[fault("g").id], why).unwrap();
        assert_eq!(
            judge("min_score = 100", &evidence, &amended.accepted).verdict(),
            expected
        );
    }
}

#[test]
fn a_first_kill_never_passes_for_an_assertion_score() {
    let first = fault("p").killer(kill(0, Cause::Panic));
    let mut evidence = run(&[first.with(|fault| fault.killers_complete = Some(false))]);
    let config = "min_assertion_score = 50";
    assert_eq!(
        outcomes(config, &evidence),
        "survivors passed; assertion-score failed"
    );
    evidence.scope.first_kill = true;
    assert_eq!(
        outcomes(config, &evidence),
        "survivors passed; assertion-score not judged"
    );
}

#[test]
fn named_faults_are_strict_whatever_the_floor() {
    let with = |verdict| fault("f").with_verdict(verdict);
    type Claim = fn(&mut Claims);
    let plain: Claim = |_| {};
    let equivalent: Claim = |claims| claims.equivalent = Some("why".into());
    let cases: [(FaultEntry, Claim, _); 13] = [
        (caught("f"), plain, None),
        (fault("f"), plain, Some("survives")),
        (with(Verdict::Unviable), plain, Some("is unviable")),
        (with(Verdict::Flaky), plain, Some("is flaky")),
        (with(Verdict::NotCompiled), plain, Some("give it `cfg`")),
        (
            with(Verdict::NotCompiled),
            |claims| claims.cfg = Some("windows".into()),
            None,
        ),
        (fault("f"), equivalent, None),
        (caught("f"), equivalent, Some("is declared equivalent")),
        (with(Verdict::Unviable), equivalent, Some("is unviable")),
        (
            caught("f"),
            |claims| claims.killed_by = vec!["one".into()],
            None,
        ),
        (
            caught("f"),
            |claims| claims.killed_by = vec!["b::two".into()],
            Some("killed by b::two"),
        ),
        (
            caught("f"),
            |claims| claims.spares = vec!["a::two".into()],
            None,
        ),
        (
            caught("f"),
            |claims| claims.spares = vec!["one".into()],
            Some("should spare one"),
        ),
    ];
    for (fault, claim, complaint) in cases {
        let evidence = run(&[fault.named(claim), caught("g").named(plain), caught("h")]);
        let report = judge(
            "min_score = 0\nbinds = 2030-01-01",
            &evidence,
            &Accepted::default(),
        );
        let line = &report.lines[0];
        match complaint {
            None => assert_eq!(line.outcome, GateOutcome::Passed, "{line:?}"),
            Some(complaint) => {
                assert_eq!(report.verdict(), GateVerdict::Fails, "{complaint}");
                assert!(line.details[0].text.contains(complaint), "{line:?}");
            }
        }
    }
}

#[test]
fn an_expectation_that_a_first_kill_skipped_is_not_judged() {
    let first = caught("f").with(|fault| {
        (fault.killers_complete, fault.reached_by) = (Some(false), Some(vec![0, 1]));
    });
    let first = first.named(|claims| claims.spares = vec!["a::two".into()]);
    assert_eq!(outcomes("", &run(&[first])), "named not judged");
}

#[test]
fn rules_overclaims_and_tags_each_pass_and_fail() {
    let config = "min_score = 0\ncheck = [{ kind = 'overclaims' }, { kind = 'tags' }]";
    let by_another = fault("f").killed_by(&[1]);
    let cases = [
        (
            "covers: K1",
            caught("f"),
            "rules passed; overclaims passed; tags passed",
        ),
        (
            "",
            fault("f"),
            "rules failed; overclaims passed; tags passed",
        ),
        (
            "covers: K1",
            by_another,
            "rules passed; overclaims failed; tags passed",
        ),
        (
            "covers: K2",
            caught("f"),
            "rules passed; overclaims passed; tags failed",
        ),
    ];
    for (tag, fault, expected) in cases {
        let outcomes = outcomes(config, &with_rule(tag, &[fault]));
        assert_eq!(outcomes, format!("score passed; {expected}"));
    }
    let off = "check = [{ kind = 'rules', off = true }]";
    assert_eq!(
        outcomes(off, &with_rule("", &[fault("f")])),
        "survivors failed"
    );

    let mut unknown = partial(with_rule("", &[caught("f")]));
    crate::analysis::relink(&mut unknown);
    assert_eq!(outcomes("", &unknown), "survivors passed; rules not judged");
}

#[test]
fn accepted_survivors_excuse_a_rule_only_if_another_fault_proves_it() {
    let verdict = |faults: &[FaultEntry]| {
        let evidence = with_rule("", faults);
        judge(
            "",
            &evidence,
            &accept_all(&evidence, &Accepted::default()).accepted,
        )
        .verdict()
    };
    assert_eq!(verdict(&[fault("f"), caught("g")]), GateVerdict::Holds);
    assert_eq!(verdict(&[fault("f")]), GateVerdict::Fails);
}

#[test]
fn it_cannot_pass_by_doing_nothing() {
    let good = |change: fn(&mut Evidence)| {
        let mut evidence = run(&[caught("f")]);
        change(&mut evidence);
        evidence
    };
    let naming = |name: &str| run(&[caught("f").named(|claims| claims.spares = vec![name.into()])]);
    let cases = [
        ("", run(&[]), "there is no fault"),
        (
            "",
            run(&[fault("f").with_verdict(Verdict::Unviable)]),
            "no fault is viable",
        ),
        ("", evidence(&[], [fault("f")]), "no test ran"),
        ("", good(|evidence| evidence.complete = false), "incomplete"),
        (
            "",
            good(|evidence| evidence.specs.files.push("a.md".into())),
            "holds no rule",
        ),
        ("", naming("onne"), "matches no test; the nearest is one"),
        ("", naming("two"), "matches demo::a::two and demo::b::two"),
        ("check = [{ kind = 'rules' }]", good(|_| {}), "has no rule"),
        (
            "check = [{ kind = 'survivors', off = true }]",
            good(|_| {}),
            "turns off every check",
        ),
        (
            "check = [{ kind = 'survivors', families = ['clasic'] }]",
            good(|_| {}),
            "the nearest is `classic`",
        ),
        (
            "min_score = 90",
            naming("b::two"),
            "no viable generated fault",
        ),
    ];
    for (config, evidence, cause) in cases {
        let report = judge(config, &evidence, &Accepted::default());
        assert_eq!(report.verdict(), GateVerdict::Refused, "{cause}");
        assert!(report.refusals[0].contains(cause), "{report:?}");
    }
}

#[test]
fn a_partial_run_with_no_fault_passes_and_says_so() {
    let report = judge(
        "min_score = 90",
        &partial(evidence(&[], [])),
        &Accepted::default(),
    );
    assert_eq!(report.verdict(), GateVerdict::Holds);
    assert_eq!(report.notes[0], "partial run: a diff");
    assert!(report.notes[1].contains("selected no fault"));
}

#[test]
fn settings_that_could_not_mean_what_they_say_are_errors() {
    let cases = [
        ("min_score = 0.9", "write 90"),
        ("min_score = 101", "at most 100"),
        ("binds = 2027-03-01T10:00:00", "expected a day"),
        ("check = [{ kind = 'score' }]", "needs a floor"),
        ("check = [{ kind = 'rules', min = 90 }]", "take `min`"),
        ("check = [{ kind = 'named', off = true }]", "always strict"),
        (
            "check = [{ kind = 'rules', families = ['classic'] }]",
            "take `families`",
        ),
        (
            "check = [{ kind = 'survivors', families = [] }]",
            "is empty",
        ),
    ];
    for (config, expected) in cases {
        let error = toml::from_str::<GateConfig>(config).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
}

#[test]
fn a_floor_gives_its_figure_and_how_many_more_faults_it_needs() {
    let evidence = run(&[caught("a"), caught("b"), fault("c")]);
    for (floor, advice) in [(66, None), (67, Some("1 more must be caught"))] {
        let report = judge(
            &format!("min_score = {floor}"),
            &evidence,
            &Accepted::default(),
        );
        let line = &report.lines[0];
        assert_eq!(
            line.summary,
            format!("66.6% caught (2 of 3); the floor is {floor}%")
        );
        assert_eq!(
            line.details.first().map(|detail| detail.text.as_str()),
            advice
        );
    }
    let exactly = judge(
        "min_score = 50",
        &run(&[caught("a"), fault("b")]),
        &Accepted::default(),
    );
    assert_eq!(
        (exactly.verdict(), exactly.lines[0].details.len()),
        (GateVerdict::Holds, 0)
    );
}

#[test]
fn a_partial_run_far_below_its_floor_still_fails() {
    assert_eq!(
        outcomes("min_score = 90", &partial(run(&[caught("a"), fault("b")]))),
        "score failed"
    );
}

#[test]
fn accepted_survivors_are_counted_apart() {
    let evidence = run(&[caught("a"), fault("b"), fault("c")]);
    let accepted = accept_all(&evidence, &Accepted::default()).accepted;
    assert_eq!(
        judge("", &evidence, &accepted).lines[0].summary,
        "1 of 3 caught, 2 accepted"
    );
}

#[test]
fn an_unstable_test_meets_no_expectation() {
    let expects = |claims: &mut Claims| {
        (claims.killed_by, claims.spares) = (vec!["a::two".into()], vec!["b::two".into()])
    };
    let shaky = caught("f")
        .named(expects)
        .with(|fault| fault.unstable = Some(vec![1, 2]));
    let report = judge(
        "",
        &run(&[shaky, caught("g").named(|_| {})]),
        &Accepted::default(),
    );
    let line = report
        .lines
        .iter()
        .find(|line| line.name == "named")
        .unwrap();
    let complaints: Vec<_> = line
        .details
        .iter()
        .map(|detail| detail.text.as_str())
        .collect();
    assert_eq!(
        complaints,
        [
            "\"f\" should be killed by a::two, which is unstable",
            "\"f\" should spare b::two, which is unstable"
        ]
    );
    assert_eq!(line.summary, "1 of 2 as expected");
}
