//! Maps the cell's board before `main` runs.

use crate::BOARD;
use crate::layout::Header;
use core::ffi::{c_char, c_int};

unsafe extern "C" {
    pub fn _exit(status: c_int) -> !;
    pub fn getenv(name: *const c_char) -> *const c_char;
}

// On Linux the low number puts this before other constructors, which may start threads.
#[used]
#[cfg_attr(
    all(unix, not(target_vendor = "apple")),
    unsafe(link_section = ".init_array.00098")
)]
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func")
)]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static START: unsafe extern "C" fn(c_int, *mut *const c_char) = start;

unsafe extern "C" fn start(_count: c_int, _arguments: *mut *const c_char) {
    unsafe {
        let path = getenv(c"TOUCHSTONE_BOARD".as_ptr());
        let board = if path.is_null() {
            system::find_by_ancestry()
        } else {
            system::map(path)
        };
        if let Some(board) = board {
            BOARD = board;
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            crate::serve::if_asked(_arguments);
            crate::obey_the_board();
        }
    }
}

#[cfg(unix)]
mod system {
    use super::*;
    use core::ffi::{c_long, c_void};

    unsafe extern "C" {
        fn open(path: *const c_char, flags: c_int, ...) -> c_int;
        fn close(file: c_int) -> c_int;
        fn read(file: c_int, into: *mut c_void, length: usize) -> isize;
        fn lseek(file: c_int, offset: c_long, whence: c_int) -> c_long;
        fn mmap(
            at: *mut c_void,
            length: usize,
            access: c_int,
            flags: c_int,
            file: c_int,
            offset: c_long,
        ) -> *mut c_void;
        fn munmap(at: *mut c_void, length: usize) -> c_int;
        fn snprintf(into: *mut c_char, length: usize, format: *const c_char, ...) -> c_int;
        fn getpgrp() -> c_int;
        fn getppid() -> c_int;
    }

    pub unsafe fn map(path: *const c_char) -> Option<*mut Header> {
        const READ_WRITE: c_int = 2;
        unsafe {
            let file = open(path, READ_WRITE);
            if file < 0 {
                return None;
            }
            let (readable_writable, shared, from_end) = (3, 1, 2);
            let length = lseek(file, 0, from_end) as usize;
            let board = mmap(
                core::ptr::null_mut(),
                length,
                readable_writable,
                shared,
                file,
                0,
            );
            close(file);
            (board as isize != -1).then_some(board.cast())
        }
    }

    /// A child with a cleared environment belongs to the board whose leader is its group or its ancestor.
    pub unsafe fn find_by_ancestry() -> Option<*mut Header> {
        let folder = concat!(env!("TOUCHSTONE_LAB"), "/boards\0");
        let mut path = [0 as c_char; 4096];
        for worker in 0..c_int::MAX {
            unsafe {
                snprintf(
                    path.as_mut_ptr(),
                    path.len(),
                    c"%s/%d".as_ptr(),
                    folder.as_ptr(),
                    worker,
                );
                let board = map(path.as_ptr())?;
                let leader = (*board).leader as c_int;
                let mut ancestors =
                    core::iter::successors(Some(getppid()), |&process| parent_of(process));
                if leader != 0
                    && (leader == getpgrp() || ancestors.any(|process| process == leader))
                {
                    return Some(board);
                }
                munmap(
                    board.cast(),
                    crate::layout::MARKS_AT + (*board).slots as usize,
                );
            }
        }
        None
    }

    fn parent_of(process: c_int) -> Option<c_int> {
        let mut text = [0u8; 128];
        unsafe {
            snprintf(
                text.as_mut_ptr().cast(),
                text.len(),
                c"/proc/%d/stat".as_ptr(),
                process,
            );
            let file = open(text.as_ptr().cast(), 0);
            let length = read(file, text.as_mut_ptr().cast(), text.len());
            close(file);
            let after_name = text
                .get(..usize::try_from(length).ok()?)?
                .rsplit(|&byte| byte == b')')
                .next()?;
            let digits = after_name
                .iter()
                .skip(" S ".len())
                .take_while(|byte| byte.is_ascii_digit());
            Some(digits.fold(0, |number, digit| number * 10 + c_int::from(digit - b'0')))
                .filter(|&parent| parent > 0)
        }
    }
}

#[cfg(windows)]
mod system {
    use super::*;
    use core::ffi::c_void;
    use core::ptr::null_mut;

    type Handle = *mut c_void;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn CreateFileA(
            path: *const c_char,
            access: u32,
            share: u32,
            security: Handle,
            how: u32,
            flags: u32,
            like: Handle,
        ) -> Handle;
        fn CreateFileMappingA(
            file: Handle,
            security: Handle,
            protect: u32,
            high: u32,
            low: u32,
            name: Handle,
        ) -> Handle;
        fn MapViewOfFile(
            mapping: Handle,
            access: u32,
            high: u32,
            low: u32,
            length: usize,
        ) -> *mut Header;
    }

    pub unsafe fn map(path: *const c_char) -> Option<*mut Header> {
        let (read_write, share_both, existing, writable_pages, writable_view) =
            (0xC000_0000, 3, 3, 4, 2);
        unsafe {
            let file = CreateFileA(
                path,
                read_write,
                share_both,
                null_mut(),
                existing,
                0,
                null_mut(),
            );
            let mapping = CreateFileMappingA(file, null_mut(), writable_pages, 0, 0, null_mut());
            Some(MapViewOfFile(mapping, writable_view, 0, 0, 0)).filter(|board| !board.is_null())
        }
    }

    pub unsafe fn find_by_ancestry() -> Option<*mut Header> {
        None
    }
}
