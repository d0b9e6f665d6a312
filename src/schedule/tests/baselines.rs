//! What runs with no fault say about a test, and when a cached baseline is taken anew.

use super::script::{play, world};
use super::world::{fails, passes};
use crate::model::{Cause, Known, Stop};
use crate::schedule::Observation;
use crate::schedule::StaleBaseline;

#[test]
fn a_test_runs_until_its_kind_is_known() {
    for (test, runs, notice) in [
        ("P/P", 2, ""),
        ("V/P", 3, ""),
        ("MP/P", 3, ""),
        ("FP/P", 5, "are flaky"),
        ("PF/P", 5, "are flaky"),
        ("W/P", 3, "write in the project"),
        ("O/P", 2, "take a fixed port"),
        ("FFFFPP/P", 7, ""),
        ("FFFFPFFP/P", 9, "take a fixed port"),
        ("FFFFFP/P", 8, "only in a process shared"),
    ] {
        let played = play(&mut world(test), test).unwrap();
        let notices = played
            .seen
            .notices
            .iter()
            .filter(|it| it.starts_with("these tests"));
        let told = Vec::from_iter(notices.map(|it| it.contains(notice)));
        assert_eq!(told, vec![true; usize::from(!notice.is_empty())], "{test}");
        assert_eq!(played.baseline_runs, [runs], "{test}");
    }
}

#[test]
fn a_test_that_comes_near_no_fault_runs_once() {
    let (mut world, mut runs) = (world("P P"), [0; 2]);
    let seen = world.run(|call| {
        runs[call.test] += usize::from(call.fault.is_none());
        Observation {
            // That of the first check.
            marks: Vec::from_iter((call.test == 1).then_some((32, 1))),
            ..passes()
        }
    });
    assert_eq!((seen.unwrap().judged.len(), runs), (1, [2, 1]));
}

#[test]
fn a_test_that_never_passes_stops_the_run() {
    for tests in ["P F/P", "P H/P"] {
        let error = play(&mut world(tests), tests).err().unwrap();
        let is_named = |it: &str| it.starts_with("`t1` fails before any fault is applied");
        assert!(matches!(error.downcast_ref(), Some(Stop::Baseline(it)) if is_named(it)));
    }
}

#[test]
fn a_test_that_fails_only_in_company_runs_alone_and_is_not_flaky() {
    let mut world = world("P P");
    world.options.jobs = 2;
    let collides = |test, company: &[usize]| test == 0 && !company.is_empty();
    let seen = world.run(|call| match collides(call.test, call.company) {
        true => fails(Cause::Panic),
        false => passes(),
    });
    let seen = seen.unwrap();
    assert_eq!(seen.outcome(0).verdict().as_str(), "survived");
    assert_eq!(seen.notices.len(), 1);
    assert!(seen.notices[0].ends_with("and run one at a time: t0"));
}

#[test]
fn a_cached_test_runs_with_no_fault_only_once_a_cell_needs_it() {
    let mut world = world("P P P");
    world.tests[2] = "doc".into();
    let first = play(&mut world, "P F P").unwrap().seen;
    world.cached = first.cached;

    world
        .known
        .insert(0, Known::Whole(first.judged[0].1.clone()));
    let played = play(&mut world, "P F P").unwrap();
    // The self-check needs one test.
    assert_eq!(
        (played.baseline_runs, played.seen.doctest_builds),
        (vec![2, 0, 0], 0)
    );

    world.options.first_kill = true;
    let played = play(&mut world, "P F P").unwrap();
    assert_eq!(
        (played.baseline_runs, played.seen.doctest_builds),
        (vec![2, 2, 0], 0)
    );
    let played = play(&mut world, "P P F").unwrap();
    assert_eq!(
        (played.row(), played.seen.doctest_builds),
        ("killed 2".into(), 1)
    );

    for tests in ["P F/F P", "P V/F P", "P O/F P"] {
        let error = play(&mut world, tests).err().unwrap();
        assert!(error.is::<StaleBaseline>(), "{tests}: {error}");
    }
}

#[test]
fn for_a_few_first_kills_a_test_runs_again_only_when_a_verdict_hangs_on_it() {
    let mut world = world("P P P");
    (world.options.first_kill, world.options.is_narrowed) = (true, true);
    for (tests, baseline_runs, runs, row) in [
        ("F F F", [2, 1, 1], "0 0+", "killed 0 ..."),
        ("P V/F F", [2, 3, 1], "0 1 1+ 1+ 1+", "killed 1 ..."),
        ("P P P", [2, 2, 2], "0 1 2", "survived"),
        ("F O/P P", [2, 2, 1], "0 0+", "killed 0 ..."),
    ] {
        let played = play(&mut world, tests).unwrap();
        assert_eq!(played.baseline_runs, baseline_runs, "{tests}");
        assert_eq!((&*played.runs, &*played.row()), (runs, row), "{tests}");
    }
    // The run starts again, and remembers the failure even if it never recurs.
    world.stale = play(&mut world, "P PFP/F P").err().unwrap().downcast().ok();
    let played = play(&mut world, "P F P").unwrap();
    assert_eq!(
        (played.row(), played.baseline_runs),
        ("flaky 1~".into(), vec![2; 3])
    );
}

#[test]
fn a_fault_that_only_a_deferred_run_reaches_still_faces_that_test() {
    let mut world = world("P P");
    (world.options.first_kill, world.options.is_narrowed) = (true, true);
    let seen = world.run(|call| match (call.test, call.fault) {
        (1, Some(_)) => fails(Cause::Panic),
        (1, None) if call.cell.setup.seed == 0 => Observation {
            // That of the first function.
            marks: vec![(1, 1)],
            ..passes()
        },
        _ => passes(),
    });
    assert_eq!(seen.unwrap().outcome(0).verdict().as_str(), "killed");
}

#[test]
fn no_other_program_is_started_once_a_test_has_failed() {
    let (mut world, mut started) = (world("P P P"), [false; 3]);
    world.tests[2] = "doc".into();
    let ended = world.run(|call| {
        started[call.test] = true;
        fails(Cause::Panic)
    });
    assert!(ended.err().unwrap().to_string().contains("too: t1\n"));
    assert_eq!(started, [true, true, false]);
}
