//! Keeps a cell on one processor while none of the user's code runs in it.
//!
//! Handing a process and then a thread to another processor takes longer than most tests do.
//! Constructors, the test's own thread and all that they start may use every processor.

use core::ffi::c_int;

type Processors = [u64; 16];

unsafe extern "C" {
    fn sched_getcpu() -> c_int;
    fn sched_getaffinity(thread: c_int, length: usize, into: *mut Processors) -> c_int;
    fn sched_setaffinity(thread: c_int, length: usize, from: *const Processors) -> c_int;
}

static mut ALLOWED: Processors = [0; 16];
static mut HELD_TO: Option<Processors> = None;

/// Holds the calling thread, and those that it starts, where it is.
pub unsafe fn hold() {
    unsafe {
        let (mut only, processor) = ([0u64; 16], sched_getcpu() as usize);
        if let Some(word) = only.get_mut(processor / 64) {
            *word = 1 << (processor % 64);
            let is_held = sched_getaffinity(0, size_of::<Processors>(), &raw mut ALLOWED) == 0
                && sched_setaffinity(0, size_of::<Processors>(), &only) == 0;
            HELD_TO = is_held.then_some(only);
        }
    }
}

/// Frees the calling thread, if it is the one that is held.
pub unsafe fn release() {
    unsafe {
        let Some(held_to) = HELD_TO else { return };
        let mut own = [0; 16];
        if sched_getaffinity(0, size_of::<Processors>(), &mut own) != 0 || own == held_to {
            HELD_TO = None;
            sched_setaffinity(0, size_of::<Processors>(), &raw const ALLOWED);
        }
    }
}

/// Two calls of the standard library mark where libtest's own work begins and ends.
/// These stand in front of the C library's functions and pass each call on.
#[cfg(not(target_feature = "crt-static"))]
pub mod around_libtest {
    use super::*;
    use core::ffi::{CStr, c_char, c_void};
    use core::mem::transmute;

    type GetAttributes = unsafe extern "C" fn(usize, *mut c_void) -> c_int;

    unsafe extern "C" {
        fn pthread_self() -> usize;
        fn prctl(option: c_int, ...) -> c_int;
        fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
        fn pthread_attr_init(attributes: *mut c_void) -> c_int;
        fn pthread_attr_destroy(attributes: *mut c_void) -> c_int;
        fn pthread_attr_setguardsize(attributes: *mut c_void, size: usize) -> c_int;
        fn pthread_attr_getstack(from: *const c_void, at: *mut usize, size: *mut usize) -> c_int;
        fn pthread_attr_setstack(attributes: *mut c_void, at: usize, size: usize) -> c_int;
    }

    const NEXT_LIBRARY: *mut c_void = -1isize as *mut c_void;

    static mut GET_ATTRIBUTES: Option<GetAttributes> = None;
    /// The main thread with its stack, which the C library would look up in `/proc` for each cell.
    static mut MAIN: Option<(usize, usize, usize)> = None;
    static mut WILL_HOLD: bool = false;

    /// For a server, before its first cell.
    pub unsafe fn note_the_stack() {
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

    pub unsafe fn hold_from_main() {
        unsafe { WILL_HOLD = true }
    }

    /// Called between the last constructor and `main`, and by each new thread.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn pthread_getattr_np(thread: usize, into: *mut c_void) -> c_int {
        unsafe {
            let main = MAIN;
            let is_its_start = |&(main, ..): &(usize, usize, usize)| {
                WILL_HOLD && thread == main && pthread_self() == main
            };
            if let Some((_, at, size)) = main.filter(is_its_start) {
                WILL_HOLD = false;
                hold();
                return pthread_attr_init(into)
                    | pthread_attr_setstack(into, at, size)
                    | pthread_attr_setguardsize(into, 0);
            }
            let known = GET_ATTRIBUTES;
            let next = known.unwrap_or_else(|| {
                transmute::<*mut c_void, GetAttributes>(dlsym(
                    NEXT_LIBRARY,
                    c"pthread_getattr_np".as_ptr(),
                ))
            });
            GET_ATTRIBUTES = Some(next);
            next(thread, into)
        }
    }

    /// The first thing that libtest's thread for a test does.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn pthread_setname_np(thread: usize, name: *const c_char) -> c_int {
        type SetName = unsafe extern "C" fn(usize, *const c_char) -> c_int;
        const SET_NAME: c_int = 15;
        unsafe {
            if thread == pthread_self() {
                release();
                if CStr::from_ptr(name).count_bytes() < 16 {
                    return prctl(SET_NAME, name);
                }
            }
            let next = dlsym(NEXT_LIBRARY, c"pthread_setname_np".as_ptr());
            transmute::<*mut c_void, SetName>(next)(thread, name)
        }
    }
}
