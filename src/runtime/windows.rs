//! Mapping the shared memory, and telling threads apart, on Windows.

use crate::layout::{Header, MARKS_AT, Thread};
use core::ffi::c_char;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

type Handle = isize;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn CreateFileA(
        path: *const c_char,
        access: u32,
        share: u32,
        security: usize,
        how: u32,
        flags: u32,
        like: Handle,
    ) -> Handle;
    fn GetFileSizeEx(file: Handle, into: &mut u64) -> i32;
    fn CreateFileMappingA(
        file: Handle,
        security: usize,
        protect: u32,
        high: u32,
        low: u32,
        name: usize,
    ) -> Handle;
    fn MapViewOfFile(of: Handle, access: u32, high: u32, low: u32, length: usize) -> *mut Header;
    safe fn GetCurrentThreadId() -> u32;
    safe fn GetLastError() -> u32;
    safe fn SetLastError(code: u32);
    safe fn TlsAlloc() -> u32;
    fn TlsGetValue(key: u32) -> Option<&'static Thread>;
    fn TlsSetValue(key: u32, value: *const Thread) -> i32;
}

const NO_KEY: u32 = u32::MAX;
static KEY: AtomicU32 = AtomicU32::new(NO_KEY);

/// Makes room for each thread to keep its record. Tells whether there was any.
pub fn prepare_threads() -> bool {
    KEY.store(TlsAlloc(), Relaxed);
    KEY.load(Relaxed) != NO_KEY
}

pub fn own_record() -> Option<&'static Thread> {
    let key = Some(KEY.load(Relaxed)).filter(|&key| key != NO_KEY)?;
    // The call clears the last error, which the code around a guard may be about to read.
    let error = GetLastError();
    // SAFETY: the key is valid, and only `set_own_record` gives it a value.
    let record = unsafe { TlsGetValue(key) };
    SetLastError(error);
    record
}

pub fn set_own_record(record: &'static Thread) {
    // SAFETY: records exist only once memory is attached, which is after the key is made.
    unsafe { TlsSetValue(KEY.load(Relaxed), record) };
}

/// No two living threads have the same.
pub fn thread_handle() -> usize {
    GetCurrentThreadId() as usize
}

/// The number that a panic's message gives this thread.
pub fn thread_id() -> u64 {
    GetCurrentThreadId().into()
}

/// Gives a whole file with its length, unless that is less than `MARKS_AT`.
///
/// # Safety
/// `path` is a C string.
pub unsafe fn map(path: *const c_char) -> Option<(*mut Header, usize)> {
    let (read_write, share_both, existing) = (0xC000_0000, 3, 3);
    let (writable_pages, writable_view, mut length) = (4, 2, 0);
    // SAFETY: each call takes the handle from the one before, and fails if that is not valid.
    unsafe {
        let file = CreateFileA(path, read_write, share_both, 0, existing, 0, 0);
        if file == -1 || GetFileSizeEx(file, &mut length) == 0 || length < MARKS_AT as u64 {
            return None;
        }
        let mapping = CreateFileMappingA(file, 0, writable_pages, 0, 0, 0);
        let view = MapViewOfFile(mapping, writable_view, 0, 0, 0);
        (!view.is_null()).then_some((view, length as usize))
    }
}

pub fn find_by_ancestry() -> Option<(*mut Header, usize)> {
    None
}
