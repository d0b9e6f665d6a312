//! Feeds damaged copies of sound inputs to everything that reads text. For tests only.
//!
//! A target panics if a promise is broken, and otherwise tells whether it accepted the input.
//! Accepted inputs are damaged further, which leads past the first checks of a parser.

mod damage;
mod inputs;
mod stored;

pub use inputs::rust_seeds;

use fastrand::Rng;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

const QUICK_ROUNDS: usize = 60;
const MAX_KEPT: usize = 500;
const MAX_FAILURES: usize = 5;
const MAX_SHRINKS: usize = 2000;

/// With `TOUCHSTONE_FUZZ_SECONDS` it goes on that long, and `TOUCHSTONE_FUZZ_SEED` changes its course.
pub fn run(seeds: &[impl AsRef<str>], target: impl Fn(&str) -> bool + Sync) {
    let seeds = Vec::from_iter(seeds.iter().map(|seed| seed.as_ref().to_owned()));
    let name = std::thread::current().name().unwrap_or_default().to_owned();
    crate::syntax::start_workers();
    let setting = |name| Some(std::env::var(name).ok()?.parse::<u64>().expect(name));
    let time = setting("TOUCHSTONE_FUZZ_SECONDS").map(Duration::from_secs);
    let rng = Rng::with_seed(setting("TOUCHSTONE_FUZZ_SEED").unwrap_or(1));
    // Deep syntax needs the stack of a worker.
    let failures = rayon::scope(|_| search(&name, &seeds, &target, rng, time));
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

type Target<'a> = &'a (dyn Fn(&str) -> bool + Sync);

fn search(
    name: &str,
    seeds: &[String],
    target: Target,
    mut rng: Rng,
    time: Option<Duration>,
) -> Vec<String> {
    if attempt(target, &seeds[0]) != Ok(true) {
        return vec![format!(
            "the first seed is not sound: {:?}",
            attempt(target, &seeds[0])
        )];
    }
    let (mut kept, mut failures) = (Vec::<String>::new(), BTreeMap::new());
    let (start, mut rounds, mut accepted) = (Instant::now(), 0, 0);
    while time.map_or(rounds < QUICK_ROUNDS, |time| start.elapsed() < time)
        && failures.len() < MAX_FAILURES
    {
        rounds += 1;
        let seed = &seeds[rng.usize(..seeds.len())];
        let mut input = rng
            .choice(&kept)
            .filter(|_| rng.bool())
            .unwrap_or(seed)
            .clone();
        for _ in 0..1 << (rng.u8(..4) / 3 * 2) {
            let donor = &seeds[rng.usize(..seeds.len())];
            input = damage::once(&mut rng, &input, donor);
        }
        match attempt(target, &input) {
            Ok(false) => {}
            Ok(true) => {
                accepted += 1;
                kept.push(input);
                if kept.len() > MAX_KEPT {
                    kept.swap_remove(rng.usize(..kept.len()));
                }
            }
            Err(message) => {
                failures
                    .entry(kind(&message))
                    .or_insert_with(|| shrink(target, input, message));
            }
        }
    }
    println!("{name}: {rounds} inputs, {accepted} accepted");
    failures.into_values().collect()
}

fn attempt(target: Target, input: &str) -> Result<bool, String> {
    catch_unwind(AssertUnwindSafe(|| target(input))).map_err(|panic| {
        let literal = panic.downcast_ref::<&str>().map(|it| it.to_string());
        let message = literal.or(panic.downcast_ref().cloned());
        message.unwrap_or_default()
    })
}

/// What the messages of one bug have in common.
fn kind(message: &str) -> String {
    let letters = message.chars().filter(char::is_ascii_alphabetic);
    letters.take(20).collect()
}

/// Leaves out ever smaller stretches while the same failure remains, and describes what is left.
fn shrink(target: Target, input: String, mut message: String) -> String {
    let mut letters = Vec::from_iter(input.chars());
    let (mut step, mut at) = (letters.len() / 2, 0);
    for _ in 0..MAX_SHRINKS {
        if at >= letters.len() {
            (step, at) = (step / 2, 0);
        }
        if step == 0 {
            break;
        }
        let mut shorter = letters.clone();
        shorter.drain(at..letters.len().min(at + step));
        match attempt(target, &String::from_iter(&shorter)) {
            Err(again) if kind(&again) == kind(&message) => (letters, message) = (shorter, again),
            _ => at += step,
        }
    }
    format!("input {:?}: {message}", String::from_iter(letters))
}

/// A file of this repository.
pub fn seed(path: &str) -> String {
    fs_err::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn a_planted_bug_is_found_and_its_input_shrunk() {
    let target = |input: &str| {
        assert!(input.is_ascii(), "planted");
        true
    };
    let failures = search(
        "planted",
        &["one two three".to_owned()],
        &target,
        Rng::with_seed(1),
        None,
    );
    let shown = failures[0].strip_suffix(": planted").unwrap();
    assert!(!shown.contains("two"), "{shown}");
}
