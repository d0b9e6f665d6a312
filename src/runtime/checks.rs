//! Probes around a test's own checks.

use crate::layout::{FAILED, MUTE, NONE, REACHED};
use crate::{BOARD, begin_stretch, mark, mode};

#[inline(never)]
pub fn ran(slot: u32) {
    mark(slot, REACHED);
    begin_stretch();
}

/// Whatever fails from here until `end` is this check.
#[inline(never)]
pub fn begin(slot: u32) {
    ran(slot);
    unsafe { (*BOARD).check = slot }
}

#[inline(never)]
pub fn end() {
    unsafe { (*BOARD).check = NONE }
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
