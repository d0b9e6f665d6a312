use super::*;
use crate::evidence::Shard;
use crate::evidence::sample::{evidence, fault, kill};
use crate::evidence::{Killer, TestEntry};
use crate::model::CheckKind;

fn whole() -> Evidence {
    let faults = (0..12).map(|number| fault(&format!("f{number}")).killed_by(&[number % 2]));
    let mut whole = evidence(&["even", "odd"], faults);
    whole.add_check(CheckKind::Assert, "assert!(a)", &[0]);
    whole.scope.left_out.push("A filter.".into());
    whole
}

/// As `mutate` writes them: a shard with no fault runs no test.
fn shards(count: u32) -> Vec<Part> {
    let whole = whole();
    let ids = Vec::from_iter(whole.faults.iter().map(|fault| fault.id.as_str()));
    let part = |index| {
        let (shard, mut evidence) = (Shard { index, count }, whole.clone());
        evidence.faults.retain(|fault| shard.holds(&fault.id));
        if evidence.faults.is_empty() {
            (evidence.tests, evidence.assertions) = Default::default();
        }
        evidence.scope.shard = Some(crate::evidence::Shard { index, count });
        evidence.scope.shard_plan = Some(shard.plan(&ids));
        evidence.scope.left_out.push(shard.sentence());
        let name = format!("s{index}");
        Part { name, evidence }
    };
    (0..count).map(part).collect()
}

#[test]
fn any_number_of_shards_in_any_order_gives_the_whole() {
    for count in [1, 2, 3, 7, 40] {
        let parts = shards(count).into_iter().rev().collect();
        assert_eq!(merge_shards(parts).unwrap(), whole(), "{count}");
    }
}

#[test]
fn a_wrong_set_of_shards_is_refused_by_name() {
    #[track_caller]
    fn check(change: fn(&mut Vec<Part>), expected: &str) {
        let mut parts = shards(3);
        change(&mut parts);
        let message = merge_shards(parts).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    check(|it| drop(it.remove(1)), "shard 1/3 is missing");
    check(|it| it.extend(shards(3).pop()), "shard 2/3 is repeated");
    check(|it| it.extend(shards(2).pop()), "`s1` (shard 1/2) is of");
    check(
        |it| it[0].evidence.scope.sources.push('x'),
        "`s0` (shard 0/3) is of another run than `s1`: the sources differ",
    );
    check(|it| it[2].evidence.fingerprint.clear(), "`s2` (shard 2/3)");
    check(
        |it| it[2].evidence.tests[0].stable_name.clear(),
        "it ran other tests",
    );
    check(|it| it[1].evidence.complete = false, "`s1` stopped");
    check(|it| drop(it[1].evidence.faults.pop()), "`s1` does not hold");
    check(|it| it[1].evidence = whole(), "`s1` was not made with");
    check(
        |it| it[1].evidence.scope.shard_plan.as_mut().unwrap().places[0] = 99,
        "exactly once",
    );
}

#[test]
fn a_test_that_is_flaky_in_one_shard_kills_in_none() {
    let mut parts = shards(3);
    parts[2].evidence.tests[1].flaky = true;
    let hung = &mut parts[0].evidence.faults[0];
    hung.killers = Some(vec![kill(1, Cause::Panic)]);
    hung.set_undecided(Some(vec![0]));
    let hung = hung.id.clone();
    let merged = merge_shards(parts).unwrap();
    assert!(merged.tests[1].flaky);
    for (number, fault) in merged.faults.iter().enumerate() {
        let expected = match number % 2 {
            _ if fault.id == hung => (Verdict::Flaky, Some(vec![1]), 0),
            0 => (Verdict::Killed, Some(vec![]), 1),
            _ => (Verdict::Flaky, Some(vec![1]), 0),
        };
        let found = (fault.verdict, fault.unstable.clone(), fault.kills().len());
        assert_eq!(found, expected, "{}", fault.name);
    }
}

fn runs(one: Evidence, mut other: Evidence) -> Vec<Part> {
    other.fingerprint += "0";
    let part = |(name, evidence): (&str, _)| Part {
        name: name.to_owned(),
        evidence,
    };
    [("one", one), ("other", other)].map(part).into()
}

#[test]
fn a_union_takes_the_strongest_verdict() {
    use Verdict::{Killed, NotCompiled, Survived, Unreached, Unviable};
    let run = |verdict| match verdict {
        Killed => evidence(&["t"], [fault("f").killed_by(&[0])]),
        _ => evidence(&["t"], [fault("f").with_verdict(verdict)]),
    };
    let rising = [NotCompiled, Unviable, Unreached, Survived, Killed];
    for (i, one) in rising.into_iter().enumerate() {
        for (j, other) in rising.into_iter().enumerate() {
            let union = merge_union(runs(run(one), run(other))).unwrap();
            let verdicts = Vec::from_iter(union.faults.iter().map(|fault| fault.verdict));
            assert_eq!(verdicts, [rising[i.max(j)]], "{one:?} and {other:?}");
        }
    }
}

#[test]
fn a_test_is_undecided_in_a_union_unless_it_kills_in_one_run() {
    let one = fault("f").killed_by(&[0]).undecided_in(&[1, 2]);
    let one = evidence(&["a", "b", "c"], [one]);
    let other = evidence(&["b"], [fault("f").killed_by(&[0])]);
    let union = merge_union(runs(one, other)).unwrap().faults.remove(0);
    assert_eq!((union.kills().len(), union.undecided()), (2, &[2][..]));
    assert_eq!(union.killers_complete, Some(false));
}

#[test]
fn a_union_follows_tests_and_assertions_to_their_new_places() {
    let by_first_check = |test| Killer {
        assertion: Some(0),
        ..kill(test, Cause::Assertion)
    };
    let mut one = evidence(&["shared", "a"], [fault("f").killer(by_first_check(1))]);
    one.add_check(CheckKind::Assert, "assert!(a)", &[1]);
    let mut other = evidence(&["b", "shared"], [fault("f").killer(by_first_check(0))]);
    other.add_check(CheckKind::Assert, "assert!(b)", &[0]);
    other.assertions[0].line = 3;

    let union = merge_union(runs(one, other)).unwrap();
    let text = |check: u32| union.assertions[check as usize].text.as_str();
    let told = |kill: &Killer| {
        let TestEntry {
            name, assertions, ..
        } = &union.tests[kill.test as usize];
        assert_eq!(*assertions, Some(Vec::from_iter(kill.assertion)));
        (name.as_str(), text(kill.assertion.unwrap()))
    };
    assert_eq!(
        Vec::from_iter(union.faults[0].kills().iter().map(told)),
        [("a", "assert!(a)"), ("b", "assert!(b)")]
    );
    assert_eq!((union.tests.len(), text(0)), (3, "assert!(b)"));
}

#[test]
fn a_union_refuses_shards_repeats_and_other_sources() {
    let refusal = |parts| merge_union(parts).unwrap_err().to_string();
    assert!(refusal(shards(2)).contains("`s1` is only shard 1/2"));
    let mut parts = runs(whole(), whole());
    parts[1].evidence = whole();
    assert!(refusal(parts).contains("`other` repeats the run of `one`"));
    let mut parts = runs(whole(), whole());
    parts[1].evidence.scope.sources.push('x');
    assert!(refusal(parts).contains("`other` is of other sources than `one`"));
}
