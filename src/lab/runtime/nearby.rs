//! Keeps a cell on its server's processor until the test itself starts.
//!
//! Handing a process and then a thread to another processor takes longer than most tests do.
//! The test's own thread, and all that it starts, may use every processor that the server could.

use core::ffi::{c_char, c_int, c_void};

type Processors = [u64; 16];

unsafe extern "C" {
    fn sched_getcpu() -> c_int;
    fn sched_getaffinity(thread: c_int, length: usize, into: *mut Processors) -> c_int;
    fn sched_setaffinity(thread: c_int, length: usize, from: *const Processors) -> c_int;
    fn pthread_self() -> usize;
    fn prctl(option: c_int, ...) -> c_int;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
}

static mut ALLOWED: Processors = [0; 16];
static mut IS_HELD: bool = false;

pub unsafe fn hold() {
    unsafe {
        let (mut only, processor) = ([0u64; 16], sched_getcpu() as usize);
        if let Some(word) = only.get_mut(processor / 64) {
            *word = 1 << (processor % 64);
            IS_HELD = sched_getaffinity(0, size_of::<Processors>(), &raw mut ALLOWED) == 0
                && sched_setaffinity(0, size_of::<Processors>(), &only) == 0;
        }
    }
}

/// Frees the calling thread.
pub unsafe fn release() {
    unsafe {
        if IS_HELD {
            IS_HELD = false;
            sched_setaffinity(0, size_of::<Processors>(), &raw const ALLOWED);
        }
    }
}

/// The first thing that libtest's thread for a test does.
#[cfg(not(target_feature = "crt-static"))]
#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_setname_np(thread: usize, name: *const c_char) -> c_int {
    type SetName = unsafe extern "C" fn(usize, *const c_char) -> c_int;
    const SET_NAME: c_int = 15;
    unsafe {
        if IS_HELD && thread == pthread_self() {
            release();
            if core::ffi::CStr::from_ptr(name).count_bytes() < 16 {
                return prctl(SET_NAME, name);
            }
        }
        let next = dlsym(-1isize as *mut c_void, c"pthread_setname_np".as_ptr());
        core::mem::transmute::<*mut c_void, SetName>(next)(thread, name)
    }
}
