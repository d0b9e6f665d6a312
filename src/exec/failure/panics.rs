//! Reads the panics in a test's output, and picks the one that made it fail.

use regex::Regex;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Panic<'a> {
    pub thread: &'a str,
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
    pub message: &'a str,
}

impl<'a> Panic<'a> {
    /// Rust prints the id since 1.91.
    pub fn thread_name_and_id(&self) -> (&'a str, Option<u64>) {
        let (name, id) = self.thread.rsplit_once('\'').unwrap_or_default();
        (name, id.trim_matches([' ', '(', ')']).parse().ok())
    }
}

/// The last panic, unless that only passes on an earlier one. `is_foreign` tells a panic in std
/// or a dependency, such as a thread pool's complaint about its worker.
pub fn decisive_panic(output: &str, is_foreign: impl Fn(&Panic) -> bool) -> Option<Panic<'_>> {
    let mut panics = last_first(output);
    let last = panics.next()?;
    let mut earlier = panics.filter(|panic| !passes_on(panic));
    let origin = if passes_on(&last) {
        earlier.next()
    } else if misses_a_thread(&last) || is_foreign(&last) {
        // Threads race, so their order would pick another panic from run to run.
        earlier
            .filter(|panic| panic.thread != last.thread && !is_foreign(panic))
            .min_by_key(|panic| (panic.file, panic.line, panic.column))
    } else {
        None
    };
    origin.or(Some(last))
}

/// `None` if no test crate raised any. Such a crate may only be telling of a panic that it caught,
/// or that a program it started has printed.
pub fn with_test_crates(output: &str, is_asked_for: impl Fn(&Panic) -> bool) -> Option<Panic<'_>> {
    // Only the last few can be what it tells of, and a test that shrinks its input panics many thousand times.
    const NEAREST: usize = 8;
    let (asked, others): (Vec<_>, Vec<_>) =
        last_first(output).take(NEAREST).partition(is_asked_for);
    let first_asked = *asked.last()?;
    let mut origins = others.into_iter();
    origins
        .find(|it| !passes_on(it) && !misses_a_thread(it))
        .or(Some(first_asked))
}

fn last_first(output: &str) -> impl Iterator<Item = Panic<'_>> {
    static HEADING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(.+):(\d+):(\d+):\r?\n").expect("a valid pattern"));
    // A test that shrinks its input panics many thousand times, so no search may pass the next panic.
    let mut later = output.len();
    output
        .rmatch_indices(" panicked at ")
        .filter_map(move |(at, words)| {
            let line_start = output[..at].rfind('\n').map_or(0, |end| end + 1);
            // A test crate may quote a program's output with its quotation marks escaped.
            let (_, thread) = output[line_start..at].split_once("thread ")?;
            let thread = thread.trim_start_matches('\\').strip_prefix('\'')?;
            let rest = output.get(at + words.len()..later)?;
            let heading = HEADING.captures(rest)?;
            later = line_start;
            let message = &rest[heading.get(0)?.end()..];
            let ends = ["\nnote: run with", "\n\n"].iter();
            let end = ends.filter_map(|end| message.find(end)).min();
            Some(Panic {
                thread,
                file: heading.get(1)?.as_str(),
                line: heading[2].parse().ok()?,
                column: heading[3].parse().ok()?,
                message: message[..end.unwrap_or(message.len())].trim_end_matches('\n'),
            })
        })
}

fn passes_on(panic: &Panic) -> bool {
    let starts = ["Test failed: ", "a scoped thread panicked", "panic in a "];
    starts.iter().any(|start| panic.message.starts_with(start))
        && property_check(panic.message).is_none()
}

/// It joined a thread that had died, or waited for a message from one.
fn misses_a_thread(panic: &Panic) -> bool {
    let signs = [": Any { .. }", ".join()", ": RecvError", ": Disconnected"];
    signs.iter().any(|sign| panic.message.contains(sign))
}

/// The place that `prop_assert!` puts at the end of its message.
pub fn property_check(message: &str) -> Option<(&str, u32)> {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r" at (\S+\.rs):(\d+)").expect("a valid pattern"));
    let place = PLACE.captures_iter(message).last()?;
    Some((place.get(1)?.as_str(), place[2].parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decisive(output: &str) -> Option<Panic<'_>> {
        decisive_panic(output, |panic| panic.file.starts_with('/'))
    }

    #[test]
    fn the_last_panic_is_read_with_its_place_and_message() {
        let output = "thread 'a' (7) panicked at src/a b.rs:1:2:\nfirst\n\nthread 'b' (8) panicked at t.rs:3:4:\nleft: 1\nright: 2\nnote: run with x\n";
        let expected = Panic {
            thread: "b' (8)",
            file: "t.rs",
            line: 3,
            column: 4,
            message: "left: 1\nright: 2",
        };
        assert_eq!(decisive(output), Some(expected));
        assert_eq!(expected.thread_name_and_id(), ("b", Some(8)));
        let older = decisive("thread 'it's' panicked at t.rs:3:4:\n").unwrap();
        assert_eq!(older.thread_name_and_id(), ("it's", None));
        assert_eq!(decisive("a line that says panicked at t.rs:3:4:\n"), None);
    }

    #[test]
    fn a_message_ends_before_the_next_panic() {
        let output = "thread 'a' panicked at a.rs:1:2:\nfirst\nthread 'a' panicked at t.rs:3:4:\nTest failed: x\n";
        assert_eq!(decisive(output).unwrap().message, "first");
    }

    #[test]
    fn a_panic_that_passes_on_another_gives_way_to_it() {
        let first = "thread 'a' panicked at first.rs:1:2:\nattempt to add with overflow\n\n";
        for (thread, file, message, gives_way) in [
            (
                "a",
                "t.rs",
                "Test failed: attempt to add with overflow.",
                true,
            ),
            (
                "a",
                "t.rs",
                "Test failed: assertion failed: a at t.rs:9.",
                false,
            ),
            (
                "b",
                "t.rs",
                "called `Result::unwrap()` on an `Err` value: Any { .. }",
                true,
            ),
            ("a", "t.rs", "it must not panic: Any { .. }", false),
            ("b", "t.rs", "assertion failed: worker.join().is_ok()", true),
            ("b", "t.rs", "no answer: RecvError", true),
            ("b", "/pool/lib.rs", "a worker died", true),
            ("a", "/pool/lib.rs", "a worker died", false),
            ("b", "t.rs", "assertion failed: lock.is_poisoned()", false),
        ] {
            let output = format!("{first}thread '{thread}' panicked at {file}:3:1:\n{message}\n");
            let expected = if gives_way { "first.rs" } else { file };
            assert_eq!(decisive(&output).unwrap().file, expected, "{message}");
        }
    }

    #[test]
    fn a_property_names_its_check() {
        let message = "Test failed: assertion failed: a at t.rs:9.";
        assert_eq!(property_check(message), Some(("t.rs", 9)));
    }
}
