//! What a run does when its time is up.

use super::script::SWITCHED;
use super::world::{World, passes};
use crate::model::{Cell, Claims, Known};
use std::time::Instant;

const REBUILT: &str = "replace 2 with 3";

fn world() -> World {
    let mut world = World::new(&[REBUILT, SWITCHED, "replace * with", "replace - with"], 1);
    world.options.deadline = Some(Instant::now());
    world
}

#[test]
fn each_run_gets_further_and_then_begins_no_fault() {
    let (mut world, mut judged) = (world(), Vec::new());
    world.is_past_deadline = true;
    let mut counts = Vec::new();
    while judged.len() < world.faults.len() {
        let known = judged.iter().cloned();
        world.known = known.map(|(fault, it)| (fault, Known::Whole(it))).collect();
        judged = world.run(|_| passes()).unwrap().judged;
        counts.push(judged.len());
    }
    // Two faults are under way for each worker, and the one to rebuild comes last.
    assert_eq!(counts, [2, 4, 5, 6]);
}

#[test]
fn a_named_fault_that_is_rebuilt_comes_first_only_under_a_budget() {
    for (has_budget, place, builds) in [(true, 0, 3), (false, 5, 2)] {
        let mut world = world();
        world.faults[0].claims = Some(Claims::default());
        world.options.deadline.take_if(|_| !has_budget);
        let seen = world.run(|_| passes()).unwrap();
        assert_eq!(
            seen.judged.iter().position(|(fault, _)| *fault == 0),
            Some(place)
        );
        assert_eq!((seen.judged.len(), seen.builds.len()), (6, builds));
    }
}

#[test]
fn a_named_fault_comes_before_those_that_need_no_test() {
    let mut world = world();
    world.is_past_deadline = true;
    let last = world.faults.len() - 1;
    world.faults[last].claims = Some(Claims::default());
    let pass = Cell {
        test: 0,
        failure: None,
        more_functions: None,
        missed: Default::default(),
        enters_the_same: None,
    };
    let passed = || Known::Cells(vec![pass.clone()]);
    world.known = (0..last).map(|fault| (fault, passed())).collect();
    let judged = world.run(|_| passes()).unwrap().judged;
    assert!(judged.iter().any(|(fault, _)| *fault == last));
    assert!(judged.len() < world.faults.len());
}
