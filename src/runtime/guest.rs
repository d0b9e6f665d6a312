//! The run-time half of every guard and probe. The user's own rustc compiles it into their tests,
//! so it has no dependencies and no std.
#![no_std]

mod attach;
pub mod checks;
mod either;
#[allow(dead_code)] // Some of the layout is for the lab's side alone.
mod layout;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod nearby;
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

static mut DETACHED: Header = Header::IDLE;
static mut BOARD: *mut Header = &raw mut DETACHED;

/// Leaves a line in rustc's dependency file if, and only if, the code around it is compiled.
#[macro_export]
macro_rules! compiled {
    ($name:literal) => {
        let _ = $crate::core_library::option_env!($name);
    };
}
pub extern crate core as core_library;

/// By the first slot of an operator's site: whether it must call `pair`. Guards read this in place,
/// since in a debug build that call costs ten times what the operator does.
pub static mut LIVE: [bool; LIVE_FLAGS] = [false; LIVE_FLAGS];
/// The board's mode, where generic code can read it with no call.
pub static mut OBSERVES: bool = false;

/// Takes up what the board asks of this process.
unsafe fn obey_the_board() {
    unsafe {
        let Header { active, slots, .. } = *BOARD;
        OBSERVES = mode() & OBSERVE != 0;
        let live = if OBSERVES {
            0..slots.min(LIVE_FLAGS as u32)
        } else {
            active.saturating_sub(MAX_FAULTS_AT_A_SITE - 1)..slots.min(active.saturating_add(1))
        };
        live.for_each(|slot| set_live(slot, true));
    }
}

/// A test that still gets from one check to the next is making progress, and gets more steps.
#[inline(always)]
fn begin_stretch() {
    unsafe {
        let Header {
            steps,
            stretch_start,
            longest_stretch,
            stretch_budget,
            budget,
            ..
        } = *BOARD;
        (*BOARD).longest_stretch = longest_stretch.max(steps.saturating_sub(stretch_start));
        (*BOARD).stretch_start = steps;
        (*BOARD).stop_after = budget.min(steps.saturating_add(stretch_budget));
    }
}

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
        unsafe { (*BOARD).steps += 1 }
        reached(slot);
    }

    #[inline(never)]
    pub const fn is(slot: u32) -> bool {
        unsafe { (*BOARD).active == slot }
    }

    #[inline(never)]
    pub const fn pick(first: u32, count: u32) -> u32 {
        let mut slot = first;
        while mode() & OBSERVE != 0 && slot < first + count {
            reached(slot);
            slot += 1;
        }
        chosen(first, count)
    }

    #[inline(never)]
    pub const fn flip(slot: u32, left: bool) -> bool {
        left != (pick(slot, 1) == 1)
    }

    const fn reached(slot: u32) {
        if let Some((group, mark)) = mark_places(slot) {
            unsafe { (*group, *mark) = (1, REACHED | UNSEEN) }
        }
    }
}

/// Whether a fault is on.
pub use constant::is;

/// Counts a step. Over budget it ends the process: a panic could be caught.
#[inline(never)]
pub fn step() {
    count_step();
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
    if mode() & OBSERVE != 0 {
        for fault in (0..count).filter(|fault| (forced >> fault & 1 == 1) != value) {
            mark(first + fault, DIFFERS);
        }
    }
    value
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
    unsafe {
        if OBSERVES {
            let (left, right) = (
                left as *const A as *const u8,
                right as *const B as *const u8,
            );
            observe_pair(
                first,
                count,
                operators,
                type_name::<A>(),
                left,
                type_name::<B>(),
                right,
            );
        }
    }
    which(first, count)
}

#[inline(never)]
pub fn which(first: u32, count: u32) -> u32 {
    chosen(first, count)
}

/// # Safety
/// Each pointer leads to a value of the type that is named.
#[inline(never)]
pub unsafe fn observe_pair(
    first: u32,
    count: u32,
    operators: u32,
    left_type: &str,
    left: *const u8,
    right_type: &str,
    right: *const u8,
) {
    let operands = unsafe { observe::read(left_type, left).zip(observe::read(right_type, right)) };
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
    }
    // Random inputs then tell two runs apart, even on one path.
    let digest = operands.map_or(0, |(left, right)| {
        left.digest() ^ right.digest().rotate_left(32)
    });
    unsafe { (*BOARD).looks = (*BOARD).looks.wrapping_add(digest | 1) }
    // Only ever turned off, as another thread may have seen more; and not where sites share flags.
    if !is_open && unsafe { (*BOARD).slots } as usize <= LIVE_FLAGS {
        set_live(first, false);
    }
}

#[inline(always)]
fn count_step() {
    unsafe {
        (*BOARD).steps += 1;
        if (*BOARD).steps > (*BOARD).stop_after || (*BOARD).active == FATAL_CANARY {
            (*BOARD).stopped = u32::from((*BOARD).active != FATAL_CANARY);
            attach::_exit(86);
        }
    }
}

#[inline(always)]
fn reach(first: u32, count: u32, bits: u8) -> u32 {
    if mode() & OBSERVE != 0 {
        unsafe { (*BOARD).looks = (*BOARD).looks.wrapping_add(1) }
        (first..first + count).for_each(|slot| mark(slot, bits));
    }
    chosen(first, count)
}

fn set_live(slot: u32, is_live: bool) {
    unsafe { LIVE[slot as usize % LIVE_FLAGS] = is_live }
}

const fn mode() -> u32 {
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
