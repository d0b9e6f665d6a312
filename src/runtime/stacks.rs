//! Makes stacks far larger in a cell that asks whether an overflow is only the guards' doing.

use crate::interpose::{ENOSYS, Original};
use crate::layout::DEEP_STACKS;
use crate::libc::setrlimit64;
use crate::memory::mode;
use core::ffi::{c_int, c_void};

unsafe extern "C" {
    fn getrlimit64(resource: c_int, into: &mut [u64; 2]) -> c_int;
}

/// A function's frame holds the variables of all its copies.
const GROWTH: usize = 64;
const RLIMIT_STACK: c_int = 3;

pub fn deepen_main() {
    let mut limit = [0; 2];
    // SAFETY: both calls take a soft and a hard limit.
    unsafe {
        if mode() & DEEP_STACKS != 0 && getrlimit64(RLIMIT_STACK, &mut limit) == 0 {
            let [soft, hard] = limit;
            setrlimit64(
                RLIMIT_STACK,
                &[soft.saturating_mul(GROWTH as u64).min(hard), hard],
            );
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_attr_setstacksize(attributes: *mut c_void, size: usize) -> c_int {
    type SetSize = unsafe extern "C" fn(*mut c_void, usize) -> c_int;
    static ORIGINAL: Original = Original::named(c"pthread_attr_setstacksize");
    let growth = if mode() & DEEP_STACKS != 0 { GROWTH } else { 1 };
    // SAFETY: the arguments and the type are the original's.
    unsafe {
        (ORIGINAL.get::<SetSize>()).map_or(ENOSYS, |it| it(attributes, size.saturating_mul(growth)))
    }
}
