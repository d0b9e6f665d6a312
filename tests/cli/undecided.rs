//! A test that a fault only slows down is no killer.

use crate::support::{Project, killers};

const LIB: &str = "\
pub fn fib(n: usize, memo: &mut [u64]) -> u64 {
    if n < 2 { return n as u64; }
    if memo[n] != 0 { return memo[n]; }
    let v = fib(n - 1, memo) + fib(n - 2, memo);
    memo[n] = v;
    v
}

#[test]
fn fib_26() { assert_eq!(fib(26, &mut [0; 40]), 121_393); }

#[test]
fn fills_memo() {
    let mut memo = [0; 9];
    fib(5, &mut memo);
    assert_eq!(memo[5], 5);
}
";

#[test]
fn a_broken_cache_is_killed_only_by_the_test_that_fails() {
    let project = Project::with_lib(LIB);
    let mutate = [
        "mutate",
        "--no-doctests",
        "--families=statement",
        "--out=out",
    ];
    project.run(&mutate);
    let evidence = project.json("out/evidence.json");
    let mut faults = evidence["faults"].as_array().unwrap().iter();
    let broken = faults.find(|fault| fault["line"] == 5).unwrap();
    assert_eq!(killers(&evidence, broken), ["fills_memo"]);
    let undecided = broken["undecided"].as_array().unwrap();
    assert_eq!(broken["killers_complete"], undecided.is_empty());
}
