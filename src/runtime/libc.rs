//! What several files need from the C library.

use core::ffi::{c_char, c_int};

unsafe extern "C" {
    pub safe fn _exit(status: c_int) -> !;
    pub fn getenv(name: *const c_char) -> *const c_char;
    #[cfg(unix)]
    pub fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    #[cfg(unix)]
    pub fn close(file: c_int) -> c_int;
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    pub fn setrlimit64(resource: c_int, limit: &[u64; 2]) -> c_int;
}
