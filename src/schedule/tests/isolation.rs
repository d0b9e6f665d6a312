//! What keeps one cell from deciding another.

use super::script::check;
use super::world::{World, fails, passes};
use crate::model::Cause;
use crate::runtime::layout::{NONE, OBSERVE};
use crate::schedule::isolation::{Doubt, Isolation};
use crate::schedule::queue::Company;
use crate::schedule::{Limits, Observation, Setup};

#[test]
fn a_kill_by_a_test_that_shares_state_must_recur_alone_and_vanish_with_the_fault() {
    check(
        |_| (),
        &[
            ("O/F", "0 0+! 0+!?", "killed 0"),
            ("O/FP", "0 0+!", "flaky 0~"),
            ("OOF/F", "0 0+! 0+!?", "flaky 0~"),
            ("F F O/F", "0 1 2 2+! 2+!?", "killed 0 1 2"),
        ],
    );
    let serial = |it: &mut World| it.options.tests.serial = vec![vec!["t0".into()]];
    check(serial, &[("F", "0 0+! 0+!?", "killed 0")]);
}

#[test]
fn a_test_that_writes_in_the_copy_runs_alone_from_then_on() {
    check(
        |_| (),
        &[
            ("W/F P", "0! 1 0+!", "killed 0"),
            ("WF", "0 0! 0+", "killed 0"),
            ("WP", "0 0!", "survived"),
        ],
    );
}

#[test]
fn a_failure_in_company_stands_only_if_nothing_can_have_been_shared() {
    use {Company::*, Doubt::*};
    let failed = |went_outward| Observation {
        went_outward,
        ..fails(Cause::Panic)
    };
    let full_disk = Observation {
        ran_out_of_disk: true,
        ..fails(Cause::Panic)
    };
    let (plain, outward, unseen) = (
        failed(Some(false)),
        failed(Some(true)),
        failed(Option::None),
    );
    for (index, (mode, may_share, seen, company, is_doubted)) in [
        (0, false, &plain, Others, false),
        (0, false, &plain, Twin, true),
        (0, true, &plain, Others, true),
        (0, true, &passes(), Others, false),
        (0, false, &outward, Others, true),
        (0, false, &outward, None, false),
        (0, false, &unseen, Others, true),
        (OBSERVE, true, &plain, Others, false),
        (OBSERVE, false, &outward, Others, true),
    ]
    .into_iter()
    .enumerate()
    {
        let mut isolation = Isolation {
            may_share,
            ..Isolation::default()
        };
        let doubt = isolation.doubt(&setup(mode), seen, company);
        assert_eq!(doubt, is_doubted.then_some(Collision), "row {index}");
    }
    let doubt = Isolation::default().doubt(&setup(0), &full_disk, None);
    assert_eq!(doubt, Some(SharedFiles));
}

#[test]
fn a_test_is_doubted_beside_itself_until_it_has_failed_alone_twice() {
    let (mut isolation, failed) = (Isolation::default(), fails(Cause::Panic));
    let doubts = [(); 3].map(|()| {
        let doubt = isolation.doubt(&setup(0), &failed, Company::Twin);
        isolation.learn(&failed, doubt);
        doubt.is_some()
    });
    assert_eq!((doubts, isolation.alone), ([true, true, false], false));
    isolation.learn(&passes(), Some(Doubt::Collision));
    assert!(isolation.alone);
}

fn setup(mode: u32) -> Setup {
    Setup {
        mode,
        ..Setup::new(NONE, Limits::of_baseline(None))
    }
}
