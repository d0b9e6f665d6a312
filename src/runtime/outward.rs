//! Notices a cell that takes a fixed port or writes outside its own folders, so that the lab keeps
//! such cells apart. These stand in front of the C library's functions and pass every call on.

use crate::BOARD;
use core::ffi::{CStr, c_char, c_int, c_uint, c_void};

unsafe extern "C" {
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn openat64(folder: c_int, path: *const c_char, flags: c_int, ...) -> c_int;
    fn mkdirat(folder: c_int, path: *const c_char, mode: c_uint) -> c_int;
}

const WORKING_FOLDER: c_int = -100;

#[unsafe(no_mangle)]
unsafe extern "C" fn open64(path: *const c_char, flags: c_int, mode: c_uint) -> c_int {
    const WRITING: c_int = 3;
    unsafe {
        if flags & WRITING != 0 {
            note_write(path);
        }
        // A second panic prints a backtrace whatever the settings, and unpacking the C library's line numbers takes as long as a hundred cells.
        let is_debug_file = !path.is_null()
            && CStr::from_ptr(path)
                .to_bytes()
                .starts_with(b"/usr/lib/debug/.build-id/");
        let path = if is_debug_file { c"".as_ptr() } else { path };
        openat64(WORKING_FOLDER, path, flags, mode)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mkdir(path: *const c_char, mode: c_uint) -> c_int {
    unsafe {
        note_write(path);
        mkdirat(WORKING_FOLDER, path, mode)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bind(socket: c_int, address: *const [u16; 2], length: c_uint) -> c_int {
    type Bind = unsafe extern "C" fn(c_int, *const [u16; 2], c_uint) -> c_int;
    const UNIX_FAMILY: u16 = 1;
    unsafe {
        if !address.is_null() && length >= 4 {
            match address.read_unaligned() {
                [UNIX_FAMILY, _] if *address.cast::<u8>().add(2) != 0 => {
                    note_write(address.cast::<c_char>().add(2))
                }
                [_, 0] => {}
                _ => (*BOARD).outward = 1,
            }
        }
        let next_library = -1isize as *mut c_void;
        core::mem::transmute::<*mut c_void, Bind>(dlsym(next_library, c"bind".as_ptr()))(
            socket, address, length,
        )
    }
}

/// The lab watches its own copy of the project, where relative paths lead.
unsafe fn note_write(path: *const c_char) {
    if path.is_null() {
        return;
    }
    let path = unsafe { CStr::from_ptr(path) }.to_bytes();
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
        unsafe { (*BOARD).outward = 1 }
    }
}
