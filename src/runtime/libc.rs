//! What several files need from the C library.

use core::ffi::{c_char, c_int};

unsafe extern "C" {
    pub safe fn _exit(status: c_int) -> !;
    pub fn getenv(name: *const c_char) -> *const c_char;
    #[cfg(unix)]
    pub fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    #[cfg(unix)]
    pub fn close(file: c_int) -> c_int;
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub const RLIMIT_DATA: c_int = 2;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
unsafe extern "C" {
    pub fn setrlimit64(resource: c_int, limit: &[u64; 2]) -> c_int;
    pub fn fork() -> c_int;
    pub fn getpid() -> c_int;
    pub fn waitpid(process: c_int, status: *mut c_int, options: c_int) -> c_int;
    pub fn setenv(name: *const c_char, value: *const c_char, overwrite: c_int) -> c_int;
    pub fn write(file: c_int, from: *const core::ffi::c_void, length: usize) -> isize;
    pub fn dup2(from: c_int, to: c_int) -> c_int;
}
