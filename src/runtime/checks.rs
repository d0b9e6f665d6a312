//! Probes around a test's own checks.

use crate::layout::{FAILED, MUTE, NONE, REACHED};
use crate::memory::{header, mark, mode};
use crate::threads;
use core::sync::atomic::Ordering::Relaxed;

/// Whatever fails on this thread from here until `end` is this check.
#[inline(never)]
pub fn begin(slot: u32) {
    mark(slot, REACHED);
    threads::begin_stretch();
    threads::own().check.store(slot, Relaxed);
}

#[inline(never)]
pub fn end() {
    threads::own().check.store(NONE, Relaxed);
}

#[inline(never)]
pub fn at(function: u32, offset: u32) {
    let statement = u64::from(function) << 32 | u64::from(offset);
    header().statement.store(statement, Relaxed);
}

/// Whether failures are noted instead of raised.
#[inline(never)]
pub fn muted(slot: u32) -> bool {
    begin(slot);
    mode() & MUTE != 0
}

#[inline(never)]
pub fn note(slot: u32, holds: bool) {
    if !holds {
        mark(slot, FAILED);
    }
    end();
}

/// What an `assert!` should be told of a condition, given its negation.
#[inline(never)]
pub fn passes(slot: u32, fails: bool) -> bool {
    let passes = muted(slot) || !fails;
    if passes {
        note(slot, !fails);
    }
    passes
}

/// Stands in for `assert!`. Like the next macro, it evaluates each argument once.
#[macro_export]
macro_rules! holds {
    ($slot:literal, [$($real:tt)*], $condition:expr $(,)?) => {
        $($real)*!(
            $crate::checks::passes($slot, !$condition),
            "{}",
            $crate::core_library::concat!("assertion failed: ", $crate::core_library::stringify!($condition))
        )
    };
    ($slot:literal, [$($real:tt)*], $condition:expr, $($message:tt)+) => {
        $($real)*!($crate::checks::passes($slot, !$condition), $($message)+)
    };
}

/// Stands in for `assert_eq!` and `assert_ne!`.
#[macro_export]
macro_rules! compares {
    ($slot:literal, [$($real:tt)*], $operator:tt, $left:expr, $right:expr $(, $($message:tt)*)?) => {
        match (&$left, &$right) {
            (left, right) => {
                if $crate::checks::muted($slot) {
                    $crate::checks::note($slot, *left $operator *right);
                } else {
                    $($real)*!(*left, *right $(, $($message)*)?);
                    $crate::checks::end();
                }
            }
        }
    };
}
