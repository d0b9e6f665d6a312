use super::*;
use crate::evidence::Schedule;
use crate::evidence::sample::{evidence, fault, kill};
use crate::model::Cause;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeSet;

/// Tests with these costs, and faults with these killers.
fn suite(costs: &[f64], killers: &[&[u32]]) -> Evidence {
    let names = Vec::from_iter((0..costs.len()).map(|test| format!("t{test}")));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let mut suite = evidence(&names, killers.iter().map(|it| fault("f").killed_by(it)));
    for (test, &cost) in suite.tests.iter_mut().zip(costs) {
        test.seconds = cost;
    }
    suite
}

fn ranking(costs: &[f64], killers: &[&[u32]], budget: Option<f64>) -> Ranking {
    rank(&suite(costs, killers), budget.map(Duration::from_secs_f64)).unwrap()
}

/// Recall, APFD, APFDc and NAPFD.
#[track_caller]
fn check(schedule: &Schedule, expected: [f64; 4]) {
    let measured = [
        schedule.recall,
        schedule.apfd,
        schedule.apfdc,
        schedule.napfd,
    ];
    let close = |(a, b): (&Option<f64>, f64)| (a.unwrap() - b).abs() < 1e-12;
    assert!(measured.iter().zip(expected).all(close), "{measured:?}");
}

#[test]
fn the_measures_have_their_known_values() {
    let three = |budget| ranking(&[1., 2., 4.], &[&[1], &[2]], budget).default;
    check(&three(None), [1., 1. / 3., 1. / 2., 1. / 3.]);
    check(&three(Some(3.)), [1. / 2., 1. / 3., 5. / 14., 1. / 4.]);
    check(&three(Some(0.5)), [0., 1. / 3., 0., 0.]);
    let two = ranking(&[1., 1.], &[&[0], &[0]], None).default;
    check(&two, [1., 3. / 4., 3. / 4., 3. / 4.]);
}

#[test]
fn with_no_caught_fault_the_measures_are_unknown() {
    let it = ranking(&[1.], &[&[]], None).ranked;
    assert_eq!([it.recall, it.apfd, it.apfdc, it.napfd], [None; 4]);
    assert_eq!(ranking(&[0.], &[&[0]], None).ranked.apfdc, None);
}

#[test]
fn a_budget_stops_at_the_first_test_that_does_not_fit() {
    let ranking = ranking(&[5., 0.1, 0.2], &[&[0], &[1], &[2]], Some(0.3));
    assert_eq!(ranking.default.within_budget, 0);
    assert_eq!(ranking.ranked.chosen(), [1, 2]);
}

#[test]
fn the_order_weighs_new_faults_against_cost() {
    let killers: &[&[u32]] = &[&[0, 1], &[1], &[1], &[1], &[2]];
    let order = |budget| ranking(&[9., 2., 1., 3.], killers, budget).ranked.order;
    assert_eq!(order(None), [1, 2, 3, 0]);
    assert_eq!(order(Some(1.)), [2, 1, 3, 0]);
}

#[test]
fn nothing_relies_on_a_stop_that_was_not_confirmed() {
    let hung = fault("f").killer(kill(1, Cause::Hang)).undecided_in(&[0]);
    let ranking = rank(&evidence(&["a", "b"], [hung]), None).unwrap();
    assert_eq!(ranking.covering_set, [1]);
    assert_eq!(ranking.tests[0].kills, 0);
    assert!(ranking.tests.iter().all(|test| test.sole_kills.is_empty()));
}

#[test]
fn a_first_kill_leaves_the_ranking_unknown() {
    let mut suite = suite(&[1., 1.], &[&[0]]);
    suite.faults[0].killers_complete = Some(false);
    assert_eq!(rank(&suite, None), None);
    assert_eq!(sole_killer(&suite.faults[0]), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_ranking_agrees_with_plain_set_arithmetic(
        rows in prop::collection::vec(prop::collection::btree_set(0..6u32, 0..5), 0..9),
    ) {
        let rows = Vec::from_iter(rows.into_iter().map(Vec::from_iter));
        let ranking = ranking(&[1.; 6], &Vec::from_iter(rows.iter().map(Vec::as_slice)), None);
        let kills = |test| BTreeSet::from_iter((0..rows.len()).filter(|&it| rows[it].contains(&test)));
        let found_by = |tests: &[u32]| BTreeSet::from_iter(tests.iter().flat_map(|&it| kills(it)));
        let all = [0, 1, 2, 3, 4, 5];

        prop_assert_eq!(found_by(&ranking.covering_set), found_by(&all));
        for dropped in 0..ranking.covering_set.len() {
            let mut fewer = ranking.covering_set.clone();
            fewer.remove(dropped);
            prop_assert_ne!(found_by(&fewer), found_by(&all));
        }
        let mut order = ranking.ranked.order.clone();
        order.sort_unstable();
        prop_assert_eq!(order, all);

        for (test, worth) in all.into_iter().zip(&ranking.tests) {
            let own = kills(test);
            prop_assert_eq!(worth.kills as usize, own.len());
            let sole = (0..rows.len() as u32).filter(|&it| rows[it as usize] == [test]);
            prop_assert_eq!(&worth.sole_kills, &Vec::from_iter(sole));
            let stronger = (0..6).filter(|&it| !own.is_empty() && own != kills(it) && own.is_subset(&kills(it)));
            prop_assert_eq!(worth.subsumed_by, stronger.min_by_key(|&it| rows.len() - kills(it).len()));
            let same = Vec::from_iter((0..6).filter(|&it| kills(it) == own));
            prop_assert_eq!(ranking.equal.contains(&same), same.len() > 1 && !own.is_empty());
        }
    }
}
