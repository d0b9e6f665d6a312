//! Gives the standard library's hash maps keys that follow from the cell's seed.

use crate::interpose::Original;
use crate::memory::{header, threads};
use core::ffi::c_uint;
use core::sync::atomic::Ordering::Relaxed;

/// The standard library asks for a thread's keys with this flag, which code that wants secrets never sets.
const INSECURE: c_uint = 4;

/// The standard library looks this name up, so that it can be replaced.
#[unsafe(no_mangle)]
unsafe extern "C" fn getrandom(into: *mut [u32; 4], length: usize, flags: c_uint) -> isize {
    type GetRandom = unsafe extern "C" fn(*mut [u32; 4], usize, c_uint) -> isize;
    static ORIGINAL: Original = Original::named(c"getrandom");
    // SAFETY: the caller gives `length` bytes, and the arguments and the type are the original's.
    unsafe {
        if flags != INSECURE || length != size_of::<[u32; 4]>() || threads().is_none() {
            return (ORIGINAL.get::<GetRandom>()).map_or(-1, |it| it(into, length, flags));
        }
        // Every thread gets the same, or the order in which they start would matter.
        header().seeds_given.store(1, Relaxed);
        into.write_unaligned([0, 0, header().seed.load(Relaxed), 0]);
        length as isize
    }
}
