//! Tells an operator's guard whether it must call `pair`, which in a debug build costs ten times
//! what the operator does.

use crate::layout::{LIVE_FLAGS, MAX_FAULTS_AT_A_SITE};
use crate::memory::{active, observes, slots};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// By the first slot of a site.
static LIVE: [AtomicBool; LIVE_FLAGS] = [const { AtomicBool::new(false) }; LIVE_FLAGS];

#[inline(never)]
pub fn is_live(first: u32) -> bool {
    flag(first).load(Relaxed)
}

/// Turns on every site if the cell observes, and else those that may hold its fault.
pub fn turn_on() {
    let live = if observes() {
        0..slots().min(LIVE_FLAGS as u32)
    } else {
        active().saturating_sub(MAX_FAULTS_AT_A_SITE - 1)..slots().min(active().saturating_add(1))
    };
    live.for_each(|slot| flag(slot).store(true, Relaxed));
}

/// For a site with nothing more to observe. It stays on where sites share flags.
pub fn turn_off(first: u32) {
    if slots() as usize <= LIVE_FLAGS {
        flag(first).store(false, Relaxed);
    }
}

fn flag(slot: u32) -> &'static AtomicBool {
    &LIVE[slot as usize % LIVE_FLAGS]
}
