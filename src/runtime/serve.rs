//! Forks a cell for each request, from a test binary that is loaded but has not reached `main`.
//!
//! Standard input is a socket. The lab sends a test's selector as a length and bytes, and gets the
//! cell's wait status back.

use crate::libc::{
    _exit, RLIMIT_DATA, close, dup2, fork, getenv, getpid, open, setenv, setrlimit64, waitpid,
    write,
};
use crate::memory::header;
use crate::nearby;
use core::ffi::{c_char, c_int, c_void};
use core::sync::atomic::Ordering::Relaxed;

unsafe extern "C" {
    fn kill(process: c_int, signal: c_int) -> c_int;
    fn setpgid(process: c_int, group: c_int) -> c_int;
    fn unsetenv(name: *const c_char) -> c_int;
    fn recv(socket: c_int, into: *mut c_void, length: usize, flags: c_int) -> isize;
    fn malloc(length: usize) -> *mut c_void;
    fn free(block: *mut c_void);
}

const SIGKILL: c_int = 9;
const MSG_WAITALL: c_int = 0x100;
const FORK_FAILED: c_int = -1;

/// Returns only in a process that should go on to `main`.
///
/// # Safety
/// The process has one thread, and `arguments` are its own.
pub unsafe fn if_asked(arguments: *mut *const c_char) {
    // SAFETY: with one thread it is safe to fork and to change the environment. glibc keeps the text
    // of a variable that is unset, and only the server frees the selector.
    unsafe {
        let variable = getenv(c"TOUCHSTONE_SERVE".as_ptr());
        if variable.is_null() {
            return;
        }
        unsetenv(c"TOUCHSTONE_SERVE".as_ptr());
        let nothing = open(c"/dev/null".as_ptr(), 0);
        #[cfg(not(target_feature = "crt-static"))]
        nearby::around_libtest::note_the_stack();
        reply(0);
        loop {
            let selector = request();
            nearby::hold();
            let cell = fork();
            if cell == 0 {
                dup2(nothing, 0);
                close(nothing);
                return become_cell(variable, selector, arguments);
            }
            let mut status = FORK_FAILED;
            if cell > 0 {
                waitpid(cell, &mut status, 0);
                kill(-cell, SIGKILL);
            }
            nearby::release();
            free(selector.cast());
            reply(status);
        }
    }
}

/// # Safety
/// As for `if_asked`. The other two are C strings, and `selector` is never freed.
unsafe fn become_cell(
    variable: *const c_char,
    selector: *const c_char,
    arguments: *mut *const c_char,
) {
    // SAFETY: the lab starts a server with a placeholder as its first argument, so there is one to replace.
    unsafe {
        setpgid(0, 0);
        nearby::release();
        #[cfg(not(target_feature = "crt-static"))]
        if crate::memory::mode() & crate::layout::ON_A_THREAD != 0 {
            nearby::around_libtest::hold_from_main();
        }
        header().leader.store(getpid() as u32, Relaxed);
        let memory = header().memory.load(Relaxed);
        if memory != 0 {
            setrlimit64(RLIMIT_DATA, &[memory; 2]);
        }
        if *variable == 0 {
            *arguments.add(1) = selector;
        } else {
            setenv(variable, selector, 1);
        }
    }
}

fn request() -> *mut c_char {
    // SAFETY: each `recv` is given the size of its buffer.
    unsafe {
        let mut length = 0u32;
        if recv(0, (&raw mut length).cast(), 4, MSG_WAITALL) != 4 {
            _exit(0);
        }
        let selector = malloc(length as usize);
        if selector.is_null() || recv(0, selector, length as usize, MSG_WAITALL) != length as isize
        {
            _exit(0);
        }
        selector.cast()
    }
}

fn reply(status: c_int) {
    // SAFETY: a status has four bytes.
    unsafe { write(0, (&raw const status).cast(), 4) };
}
