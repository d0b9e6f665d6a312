//! Notices a cell that takes a fixed port or writes outside its own folders, so that the lab keeps
//! such cells apart. These stand in front of the C library's functions and pass every call on.

use crate::interpose::{ENOSYS, Original};
use crate::memory::header;
use core::ffi::{CStr, c_char, c_int, c_uint};
use core::sync::atomic::Ordering::Relaxed;

unsafe extern "C" {
    fn __errno_location() -> *mut c_int;
    fn openat64(folder: c_int, path: *const c_char, flags: c_int, ...) -> c_int;
    fn mkdirat(folder: c_int, path: *const c_char, mode: c_uint) -> c_int;
}

const WORKING_FOLDER: c_int = -100;

#[unsafe(no_mangle)]
unsafe extern "C" fn open64(path: *const c_char, flags: c_int, mode: c_uint) -> c_int {
    const WRITING: c_int = 3;
    // SAFETY: the caller gives a C string or null, as the original asks.
    unsafe {
        if flags & WRITING != 0 {
            note_write(bytes_of(path));
        }
        // A second panic prints a backtrace whatever the settings, and unpacking the C library's line numbers takes as long as a hundred cells.
        let is_debug_file = bytes_of(path).starts_with(b"/usr/lib/debug/.build-id/");
        let path = if is_debug_file { c"".as_ptr() } else { path };
        openat64(WORKING_FOLDER, path, flags, mode)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mkdir(path: *const c_char, mode: c_uint) -> c_int {
    // SAFETY: as in `open64`.
    unsafe {
        note_write(bytes_of(path));
        mkdirat(WORKING_FOLDER, path, mode)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bind(socket: c_int, address: *const [u16; 2], length: c_uint) -> c_int {
    type Bind = unsafe extern "C" fn(c_int, *const [u16; 2], c_uint) -> c_int;
    const UNIX_FAMILY: u16 = 1;
    static BIND: Original = Original::named(c"bind");
    // SAFETY: the caller gives `length` bytes at `address`, and `Bind` is the original's type.
    unsafe {
        if !address.is_null() && length >= 4 {
            match address.read_unaligned() {
                [UNIX_FAMILY, _] if *address.cast::<u8>().add(2) != 0 => {
                    // A socket's path need not end in a zero.
                    let whole = core::slice::from_raw_parts(address.cast::<u8>(), length as usize);
                    note_write(&whole[2..])
                }
                [_, 0] => {}
                _ => header().outward.store(1, Relaxed),
            }
        }
        let Some(original) = BIND.get::<Bind>() else {
            *__errno_location() = ENOSYS;
            return -1;
        };
        original(socket, address, length)
    }
}

/// # Safety
/// `path` is a C string that outlives the result, or null.
unsafe fn bytes_of<'a>(path: *const c_char) -> &'a [u8] {
    if path.is_null() {
        return &[];
    }
    // SAFETY: the caller vouches for it.
    unsafe { CStr::from_ptr(path) }.to_bytes()
}

/// The lab watches its own copy of the project, where relative paths lead.
fn note_write(path: &[u8]) {
    let harmless = [
        env!("TOUCHSTONE_LAB"),
        "/dev/null",
        "/dev/pt",
        "/dev/tty",
        "/proc/",
    ];
    if path.starts_with(b"/")
        && !harmless
            .iter()
            .any(|start| path.starts_with(start.as_bytes()))
    {
        header().outward.store(1, Relaxed);
    }
}
