//! The check of the guards themselves.

use super::script::{play, world};
use crate::model::Stop;

#[test]
fn a_switch_that_turns_nothing_on_ends_the_run_as_a_bug() {
    let mut world = world("P P");
    world.has_broken_switch = true;
    let error = play(&mut world, "P P").err().unwrap();
    assert!(
        matches!(error.downcast_ref(), Some(Stop::Bug(_))),
        "{error}"
    );
}

#[test]
fn a_run_says_when_no_test_can_serve() {
    for (tests, is_said) in [("V/P O/P", true), ("V/P P", false)] {
        let notices = play(&mut world(tests), tests).unwrap().seen.notices;
        let says = |it: &String| it.starts_with("the self-check could not run");
        assert_eq!(notices.iter().any(says), is_said, "{tests}");
    }
}
