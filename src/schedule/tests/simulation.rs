//! Whole runs of made-up suites, whose tasks finish in many orders.

use super::world::{Call, World, fails, is_stopped, passes};
use crate::evidence::Matrix;
use crate::model::{Cause, Claims};
use crate::runtime::layout::{FAILED, MUTE};
use crate::schedule::Observation;
use crate::schedule::limits::MIN_STEPS;
use std::collections::BTreeSet;
use std::time::Duration;

const FIRST_CHECK: u32 = 32;
/// These two take one port, and those two share something that cannot be seen.
const PORT: [usize; 2] = [0, 1];
const SERIAL: [usize; 2] = [2, 3];
/// It writes in the copy under some faults, which fails every test beside it.
const WRITER: usize = 4;
const HURRIED: usize = 5;

/// What a test does depends on the suite, the fault and its company, and on nothing else.
fn observe(suite: u64, call: &Call) -> Observation {
    let seed = suite << 32 | (call.fault.map_or(0, |it| it + 1) << 8 | call.test) as u64;
    let (mut random, setup) = (fastrand::Rng::with_seed(seed), call.cell.setup);
    let meets = |pair: [usize; 2]| {
        pair.contains(&call.test) && call.company.iter().any(|it| pair.contains(it))
    };
    let is_disturbed = suite % 2 == 1 && call.fault.is_some() && call.company.contains(&WRITER);
    // It has a deadline, which it misses in a crowd.
    if call.test == HURRIED && call.is_crowded {
        let mut seen = fails(Cause::Panic);
        (seen.spent.idle, seen.is_contained) = (Duration::from_secs(1), true);
        return seen;
    }
    let seen = match call.fault.map(|_| random.u8(..16)) {
        _ if meets(PORT) || meets(SERIAL) || is_disturbed => fails(Cause::Panic),
        Some(0) => is_stopped(),
        Some(1) if setup.limits.steps <= MIN_STEPS => is_stopped(),
        Some(2) => fails(Cause::Panic),
        Some(3..=5) => {
            // The last two checks fail only behind one of the first two.
            let (first, masked) = (random.u32(..2), random.u32(..12));
            let mut seen = fails(Cause::Assertion);
            seen.failure.as_mut().unwrap().check = Some(first);
            if setup.mode & MUTE != 0 {
                let failing = [first, masked]
                    .into_iter()
                    .filter(|it| (first..4).contains(it));
                seen = passes();
                seen.marks = failing.map(|check| (FIRST_CHECK + check, FAILED)).collect();
            }
            seen
        }
        _ => passes(),
    };
    Observation {
        steps: 1 + (suite + call.test as u64) % 3,
        went_outward: Some(PORT.contains(&call.test)),
        is_contained: call.test > WRITER,
        copy_changed: is_disturbed || suite % 2 == 1 && call.fault.is_some() && call.test == WRITER,
        ..seen
    }
}

#[test]
fn the_order_in_which_tasks_finish_never_changes_the_evidence() {
    let (mut orders, mut verdicts) = (BTreeSet::new(), BTreeSet::new());
    let (mut has_used_a_spare, mut has_outnumbered, mut has_masked) = (false, false, false);
    for suite in 0..12 {
        let mut world = World::new(&["replace"], 7);
        world.tests[6] = "doc".into();
        world.faults[3].claims = Some(Claims::default());
        world.options.first_kill = suite % 3 == 2;
        // Spare folders are used only where no test leaves traces.
        let shift = if suite % 4 == 0 { WRITER + 1 } else { 0 };
        if shift == 0 {
            world.options.tests.serial = vec![SERIAL.map(|it| format!("t{it}")).into()];
        }
        let mut first = None;
        for seed in 0..10 {
            (world.seed, world.options.jobs) = (seed, 1 + seed as usize % 5);
            world.processors = 1 + seed as usize % 3;
            let mut order = Vec::new();
            let script = |call: &Call| {
                order.push((call.fault, call.test));
                observe(
                    suite,
                    &Call {
                        test: call.test + shift,
                        ..*call
                    },
                )
            };
            let seen = world.run(script).unwrap();
            orders.insert(order);
            has_used_a_spare |= seen.builds.iter().any(|&(dir, _)| dir > 0);
            has_outnumbered |= seen.most_alive > world.processors.max(world.options.jobs);
            assert_eq!(seen.judged.len(), world.faults.len());

            let faults = Vec::from_iter(&world.faults);
            let judged = seen.judged.into_iter();
            let judged = judged
                .map(|(fault, it)| (faults[fault].id.clone(), it))
                .collect();
            let matrix = Matrix::new(&world.project, &faults, &world.checks, &seen.suite, judged);
            verdicts.extend(matrix.faults.iter().map(|it| it.verdict.as_str()));
            let mut killers = matrix.faults.iter().flat_map(|it| it.kills());
            has_masked |= killers.any(|it| it.also_fails.iter().flatten().any(|&check| check >= 2));
            let all = (matrix.tests, matrix.faults, matrix.assertions, seen.notices);
            let evidence = serde_json::to_string_pretty(&all).unwrap();
            let difference = diffy::create_patch(first.get_or_insert(evidence.clone()), &evidence);
            assert!(
                difference.hunks().is_empty(),
                "suite {suite}, seed {seed}:\n{difference}"
            );
        }
    }
    // The suites must have asked something of the scheduler.
    assert!(orders.len() > 80, "{} orders", orders.len());
    assert_eq!([has_used_a_spare, has_outnumbered, has_masked], [true; 3]);
    assert_eq!(Vec::from_iter(verdicts), ["killed", "survived", "timeout"]);
}
