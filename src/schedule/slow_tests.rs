//! Names the few tests that will make a run long, while the user can still act on it.

use std::time::Duration;

const SLOW: Duration = Duration::from_secs(1);
const MAX_NAMED: usize = 3;

/// `None` unless a few slow tests take three quarters of the time.
pub fn advice<'a>(
    tests: impl Iterator<Item = (&'a str, Duration)>,
    first_kill: bool,
) -> Option<String> {
    let mut tests = Vec::from_iter(tests);
    let total = |tests: &[(&str, Duration)]| tests.iter().map(|(_, time)| time).sum::<Duration>();
    let all = total(&tests);
    tests.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
    tests.truncate(MAX_NAMED);
    tests.retain(|&(_, time)| time >= SLOW);
    let shown = |(name, time): &(&str, Duration)| format!("`{name}` ({:.1} s)", time.as_secs_f64());
    let more = match first_kill {
        true => " that quicker tests miss; `--skip-test` is quicker",
        false => "; `--first-kill` or `--skip-test` is quicker",
    };
    (!tests.is_empty() && total(&tests) * 4 >= all * 3).then(|| {
        format!(
            "most of the tests' time goes to {}, and again for each fault reached{more}",
            Vec::from_iter(tests.iter().map(shown)).join(", ")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_few_slow_tests_that_outweigh_the_rest_are_named() {
        for (millis, expected) in [
            (
                &[10, 1500, 9000][..],
                Some("to `c` (9.0 s), `b` (1.5 s), and"),
            ),
            (&[900, 1], None),
            (&[2000, 2000, 2000, 2000, 2000], None),
            (&[], None),
        ] {
            let times = millis.iter().map(|&it| Duration::from_millis(it));
            let found = advice(["a", "b", "c", "d", "e"].into_iter().zip(times), false);
            assert_eq!(found.is_some(), expected.is_some(), "{millis:?}");
            assert!(found.unwrap_or_default().contains(expected.unwrap_or("")));
        }
    }
}
