//! Keeps a cell on one processor while none of the user's code runs in it.
//!
//! Handing a process and then a thread to another processor takes longer than most tests do.
//! Constructors, the test's own thread and all that they start may use every processor.

use core::ffi::c_int;
use core::sync::atomic::{AtomicU64, AtomicUsize, Ordering::*};

type Processors = [u64; 16];

unsafe extern "C" {
    safe fn sched_getcpu() -> c_int;
    fn sched_getaffinity(thread: c_int, length: usize, into: &mut Processors) -> c_int;
    fn sched_setaffinity(thread: c_int, length: usize, from: &Processors) -> c_int;
}

const NOT_HELD: usize = usize::MAX;

static ALLOWED: [AtomicU64; 16] = [const { AtomicU64::new(0) }; 16];
static HELD_TO: AtomicUsize = AtomicUsize::new(NOT_HELD);

/// Holds the calling thread, and those that it starts, where it is.
pub fn hold() {
    let processor = sched_getcpu() as usize;
    let Some((only, allowed)) = only(processor).zip(affinity()) else {
        return;
    };
    if set_affinity(&only) {
        (ALLOWED.iter().zip(allowed)).for_each(|(word, bits)| word.store(bits, Relaxed));
        HELD_TO.store(processor, Release);
    }
}

/// Frees the calling thread, if it is the one that is held.
pub fn release() {
    let Some(held_to) = only(HELD_TO.load(Acquire)) else {
        return;
    };
    if affinity().is_none_or(|own| own == held_to) {
        HELD_TO.store(NOT_HELD, Relaxed);
        set_affinity(&ALLOWED.each_ref().map(|word| word.load(Relaxed)));
    }
}

fn only(processor: usize) -> Option<Processors> {
    let mut only = [0; 16];
    *only.get_mut(processor / 64)? = 1 << (processor % 64);
    Some(only)
}

fn affinity() -> Option<Processors> {
    let mut own = [0; 16];
    // SAFETY: the length is the set's own.
    (unsafe { sched_getaffinity(0, size_of::<Processors>(), &mut own) } == 0).then_some(own)
}

fn set_affinity(processors: &Processors) -> bool {
    // SAFETY: the length is the set's own.
    unsafe { sched_setaffinity(0, size_of::<Processors>(), processors) == 0 }
}

/// Two calls of the standard library mark where libtest's own work begins and ends.
/// These stand in front of the C library's functions and pass each call on.
#[cfg(not(target_feature = "crt-static"))]
pub mod around_libtest {
    use super::*;
    use crate::interpose::{ENOSYS, Original};
    use core::ffi::{CStr, c_char, c_void};
    use core::sync::atomic::AtomicBool;

    unsafe extern "C" {
        safe fn pthread_self() -> usize;
        fn prctl(option: c_int, ...) -> c_int;
        fn pthread_attr_init(attributes: *mut c_void) -> c_int;
        fn pthread_attr_destroy(attributes: *mut c_void) -> c_int;
        fn pthread_attr_setguardsize(attributes: *mut c_void, size: usize) -> c_int;
        fn pthread_attr_getstack(from: *const c_void, at: *mut usize, size: *mut usize) -> c_int;
        fn pthread_attr_setstack(attributes: *mut c_void, at: usize, size: usize) -> c_int;
    }

    /// The main thread with its stack, which the C library would look up in `/proc` for each cell.
    static mut MAIN: Option<(usize, usize, usize)> = None;
    static WILL_HOLD: AtomicBool = AtomicBool::new(false);

    /// For a server, before its first cell.
    ///
    /// # Safety
    /// The process has one thread.
    pub unsafe fn note_the_stack() {
        // SAFETY: no other thread reads `MAIN`, and `room` is larger than any `pthread_attr_t`.
        unsafe {
            let (mut room, mut at, mut size) = ([0u64; 16], 0, 0);
            let attributes = room.as_mut_ptr().cast();
            if pthread_getattr_np(pthread_self(), attributes) == 0 {
                if pthread_attr_getstack(attributes, &mut at, &mut size) == 0 {
                    MAIN = Some((pthread_self(), at, size));
                }
                pthread_attr_destroy(attributes);
            }
        }
    }

    pub fn hold_from_main() {
        WILL_HOLD.store(true, Relaxed);
    }

    /// Called between the last constructor and `main`, and by each new thread.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn pthread_getattr_np(thread: usize, into: *mut c_void) -> c_int {
        type GetAttributes = unsafe extern "C" fn(usize, *mut c_void) -> c_int;
        static ORIGINAL: Original = Original::named(c"pthread_getattr_np");
        // SAFETY: the arguments and the type are the original's. `MAIN` was written before any thread started.
        unsafe {
            let main = MAIN;
            let is_its_start = |&(main, ..): &(usize, usize, usize)| {
                thread == main && pthread_self() == main && WILL_HOLD.swap(false, Relaxed)
            };
            if let Some((_, at, size)) = main.filter(is_its_start) {
                hold();
                return pthread_attr_init(into)
                    | pthread_attr_setstack(into, at, size)
                    | pthread_attr_setguardsize(into, 0);
            }
            (ORIGINAL.get::<GetAttributes>()).map_or(ENOSYS, |original| original(thread, into))
        }
    }

    /// The first thing that libtest's thread for a test does.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn pthread_setname_np(thread: usize, name: *const c_char) -> c_int {
        type SetName = unsafe extern "C" fn(usize, *const c_char) -> c_int;
        const SET_NAME: c_int = 15;
        static ORIGINAL: Original = Original::named(c"pthread_setname_np");
        // SAFETY: the arguments and the type are the original's, so `name` is a C string.
        unsafe {
            if thread == pthread_self() {
                release();
                if CStr::from_ptr(name).count_bytes() < 16 {
                    return prctl(SET_NAME, name);
                }
            }
            (ORIGINAL.get::<SetName>()).map_or(ENOSYS, |original| original(thread, name))
        }
    }
}
