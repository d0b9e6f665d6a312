use super::*;
use crate::evidence::sample::{evidence, fault, kill};
use crate::faults::sample_rules;
use crate::model::Cause;
use crate::model::Verdict;

const SOURCE: &str = "\
/// implements: K1
pub fn add(a: u8, b: u8) -> u8 { a + b }
pub fn other() { add(1, 2); }
mod tests {
    /// covers: K1
    #[test] fn claims() {}
    #[test] fn silent() {}
}";

/// K1 with these faults. Test 0 says that it covers K1, and test 1 does not.
fn linked(source: &str, faults: &[FaultEntry], change: impl FnOnce(&mut Evidence)) -> RuleEntry {
    let named = faults
        .iter()
        .filter(|fault| fault.claims.is_some() && !fault.is_equivalent());
    let table =
        |fault: &FaultEntry| format!("[[fault]]\nname = '{}'\nbreaks = ['K1']\n", fault.name);
    let config: String = named.map(table).collect();
    let book = sample_rules(&config, &[("a.md", "- K1: a"), ("src/lib.rs", source)]).unwrap();
    let mut evidence = evidence(&["tests::claims", "tests::silent"], faults.to_vec());
    for (test, line) in evidence.tests.iter_mut().zip(6..) {
        (test.file, test.line) = (Some("src/lib.rs".into()), Some(line));
    }
    change(&mut evidence);
    link(&mut evidence, &book);

    let stored = serde_json::to_string(&evidence).unwrap();
    let mut again: Evidence = serde_json::from_str(&stored).unwrap();
    relink(&mut again);
    assert_eq!(again, evidence, "stored evidence is enough to link again");
    evidence.rules.remove(0)
}

fn status(source: &str, faults: &[FaultEntry]) -> &'static str {
    linked(source, faults, |_| {}).status_word()
}

fn breaking(name: &str) -> FaultEntry {
    fault(name).named(|claims| claims.breaks = vec!["K1".into()])
}

#[test]
fn a_rule_with_no_fault_is_absent_or_named() {
    let elsewhere = [fault("f").killed_by(&[0])];
    assert_eq!(status("fn f() {}", &elsewhere), "absent");
    assert_eq!(status("// see K1\nfn f() {}", &elsewhere), "named");
    assert_eq!(status(SOURCE, &[]), "named");
    assert_eq!(
        status("", &[breaking("f").with_verdict(Verdict::Unviable)]),
        "named"
    );
}

#[test]
fn the_weakest_named_fault_decides() {
    let declared = |cause| breaking("f").named(|claims| claims.cause = Some(cause));
    let overflows = breaking("only an overflow panic notices").killer(kill(0, Cause::Panic));
    let cases = [
        (breaking("f").killed_by(&[1]), "enforced"),
        (overflows.clone(), "incidental"),
        (overflows.clone().killed_by(&[1]), "enforced"),
        (
            overflows.with(|fault| fault.killers_complete = Some(false)),
            "unknown",
        ),
        (breaking("f").killer(kill(0, Cause::Hang)), "incidental"),
        (
            declared(Cause::Panic).killer(kill(0, Cause::Panic)),
            "enforced",
        ),
        (
            declared(Cause::Hang).killer(kill(0, Cause::Memory)),
            "enforced",
        ),
        (
            declared(Cause::Hang).killer(kill(0, Cause::Panic)),
            "incidental",
        ),
        (
            breaking("a snapshot field that the only test never checks"),
            "inert",
        ),
        (breaking("a hash that is printed and not asserted"), "inert"),
        (breaking("f").with_verdict(Verdict::Flaky), "inert"),
        (
            breaking("f").named(|claims| claims.equivalent = Some("why".into())),
            "enforced",
        ),
    ];
    for (second, expected) in cases {
        let faults = [
            breaking("caught").killed_by(&[0]),
            second,
            fault("generated"),
        ];
        assert_eq!(status(SOURCE, &faults), expected, "{:?}", faults[1]);
    }
}

#[test]
fn with_no_named_fault_the_generated_ones_in_its_items_decide() {
    let outside = fault("in other").with(|fault| fault.line = 3);
    let entry = linked(SOURCE, &[outside, fault("f").killed_by(&[0])], |_| {});
    assert_eq!(
        (entry.status_word(), entry.by_generated),
        ("enforced", true)
    );
    assert_eq!(entry.faults, [1]);
    assert_eq!(
        status(SOURCE, &[fault("f").killed_by(&[0]), fault("g")]),
        "inert"
    );
}

#[test]
fn a_false_covers_tag_is_an_overclaim_and_a_silent_enforcer_is_found() {
    let claims = |source: &str, killers: &[u32], placed: bool| {
        let entry = linked(source, &[breaking("f").killed_by(killers)], |evidence| {
            let tests = evidence.tests.iter_mut().filter(|_| !placed);
            tests.for_each(|test| (test.file, test.line) = (None, None));
        });
        (entry.overclaims.unwrap(), entry.unclaimed.unwrap())
    };
    let on_module = SOURCE.replace("/// covers", "//! covers");
    for placed in [true, false] {
        assert_eq!(claims(SOURCE, &[1], placed), (vec![0], vec![1]));
        assert_eq!(claims(SOURCE, &[0], placed), (vec![], vec![]));
        assert_eq!(claims(&on_module, &[1], placed), (vec![], vec![]));
        assert_eq!(claims(&on_module, &[], placed), (vec![0, 1], vec![]));
    }
}

#[test]
fn a_partial_run_knows_only_what_its_faults_settle() {
    let partial = |faults: &[FaultEntry], kept: usize| {
        let entry = linked(SOURCE, faults, |evidence| {
            evidence.faults.truncate(kept);
            evidence.scope.left_out.push("a diff".into());
        });
        (entry.status_word(), entry.overclaims.is_some())
    };
    let caught = [breaking("f").killed_by(&[1]), breaking("g").killed_by(&[0])];
    assert_eq!(partial(&caught, 2), ("enforced", true));
    assert_eq!(partial(&caught, 1), ("unknown", false));
    assert_eq!(partial(&caught, 0), ("unknown", false));
    assert_eq!(
        partial(&[breaking("f"), breaking("g")], 1),
        ("inert", false)
    );
    assert_eq!(
        partial(&[fault("f").killed_by(&[0])], 1),
        ("unknown", false)
    );
    let unselected = linked(SOURCE, &caught, |evidence| evidence.faults.clear());
    assert_eq!(unselected.status, None);
}
