//! Kills that hang on the order of a hash map, or on the size of the guards' frames.

use super::script::world;
use super::world::{Call, fails, passes};
use crate::model::{Cause, Engine, Failure};
use crate::runtime::layout::DEEP_STACKS;
use crate::schedule::{Observation, STACK_OVERFLOW};

#[test]
fn a_kill_that_holds_for_only_some_seeds_is_flaky() {
    // Each word is a test, with a letter for each seed: `F` fails with the fault, and `B` without it too.
    for (tests, hashes, verdict) in [
        ("FFFFFF", true, "killed"),
        ("FFFFFP", true, "flaky"),
        ("PPPPPF", true, "flaky"),
        ("PPPPPB", true, "survived"),
        ("FFFFFP FFFFFF", true, "killed"),
        ("FPPPPP FFPPPP FFFPPP", true, "flaky"),
        ("FFFFFP", false, "killed"),
        ("PPPPPF", false, "survived"),
    ] {
        let script = |call: &Call| {
            let letters = tests.split(' ').nth(call.test).unwrap().as_bytes();
            let seen = match (letters[call.cell.setup.seed as usize], call.fault) {
                (b'B', _) | (b'F', Some(_)) => fails(Cause::Assertion),
                _ => passes(),
            };
            Observation { hashes, ..seen }
        };
        let seen = world(tests).run(script).unwrap();
        assert_eq!(seen.outcome(0).verdict().as_str(), verdict, "{tests}");
    }
}

#[test]
fn an_overflow_that_a_deeper_stack_cures_is_judged_by_a_rebuild() {
    for (is_endless, expected) in [
        (true, (Engine::Switch, "killed")),
        (false, (Engine::Rebuild, "survived")),
    ] {
        let script = |&Call { fault, cell, .. }: &Call| {
            let is_switched = fault.is_some() && cell.setup.active != u32::MAX;
            match is_switched && (is_endless || cell.setup.mode & DEEP_STACKS == 0) {
                true => Observation {
                    failure: Some(Failure::new(Cause::Crash, Some(STACK_OVERFLOW))),
                    ..fails(Cause::Crash)
                },
                false => passes(),
            }
        };
        let [(_, judgement)] = &world("P").run(script).unwrap().judged[..] else {
            panic!("one fault has one judgement");
        };
        assert_eq!(
            (judgement.engine, judgement.outcome.verdict().as_str()),
            expected
        );
    }
}

#[test]
fn no_seed_is_tried_twice_for_a_kill() {
    let mut seeds = Vec::new();
    let script = |call: &Call| {
        seeds.extend(call.fault.map(|_| call.cell.setup.seed));
        Observation {
            hashes: true,
            ..call.fault.map_or(passes(), |_| fails(Cause::Panic))
        }
    };
    world("F").run(script).unwrap();
    assert_eq!(seeds, [0, 1, 2, 3, 4, 5]);
}
