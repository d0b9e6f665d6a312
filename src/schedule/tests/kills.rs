//! When a failure counts as a kill.

use super::script::{check, play, world};
use super::world::World;
use crate::model::{Bits, Cause, Cell, Claims, Failure, Known};
use std::time::Duration;

#[test]
fn a_kill_is_repeated_where_chance_could_have_caused_it() {
    check(
        |_| (),
        &[
            ("P P", "0 1", "survived"),
            ("F P", "0 1 0+", "killed 0"),
            ("F F", "0 1 0+ 1+", "killed 0 1"),
            ("F F F", "0 1 2", "killed 0 1 2"),
            ("FP P", "0 1 0+", "flaky 0~"),
            ("FP F", "0 1 0+ 1+", "killed 0~ 1"),
        ],
    );
}

#[test]
fn a_test_that_varies_must_kill_more_often_the_more_depends_on_it() {
    check(
        |_| (),
        &[
            ("V/F", "0 0+ 0+ 0+", "killed 0"),
            ("V/FFFP", "0 0+ 0+ 0+", "flaky 0~"),
            ("V/F V/F V/F", "0 1 2 0+ 0+ 1+ 1+ 2+ 2+", "killed 0 1 2"),
            ("V/F F F", "0 1 2 0+", "killed 0 1 2"),
            ("V/FP F F", "0 1 2 0+", "killed 0~ 1 2"),
        ],
    );
}

#[test]
fn repeat_asks_for_every_kill_so_many_times() {
    check(
        |it| it.options.repeat = 3,
        &[
            ("F F F", "0 1 2 0+ 0+ 1+ 1+ 2+ 2+", "killed 0 1 2"),
            ("FFP", "0 0+ 0+", "flaky 0~"),
        ],
    );
}

#[test]
fn a_flaky_test_never_kills() {
    check(
        |_| (),
        &[
            ("PFP/F", "0", "flaky 0~"),
            ("PFP/H", "0", "flaky 0~"),
            ("PFP/F F", "0 1 1+", "killed 0~ 1"),
        ],
    );
}

#[test]
fn a_stop_is_confirmed_unless_another_kill_is_sure() {
    check(
        |_| (),
        &[
            ("H", "0 0+", "timeout 0"),
            ("HP", "0 0+", "survived"),
            ("HM H", "0 1 0+", "timeout 0 1?"),
            ("HF", "0 0+ 0+", "killed 0"),
            ("HFP", "0 0+ 0+", "flaky 0~"),
            ("H H H", "0 1 2 0+", "timeout 0 1? 2?"),
            ("HP H H", "0 1 2 0+ 1+ 2+", "timeout 1 2"),
            ("H F", "0 1 1+", "killed 0? 1"),
            ("H FP", "0 1 1+ 0+", "timeout 0 1~"),
            ("D H", "0 1", "timeout 0 1?"),
        ],
    );
}

#[test]
fn every_stop_of_a_named_fault_or_of_verify_is_confirmed_with_the_longest_limit() {
    let rows = [
        ("H H", "0 1 0++ 1++", "timeout 0 1"),
        ("HP F", "0 1 1+ 0++", "killed 1"),
    ];
    check(|it| it.faults[0].claims = Some(Claims::default()), &rows);
    check(|it| it.options.confirm_every_stop = true, &rows);
}

#[test]
fn the_users_timeout_takes_the_place_of_the_confirming_limit() {
    let adjust = |it: &mut World| it.options.timeout = Some(Duration::from_secs(9));
    check(adjust, &[("H", "0 0++", "timeout 0")]);
}

#[test]
fn a_first_kill_ends_the_row_and_stops_wait_for_the_other_tests() {
    let rows = [
        ("P F F", "0 1 1+", "killed 1 ..."),
        ("P F", "0 1 1+", "killed 1"),
        ("FP F F", "0 0+ 1 1+", "killed 0~ 1 ..."),
        ("H F", "0 1 1+", "killed 1 ..."),
        ("H P H", "0 1 2 0+", "timeout 0 2?"),
        ("P P", "0 1", "survived"),
    ];
    check(|it| it.options.first_kill = true, &rows);
    check(|it| it.options.tests.first_kill_for_generated = true, &rows);
    let named = |it: &mut World| {
        it.options.tests.first_kill_for_generated = true;
        it.faults[0].claims = Some(Claims::default());
    };
    check(named, &[("F F F", "0 1 2", "killed 0 1 2")]);
}

#[test]
fn a_first_kill_spares_a_rebuild_its_doctests() {
    for (tests, doctest_builds, row) in [("F F", 1, "killed 0 ..."), ("P F", 2, "killed 1")] {
        let mut world = world(tests);
        (world.options.rebuild_only, world.options.first_kill) = (true, true);
        world.tests[1] = "doc".into();
        let played = play(&mut world, tests).unwrap();
        assert_eq!(
            (played.seen.doctest_builds, played.row()),
            (doctest_builds, row.into())
        );
    }
}

#[test]
fn a_known_cell_is_not_run_again_unless_it_is_a_stop_that_would_stand_alone() {
    let knows = |cause, unconfirmed| {
        move |world: &mut World| {
            let failure = Failure {
                unconfirmed,
                ..Failure::new(cause, None)
            };
            let cell = Cell {
                test: 0,
                enters_the_same: None,
                failure: Some(Box::new(failure)),
                more_functions: None,
                missed: Bits::default(),
            };
            world.known.insert(0, Known::Cells(vec![cell]));
        }
    };
    check(knows(Cause::Panic, false), &[("P P", "1", "killed 0")]);
    check(
        knows(Cause::Hang, false),
        &[("P P", "1", "timeout 0"), ("P F", "1 1+", "killed 0? 1")],
    );
    check(
        knows(Cause::Hang, true),
        &[("P P", "1 0+", "survived"), ("P F", "1 1+", "killed 0? 1")],
    );
}
