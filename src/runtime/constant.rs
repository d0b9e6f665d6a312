//! Guards for a `const fn`. They work at run time; if the compiler evaluates one, the build fails
//! and the lab moves that function's faults to the rebuild engine.
//!
//! A `const fn` can neither use an atomic nor tell which thread it is on, so the two writes here are
//! plain, and race if a `const fn` runs while another thread runs a guard. To confine the harm, they
//! are never inlined into the user's code, and no decision to access memory rests on what they write.

use crate::layout::{REACHED, UNSEEN};
use crate::memory::{active, chosen, header, observes, places};

/// The lab looks at the count from outside, since a `const fn` cannot end the process.
#[inline(never)]
pub const fn step() {
    let count = header().constant_steps.as_ptr();
    // SAFETY: the field is in the header. A race loses steps of `const fn`s, and no others.
    unsafe { *count = (*count).wrapping_add(1) }
}

#[inline(never)]
pub const fn hit(slot: u32) {
    step();
    reached(slot);
}

#[inline(never)]
pub const fn is(slot: u32) -> bool {
    active() == slot
}

#[inline(never)]
pub const fn pick(first: u32, count: u32) -> u32 {
    let mut slot = first;
    while observes() && slot < first + count {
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
    if let Some((group, mark)) = places(slot) {
        // SAFETY: both bytes are in the mapping, and every thread that writes them gives them these values.
        unsafe { (*group.as_ptr(), *mark.as_ptr()) = (1, REACHED | UNSEEN) }
    }
}
