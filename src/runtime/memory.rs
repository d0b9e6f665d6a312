//! The cell's side of the memory that it shares with the lab.

use crate::layout::*;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

static mut DETACHED: Header = Header::IDLE;
/// Written once, before `main`. It is mutable also so that the compiler refuses to evaluate a guard.
static mut MEMORY: *mut Header = &raw mut DETACHED;

/// Tells whether the mapping is long enough for all the slots that its header claims.
///
/// # Safety
/// The mapping has `length` bytes, at least `MARKS_AT`, and is never unmapped. No guard is running.
pub unsafe fn attach(mapping: *mut Header, length: usize) -> bool {
    // SAFETY: the mapping holds a header, and nothing reads `MEMORY` meanwhile.
    unsafe {
        let slots = (*mapping).slots as usize;
        let fits = slots <= MAX_SLOTS && crate::layout::length(slots) <= length;
        if fits {
            MEMORY = mapping;
        }
        fits
    }
}

pub const fn header() -> &'static AtomicHeader {
    // SAFETY: `MEMORY` leads to a header for good, and both kinds of header have one layout.
    unsafe { &*MEMORY.cast() }
}

/// Reads a field of the header that the lab sets before the cell starts.
/// A `const fn` cannot load an atomic, and a plain read does not race if nothing writes.
macro_rules! setting {
    ($name:ident) => {
        pub const fn $name() -> u32 {
            // SAFETY: nothing writes the field while the cell runs.
            unsafe { *header().$name.as_ptr() }
        }
    };
}
setting!(active);
setting!(mode);
setting!(slots);

pub const fn observes() -> bool {
    mode() & OBSERVE != 0
}

/// Which of the faults in these slots is on, from 1; 0 for none.
pub const fn chosen(first: u32, count: u32) -> u32 {
    let fault = active().wrapping_sub(first);
    if fault < count { fault + 1 } else { 0 }
}

/// `None` in a process that belongs to no cell.
pub fn threads() -> Option<&'static [Thread; MAX_THREADS]> {
    // SAFETY: a mapping has the records at this place, which is aligned for them.
    unsafe { (MEMORY != &raw mut DETACHED).then(|| &*MEMORY.byte_add(THREADS_AT).cast()) }
}

#[allow(dead_code)] // Not every platform can see variables.
pub fn variables() -> Option<&'static [Variable; MAX_VARIABLES]> {
    // SAFETY: a process that has threads has a mapping, with the table at this place.
    threads().map(|_| unsafe { &*MEMORY.byte_add(VARIABLES_AT).cast() })
}

/// The byte of a slot's group, and its own.
pub const fn places(slot: u32) -> Option<(&'static AtomicU8, &'static AtomicU8)> {
    if slot >= slots() {
        return None;
    }
    let slot = slot as usize;
    // SAFETY: `attach` saw that each slot's bytes are in the mapping, and `DETACHED` has no slots.
    unsafe {
        let bytes = MEMORY.cast::<AtomicU8>();
        let group = bytes.add(GROUPS_AT + slot / SLOTS_PER_GROUP);
        Some((&*group, &*bytes.add(MARKS_AT + slot)))
    }
}

pub fn note(slot: u32) -> Option<&'static Note> {
    let offset = notes_at(slots() as usize) + slot as usize * size_of::<Note>();
    // SAFETY: as in `places`, and the layout aligns the notes.
    (slot < slots()).then(|| unsafe { &*MEMORY.byte_add(offset).cast() })
}

pub fn marked(slot: u32) -> u8 {
    places(slot).map_or(0, |(_, mark)| mark.load(Relaxed))
}

pub fn mark(slot: u32, bits: u8) {
    if let Some((group, mark)) = places(slot).filter(|_| marked(slot) & bits != bits) {
        group.store(1, Relaxed);
        mark.fetch_or(bits, Relaxed);
    }
}

pub fn unmark(slot: u32, bits: u8) {
    if let Some((_, mark)) = places(slot) {
        mark.fetch_and(!bits, Relaxed);
    }
}

pub fn take_marks(visit: &mut dyn FnMut(u32, u8, Option<[u64; 3]>)) {
    for first in (0..slots()).step_by(SLOTS_PER_GROUP) {
        if places(first).is_some_and(|(group, _)| group.swap(0, Relaxed) != 0) {
            for slot in (first..first + SLOTS_PER_GROUP as u32).filter(|&it| marked(it) != 0) {
                let bits = marked(slot);
                unmark(slot, bits);
                let note = note(slot).filter(|_| bits & NOTED != 0);
                visit(
                    slot,
                    bits & !NOTED,
                    note.map(|it| it.each_ref().map(|it| it.load(Relaxed))),
                );
            }
        }
    }
}
