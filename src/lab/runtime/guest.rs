//! The run-time half of every guard and probe. The user's own rustc compiles it into their tests,
//! so it has no dependencies and no std.
#![no_std]

mod attach;
pub mod checks;
mod either;
#[allow(dead_code)] // Some of the layout is for the lab's side alone.
mod layout;
mod observe;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static")
))]
mod outward;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod serve;

pub use either::Either;

use core::sync::atomic::{AtomicU8, Ordering::Relaxed};
use layout::*;

static mut DETACHED: Header = Header {
    steps: 0,
    budget: u64::MAX,
    memory: 0,
    active: NONE,
    mode: 0,
    slots: 0,
    check: NONE,
    leader: 0,
    outward: 0,
};
static mut BOARD: *mut Header = &raw mut DETACHED;

/// Leaves a line in rustc's dependency file if, and only if, the code around it is compiled.
#[macro_export]
macro_rules! compiled {
    ($name:literal) => {
        let _ = $crate::core_library::option_env!($name);
    };
}
pub extern crate core as core_library;

/// Guards for a `const fn`. They work at run time; if the compiler evaluates one, the build fails
/// and the lab moves that function's faults to the rebuild engine.
pub mod constant {
    use super::*;

    /// The lab looks at the count from outside, since a `const fn` cannot end the process.
    #[inline(never)]
    pub const fn step() {
        unsafe { (*BOARD).steps += 1 }
    }

    #[inline(never)]
    pub const fn hit(slot: u32) {
        step();
        if let Some((group, mark)) = mark_places(slot) {
            unsafe { (*group, *mark) = (1, REACHED | UNSEEN) }
        }
    }

    #[inline(never)]
    pub const fn is(slot: u32) -> bool {
        unsafe { (*BOARD).active == slot }
    }

    #[inline(never)]
    pub const fn pick(first: u32, count: u32) -> u32 {
        let mut slot = first;
        while slot < first + count {
            hit(slot);
            slot += 1;
        }
        chosen(first, count)
    }

    #[inline(never)]
    pub const fn flip(slot: u32, left: bool) -> bool {
        hit(slot);
        left != is(slot)
    }
}

/// Whether a fault is on.
pub use constant::is;

/// Counts a step. Over budget it ends the process: a panic could be caught.
#[inline(never)]
pub fn step() {
    unsafe {
        (*BOARD).steps += 1;
        if (*BOARD).steps > (*BOARD).budget || (*BOARD).active == FATAL_CANARY {
            attach::_exit(86);
        }
    }
}

/// Notes that a function or a fault's place was reached.
#[inline(never)]
pub fn hit(slot: u32) {
    step();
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
    hit(slot);
    left != is(slot)
}

/// `pick` for a forced condition, whose real value then goes through `saw`.
#[inline(never)]
pub fn force(first: u32, count: u32) -> u32 {
    reach(first, count, REACHED)
}

/// Bit `n` of `forced` is the value that fault `n` gives the condition.
#[inline(never)]
pub fn saw(first: u32, count: u32, forced: u32, value: bool) -> bool {
    for fault in (0..count).filter(|fault| (forced >> fault & 1 == 1) != value) {
        mark(first + fault, DIFFERS);
    }
    value
}

/// `pick` for a binary operator. `operators` has four bits for the real one, then for each fault's.
///
/// Types are told by name, because a trait bound would take part in inference.
#[inline(always)]
pub fn pair<A: ?Sized, B: ?Sized>(
    first: u32,
    count: u32,
    operators: u32,
    left: &A,
    right: &B,
) -> u32 {
    use core::any::type_name;
    let (left, right) = (
        left as *const A as *const u8,
        right as *const B as *const u8,
    );
    unsafe {
        untyped_pair(
            first,
            count,
            operators,
            type_name::<A>(),
            left,
            type_name::<B>(),
            right,
        )
    }
}

/// # Safety
/// Each pointer leads to a value of the type that is named.
#[inline(never)]
pub unsafe fn untyped_pair(
    first: u32,
    count: u32,
    operators: u32,
    left_type: &str,
    left: *const u8,
    right_type: &str,
    right: *const u8,
) -> u32 {
    step();
    if mode() & OBSERVE != 0 {
        for fault in (0..count).filter(|fault| marked(first + fault) & (DIFFERS | UNSEEN) == 0) {
            let operands =
                unsafe { observe::read(left_type, left).zip(observe::read(right_type, right)) };
            let faulty = operators >> (4 * fault + 4) & 15;
            let seen = match operands {
                Some((left, right)) if observe::agree(operators & 15, faulty, left, right) => 0,
                Some(_) => DIFFERS,
                None => UNSEEN,
            };
            mark(first + fault, REACHED | seen);
        }
    }
    chosen(first, count)
}

fn reach(first: u32, count: u32, bits: u8) -> u32 {
    step();
    if mode() & OBSERVE != 0 {
        (first..first + count).for_each(|slot| mark(slot, bits));
    }
    chosen(first, count)
}

fn mode() -> u32 {
    unsafe { (*BOARD).mode }
}

const fn chosen(first: u32, count: u32) -> u32 {
    let fault = unsafe { (*BOARD).active }.wrapping_sub(first);
    if fault < count { fault + 1 } else { 0 }
}

const fn mark_places(slot: u32) -> Option<(*mut u8, *mut u8)> {
    unsafe {
        if slot >= (*BOARD).slots {
            return None;
        }
        let (board, slot) = (BOARD as *mut u8, slot as usize);
        Some((
            board.add(GROUPS_AT + slot / SLOTS_PER_GROUP),
            board.add(MARKS_AT + slot),
        ))
    }
}

fn marked(slot: u32) -> u8 {
    mark_places(slot).map_or(0, |(_, mark)| {
        unsafe { AtomicU8::from_ptr(mark) }.load(Relaxed)
    })
}

fn mark(slot: u32, bits: u8) {
    if let Some((group, mark)) = mark_places(slot).filter(|_| marked(slot) & bits != bits) {
        unsafe {
            AtomicU8::from_ptr(group).store(1, Relaxed);
            AtomicU8::from_ptr(mark).fetch_or(bits, Relaxed);
        }
    }
}
