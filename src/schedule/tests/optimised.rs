//! When slow tests get an optimised build.

use super::script::world;
use super::world::{fails, passes};
use crate::model::{Cause, Verdict};
use crate::schedule::Observation;
use std::sync::Arc;
use std::time::Duration;

#[test]
fn builds_that_were_given_up_do_not_make_an_optimised_one_seem_dearer() {
    for (seconds, starts_badly, expected) in
        [(15, false, 0), (27, false, 1), (15, true, 0), (27, true, 1)]
    {
        let mut world = world("P");
        world.build_time = Duration::from_secs(10);
        let mut first = None;
        let seen = world.run(|call| {
            let program = &call.cell.start.program;
            match starts_badly && Arc::ptr_eq(first.get_or_insert(program.clone()), program) {
                true => fails(Cause::Panic),
                false => Observation {
                    steps: 100_000_000,
                    took: Duration::from_secs(seconds),
                    ..passes()
                },
            }
        });
        let seen = seen.unwrap();
        let built_again = seen.builds.len() - seen.optimised_builds > 1;
        assert_eq!(
            (built_again, seen.optimised_builds),
            (starts_badly, expected),
            "a test of {seconds} s"
        );
    }
}

#[test]
fn a_test_that_starts_an_optimised_binary_and_fails_gets_the_old_one_back() {
    for failing in [0, 1] {
        let mut world = world("P P");
        let seen = world.run(|call| match call.is_optimised {
            true if call.test == failing => fails(Cause::Panic),
            _ if call.test == 0 => Observation {
                steps: 100_000_000,
                took: Duration::from_secs(30),
                ..passes()
            },
            _ => passes(),
        });
        let seen = seen.unwrap();
        assert_eq!(
            (seen.optimised_builds, seen.outcome(0).verdict()),
            (1, Verdict::Survived),
            "test {failing}"
        );
    }
}
