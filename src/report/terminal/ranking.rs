//! Which tests matter.

use super::screen::Screen;
use super::summary::weak_spots;
use crate::evidence::{Evidence, Ranking, Schedule};
use crate::report::phrases::limits;
use crate::report::test_names::TestNames;
use itertools::Itertools;

/// Every test in the ranked order, then overlaps, weak spots and how soon each order finds faults.
pub fn tests(evidence: &Evidence, ranking: &Ranking) -> String {
    let names = TestNames::of(evidence);
    let mut screen = Screen::default();
    screen.heading(" rank   kills    sole    seconds  test");
    for (rank, &test) in (1..).zip(&ranking.ranked.order) {
        if rank == ranking.ranked.within_budget + 1 {
            screen.line("----- the budget ends here");
        }
        let worth = &ranking.tests[test as usize];
        let (kills, sole) = (worth.kills, worth.sole_kills.len());
        let (seconds, name) = (evidence.tests[test as usize].seconds, names.get(test));
        screen.line(format!(
            "{rank:5} {kills:7} {sole:7} {seconds:10.3}  {name}"
        ));
    }

    let name = |test: &u32| names.get(*test);
    let together = |group: &Vec<u32>| group.iter().map(name).join(" = ");
    let equal = ranking.equal.iter().map(together);
    screen.list("Groups of tests that kill the same faults", equal);
    let subsumed = (0..).zip(&ranking.tests).filter_map(|(test, worth)| {
        Some(format!("{} < {}", name(&test), name(&worth.subsumed_by?)))
    });
    screen.list("Tests whose kills lie within another's", subsumed);
    let covering = ranking.covering_set.iter().map(name);
    screen.list("A small set that keeps every kill", covering);
    weak_spots(&mut screen, evidence, usize::MAX);

    screen.heading("order      tests    seconds   recall     APFD    APFDc    NAPFD");
    screen.line(measures("ranked", &ranking.ranked));
    screen.line(measures("default", &ranking.default));
    let mut limits = limits(evidence);
    if !limits.is_empty() {
        limits.push("These figures speak only of the faults that were judged.".to_owned());
        screen.gap();
        screen.fields("Partial", limits);
    }
    screen.finish()
}

fn measures(name: &str, schedule: &Schedule) -> String {
    let shares = [
        schedule.recall,
        schedule.apfd,
        schedule.apfdc,
        schedule.napfd,
    ];
    let shares = shares.map(|share| match share {
        Some(share) => format!("{share:9.3}"),
        None => format!("{:>9}", "-"),
    });
    let (tests, seconds) = (schedule.within_budget, schedule.seconds);
    format!("{name:8} {tests:7} {seconds:10.3}{}", shares.concat())
}
