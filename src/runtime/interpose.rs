//! For functions that stand in front of the C library's own, and pass each call on.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
}

/// The error number for a call that has no function to go to.
pub const ENOSYS: c_int = 38;

/// The C library's function of some name, looked up when it is first called.
pub struct Original(&'static CStr, AtomicPtr<c_void>);

impl Original {
    pub const fn named(name: &'static CStr) -> Original {
        Original(name, AtomicPtr::new(core::ptr::null_mut()))
    }

    /// # Safety
    /// `F` is a pointer to a function with the original's signature.
    pub unsafe fn get<F>(&self) -> Option<F> {
        const NEXT_LIBRARY: *mut c_void = -1isize as *mut c_void;
        let Original(name, known) = self;
        let mut address = known.load(Relaxed);
        if address.is_null() {
            // SAFETY: the handle is `RTLD_NEXT`, and the name ends in a zero.
            address = unsafe { dlsym(NEXT_LIBRARY, name.as_ptr()) };
            known.store(address, Relaxed);
        }
        // SAFETY: the address is a function's, and the caller vouches for its type.
        (!address.is_null()).then(|| unsafe { core::mem::transmute_copy(&address) })
    }
}
