//! The short search of `cargo test`, which takes the same course every time.
//!
//! Accepted inputs are damaged further, which leads past the first checks of a parser.

use super::damage;
use fastrand::Rng;
use std::panic::{AssertUnwindSafe, catch_unwind};

const ROUNDS: usize = 60;

pub fn run(seeds: &[impl AsRef<str>], target: impl Fn(&str) -> bool + Sync) {
    let seeds = Vec::from_iter(seeds.iter().map(AsRef::as_ref));
    crate::syntax::start_workers();
    // Deep syntax needs the stack of a worker.
    rayon::scope(|_| search(&seeds, &target));
}

fn search(seeds: &[&str], target: &dyn Fn(&str) -> bool) {
    assert!(target(seeds[0]), "the first seed is not sound");
    let (mut rng, mut accepted) = (Rng::with_seed(1), Vec::<String>::new());
    for _ in 0..ROUNDS {
        let seed = seeds[rng.usize(..seeds.len())];
        let earlier = rng.choice(&accepted).filter(|_| rng.bool());
        let mut input = earlier.map_or(seed, String::as_str).to_owned();
        let changes = if rng.u8(..4) == 3 { 4 } else { 1 };
        for _ in 0..changes {
            let donor = seeds[rng.usize(..seeds.len())];
            input = damage::once(&mut rng, &input, donor);
        }
        match catch_unwind(AssertUnwindSafe(|| target(&input))) {
            Ok(is_accepted) => accepted.extend(is_accepted.then_some(input)),
            Err(_) => panic!("this input breaks a promise: {input:?}"),
        }
    }
}

#[test]
#[should_panic = "this input breaks a promise"]
fn a_planted_bug_is_found() {
    run(&["one two three"], |input| {
        assert!(input.is_ascii());
        true
    });
}
