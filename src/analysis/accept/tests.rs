use super::*;
use crate::evidence::sample::{evidence, fault};
use crate::model::Verdict;

/// A survivor in a function with this name and body.
fn in_function(function: &str, body: &str, nth: u32) -> FaultEntry {
    fault(&format!("plus {nth} in {function}")).with(|fault| {
        fault.function = Some(function.into());
        fault.function_hash = Some(body.into());
        fault.column += nth;
        fault.patch = fault.patch.replace("add", function);
    })
}

fn run(faults: &[FaultEntry]) -> Evidence {
    evidence(&["t"], faults.to_vec())
}

fn partial(faults: &[FaultEntry]) -> Evidence {
    let mut evidence = run(faults);
    evidence.scope.left_out.push("a diff".into());
    evidence
}

fn argued(faults: &[FaultEntry], which: usize) -> Accepted {
    let ids = [faults[which].id[..6].to_owned()];
    let amended = accept(&run(faults), &Accepted::default(), &ids, Some("why"));
    amended.unwrap().accepted
}

fn standings(evidence: &Evidence, accepted: &Accepted) -> Vec<Standing> {
    let review = Review::of(evidence, accepted);
    review.entries.iter().map(|entry| entry.standing).collect()
}

fn accepts(faults: &[FaultEntry], accepted: &Accepted) -> Vec<bool> {
    let evidence = run(faults);
    let review = Review::of(&evidence, accepted);
    faults.iter().map(|fault| review.accepts(fault)).collect()
}

#[test]
fn accepting_all_takes_generated_survivors_and_keeps_arguments() {
    let faults = [
        fault("argued"),
        fault("unreached").with_verdict(Verdict::Unreached),
        fault("killed").killed_by(&[0]),
        fault("named").named(|_| {}),
    ];
    let amended = accept_all(&run(&faults), &argued(&faults, 0));
    assert_eq!(
        accepts(&faults, &amended.accepted),
        [true, true, false, false]
    );
    let expected = [Standing::Equivalent, Standing::Debt];
    assert_eq!(standings(&run(&faults), &amended.accepted), expected);
    assert!(amended.messages[0].contains("\"named\" cannot be accepted"));
    assert_eq!(
        accept_all(&run(&faults), &amended.accepted).accepted,
        amended.accepted
    );
}

#[test]
fn an_entry_follows_a_renamed_function_but_not_a_copy() {
    let function = |name| [in_function(name, "body", 0), in_function(name, "body", 1)];
    let accepted = argued(&function("add"), 1);
    let moved = function("sum").map(|fault| fault.with(|fault| fault.file = "src/b.rs".into()));
    assert_eq!(accepts(&moved, &accepted), [false, true]);
    let both = [function("copy"), function("add")].concat();
    assert_eq!(accepts(&both, &accepted), [false, false, false, true]);
    let other_change = (moved.clone())
        .map(|fault| fault.with(|fault| fault.patch = fault.patch.replace("a - b", "a * b")));
    assert_eq!(accepts(&other_change, &accepted), [false, false]);

    assert_eq!(
        prune(&run(&moved), &accepted).unwrap().accepted,
        argued(&moved, 1)
    );
    assert_eq!(
        accept_all(&partial(&moved[1..1]), &accepted).accepted,
        accepted
    );
}

#[test]
fn an_argument_is_asked_for_again_when_the_body_changes_but_debt_stays() {
    let (before, after) = (
        [in_function("add", "old", 0)],
        [in_function("add", "new", 0)],
    );
    let debt = accept_all(&run(&before), &Accepted::default()).accepted;
    assert_eq!(accepts(&after, &debt), [true]);

    let outdated = argued(&before, 0);
    assert_eq!(standings(&run(&after), &outdated), [Standing::Outdated]);
    assert_eq!(accept_all(&run(&after), &outdated).accepted, outdated);
    assert_eq!(prune(&run(&after), &outdated).unwrap().accepted, outdated);
    let again = accept(&run(&after), &outdated, &[after[0].id.clone()], Some("why"));
    assert_eq!(again.unwrap().accepted, argued(&after, 0));
}

#[test]
fn a_former_id_holds_unless_a_new_survivor_may_have_taken_it() {
    let former = |nth| in_function("add", "old", nth);
    let today = |body, nth| {
        in_function("add", body, nth).with(|fault| {
            let id = std::mem::replace(&mut fault.id, format!("new {nth}"));
            let first = former(0).id;
            fault.former_id = Some(crate::model::FormerId { id, first });
        })
    };
    let accepted = accept_all(&run(&[former(0)]), &Accepted::default()).accepted;
    let (same, edited) = (today("old", 0), today("new", 0));
    assert_eq!(accepts(&[same, today("old", 1)], &accepted), [true, false]);
    let harmless = [edited.clone(), today("new", 1).killed_by(&[0])];
    assert_eq!(accepts(&harmless, &accepted), [true, false]);
    assert_eq!(accepts(&[edited, today("new", 1)], &accepted), [false; 2]);

    let rewritten = accept_all(&run(&harmless), &accepted).accepted;
    assert_eq!(rewritten.survivors[0].id, "new 0");
}

#[test]
fn only_a_full_run_prunes_what_is_killed_or_gone() {
    let before = ["a", "b", "c", "d"].map(fault);
    let accepted = accept_all(&run(&before), &Accepted::default()).accepted;
    let after = [
        fault("a"),
        fault("b").killed_by(&[0]),
        fault("c").with_verdict(Verdict::NotCompiled),
    ];
    use Standing::{Debt, Gone, Killed, Unseen};
    assert_eq!(
        standings(&run(&after), &accepted),
        [Debt, Killed, Unseen, Gone]
    );
    assert_eq!(Review::of(&run(&after), &accepted).remarks().len(), 2);
    let pruned = prune(&run(&after), &accepted).unwrap().accepted;
    assert_eq!(standings(&run(&after), &pruned), [Debt, Unseen]);

    assert_eq!(
        standings(&partial(&after), &accepted),
        [Debt, Killed, Unseen, Unseen]
    );
    assert!(prune(&partial(&after), &accepted).is_err());
}

#[test]
fn only_a_generated_survivor_can_be_accepted_by_id() {
    let faults = [
        fault("open").with(|fault| fault.id = "aa1".into()),
        fault("killed")
            .killed_by(&[0])
            .with(|fault| fault.id = "aa2".into()),
        fault("named")
            .named(|_| {})
            .with(|fault| fault.id = "bb1".into()),
    ];
    let cases = [
        ("ac1", None, "the nearest id of a survivor is aa1"),
        ("aa", None, "several faults"),
        ("aa2", None, "its verdict is killed"),
        ("bb1", None, "cannot be accepted"),
        ("aa1", Some(" "), "must say why"),
    ];
    for (id, why, expected) in cases {
        let error = accept(&run(&faults), &Accepted::default(), &[id.into()], why).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}
