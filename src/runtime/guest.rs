//! The run-time half of every guard and probe. The user's own rustc compiles it into their tests,
//! so it has no dependencies and no std.
#![no_std]

mod attach;
pub mod checks;
pub mod constant;
pub mod digest;
mod either;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static")
))]
pub mod expansions;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static")
))]
mod interpose;
#[cfg(target_os = "linux")]
pub mod late;
#[allow(dead_code)] // Some of the layout is for the lab's side alone.
mod layout;
mod libc;
mod live;
mod macros;
mod memory;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod nearby;
mod observe;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static")
))]
mod seeds;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod serve;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static")
))]
mod shadow;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static")
))]
mod stacks;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod threads;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static")
))]
mod variables;

pub use attach::stay_out;
pub use either::Either;
pub use live::is_live;

use layout::{DIFFERS, REACHED, UNSEEN};
use memory::{chosen, mark, marked, observes};
use threads::{count_look, count_step};

/// Leaves a line in rustc's dependency file if, and only if, the code around it is compiled.
#[macro_export]
macro_rules! compiled {
    ($name:literal) => {
        let _ = $crate::core_library::option_env!($name);
    };
}
pub extern crate core as core_library;

/// Whether a fault is on.
pub use constant::is;

/// Counts a turn of a loop.
#[inline(never)]
pub fn step() {
    count_step();
}

/// What the self-check's fatal fault does. Unlike a panic, no test can catch or expect it.
#[inline(never)]
pub fn trip() {
    libc::_exit(86)
}

/// For a test that runs many cases. It hands over each mark with its note, and the next case starts with none.
pub fn start_over(visit: &mut dyn FnMut(u32, u8, Option<[u64; 3]>)) {
    threads::begin_stretch();
    if observes() {
        memory::take_marks(visit);
        live::turn_on();
    }
}

/// Notes that a function or a fault's place was reached.
#[inline(never)]
pub fn hit(slot: u32) {
    count_step();
    mark(slot, REACHED | UNSEEN);
}

/// Which of the faults at one place is on, from 1; 0 for none.
#[inline(never)]
pub fn pick(first: u32, count: u32) -> u32 {
    reach(first, count, REACHED | UNSEEN)
}

/// The left operand of `&&` or `||`, inverted if the operator is swapped.
#[inline(never)]
pub fn flip(slot: u32, left: bool) -> bool {
    left != (reach(slot, 1, REACHED | UNSEEN) == 1)
}

/// `pick` for a forced condition, whose real value then goes through `saw`.
#[inline(never)]
pub fn force(first: u32, count: u32) -> u32 {
    reach(first, count, REACHED)
}

/// Bit `n` of `forced` is the value that fault `n` gives the condition.
#[inline(never)]
pub fn saw(first: u32, count: u32, forced: u32, value: bool) -> bool {
    if observes() {
        for fault in (0..count).filter(|fault| (forced >> fault & 1 == 1) != value) {
            mark(first + fault, DIFFERS);
        }
    }
    value
}

/// What a `?` is put after.
pub trait Fallible {
    fn has_failed(&self) -> bool;
}

impl<T, E> Fallible for Result<T, E> {
    fn has_failed(&self) -> bool {
        self.is_err()
    }
}

impl<T> Fallible for Option<T> {
    fn has_failed(&self) -> bool {
        self.is_none()
    }
}

/// Whether a `?` has an error that it is not to pass on.
pub fn ignores(slot: u32, value: &impl Fallible) -> bool {
    is_ignored(slot, value.has_failed())
}

#[inline(never)]
fn is_ignored(slot: u32, has_failed: bool) -> bool {
    let bits = if has_failed {
        REACHED | DIFFERS
    } else {
        REACHED
    };
    reach(slot, 1, bits) == 1 && has_failed
}

/// `pick` for a binary operator. `operators` has four bits for the real one, then for each fault's.
///
/// Types are told by name, because a trait bound would take part in inference.
#[inline(never)]
pub fn pair<A: ?Sized, B: ?Sized>(
    first: u32,
    count: u32,
    operators: u32,
    left: &A,
    right: &B,
) -> u32 {
    use core::any::type_name;
    let chosen = which(first, count);
    if chosen != OBSERVED {
        return chosen;
    }
    let left = (type_name::<A>(), left as *const A as *const u8);
    let right = (type_name::<B>(), right as *const B as *const u8);
    // SAFETY: each pointer comes from a reference to the type that is named with it.
    unsafe { observe_pair(first, count, operators, left, right) }
}

const OBSERVED: u32 = u32::MAX;

/// One call answers both of `pair`'s questions, since generic code is compiled as slow as the user's.
#[inline(never)]
fn which(first: u32, count: u32) -> u32 {
    if observes() {
        OBSERVED
    } else {
        chosen(first, count)
    }
}

/// # Safety
/// Each pointer leads to a value of the type that is named.
#[inline(never)]
unsafe fn observe_pair(
    first: u32,
    count: u32,
    operators: u32,
    left: (&str, *const u8),
    right: (&str, *const u8),
) -> u32 {
    // SAFETY: the caller vouches for both.
    let operands = unsafe { observe::read(left.0, left.1).zip(observe::read(right.0, right.1)) };
    let mut is_open = false;
    for fault in (0..count).filter(|fault| marked(first + fault) & (DIFFERS | UNSEEN) == 0) {
        let faulty = operators >> (4 * fault + 4) & 15;
        let seen = match operands {
            Some((left, right)) if observe::agree(operators & 15, faulty, left, right) => 0,
            Some(_) => DIFFERS,
            None => UNSEEN,
        };
        is_open |= seen == 0;
        mark(first + fault, REACHED | seen);
        if let Some(operands) = operands {
            observe::note(first + fault, left.0, operands, seen == DIFFERS);
        }
    }
    // Random inputs then tell two runs apart, even on one path.
    let digest = operands.map_or(0, |(left, right)| {
        left.digest() ^ right.digest().rotate_left(32)
    });
    count_look(digest | 1);
    // Only ever turned off, as another thread may have seen more.
    if !is_open {
        live::turn_off(first);
    }
    chosen(first, count)
}

#[inline(always)]
fn reach(first: u32, count: u32, bits: u8) -> u32 {
    if observes() {
        count_look(1);
        (first..first + count).for_each(|slot| mark(slot, bits));
    }
    chosen(first, count)
}
