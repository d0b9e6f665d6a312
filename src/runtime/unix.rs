//! Mapping the shared memory, and telling threads apart, on Unix.

use crate::layout::{AtomicHeader, Header, MARKS_AT, Thread};
use crate::libc::{close, open};
use core::ffi::{c_char, c_int, c_long, c_void};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[cfg(target_vendor = "apple")]
type Key = core::ffi::c_ulong;
#[cfg(not(target_vendor = "apple"))]
type Key = core::ffi::c_uint;

unsafe extern "C" {
    fn read(file: c_int, into: *mut c_void, length: usize) -> isize;
    fn lseek(file: c_int, offset: c_long, whence: c_int) -> c_long;
    pub fn mmap(
        at: *mut c_void,
        length: usize,
        access: c_int,
        flags: c_int,
        file: c_int,
        offset: c_long,
    ) -> *mut Header;
    fn munmap(at: *mut Header, length: usize) -> c_int;
    fn snprintf(into: *mut c_char, length: usize, format: *const c_char, ...) -> c_int;
    safe fn getpgrp() -> c_int;
    safe fn getppid() -> c_int;
    safe fn pthread_self() -> usize;
    safe fn pthread_key_create(key: &mut Key, destructor: Option<extern "C" fn()>) -> c_int;
    fn pthread_getspecific(key: Key) -> Option<&'static Thread>;
    fn pthread_setspecific(key: Key, value: *const Thread) -> c_int;
}

const NO_KEY: usize = usize::MAX;
static KEY: AtomicUsize = AtomicUsize::new(NO_KEY);

/// Makes room for each thread to keep its record. Tells whether there was any.
pub fn prepare_threads() -> bool {
    let mut key = 0;
    let is_made = pthread_key_create(&mut key, None) == 0;
    KEY.store(if is_made { key as usize } else { NO_KEY }, Relaxed);
    is_made
}

#[inline(always)]
pub fn own_record() -> Option<&'static Thread> {
    let key = Some(KEY.load(Relaxed)).filter(|&key| key != NO_KEY)?;
    // SAFETY: the key is valid, and only `set_own_record` gives it a value.
    unsafe { pthread_getspecific(key as Key) }
}

pub fn set_own_record(record: &'static Thread) {
    // SAFETY: records exist only once memory is attached, which is after the key is made.
    unsafe { pthread_setspecific(KEY.load(Relaxed) as Key, record) };
}

/// No two living threads have the same.
#[inline(always)]
pub fn thread_handle() -> usize {
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    // SAFETY: the ABI keeps the address of a thread's control block in that block's first word.
    unsafe {
        let handle;
        core::arch::asm!("mov {}, fs:0", out(reg) handle, options(nostack, readonly, preserves_flags));
        handle
    }
    #[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
    pthread_self()
}

/// The number that a panic's message gives this thread.
#[cfg(target_vendor = "apple")]
pub fn thread_id() -> u64 {
    unsafe extern "C" {
        fn pthread_threadid_np(thread: usize, into: &mut u64) -> c_int;
    }
    let mut id = 0;
    // SAFETY: the thread is this one.
    unsafe { pthread_threadid_np(pthread_self(), &mut id) };
    id
}

/// The number that a panic's message gives this thread. An older glibc has no `gettid`, but Linux
/// numbers a thread's clock with its id, inverted and shifted.
#[cfg(not(target_vendor = "apple"))]
pub fn thread_id() -> u64 {
    unsafe extern "C" {
        fn pthread_getcpuclockid(thread: usize, into: &mut c_int) -> c_int;
    }
    let mut clock = 0;
    // SAFETY: the thread is this one.
    unsafe { pthread_getcpuclockid(pthread_self(), &mut clock) };
    !(clock >> 3) as u64
}

/// Gives a whole file with its length, unless that is less than `MARKS_AT`.
///
/// # Safety
/// `path` is a C string.
pub unsafe fn map(path: *const c_char) -> Option<(*mut Header, usize)> {
    let (read_write, from_end, readable_writable, shared) = (2, 2, 3, 1);
    // SAFETY: the file is opened and closed here, and the system chooses where to map it.
    unsafe {
        let file = Some(open(path, read_write)).filter(|&file| file >= 0)?;
        let length = usize::try_from(lseek(file, 0, from_end)).unwrap_or(0);
        let mapping = (length >= MARKS_AT)
            .then(|| mmap(null_mut(), length, readable_writable, shared, file, 0));
        close(file);
        Some((mapping.filter(|&at| at as isize != -1)?, length))
    }
}

/// A child with a cleared environment belongs to the cell whose leader is its group or its ancestor.
pub fn find_by_ancestry() -> Option<(*mut Header, usize)> {
    let folder = concat!(env!("TOUCHSTONE_LAB"), "/memories\0").as_ptr();
    let mut path = [0 as c_char; 4096];
    for worker in 0..c_int::MAX {
        // SAFETY: the arguments fit the format, and `snprintf` leaves a C string.
        let (mapping, length) = unsafe {
            snprintf(
                path.as_mut_ptr(),
                path.len(),
                c"%s/%d".as_ptr(),
                folder,
                worker,
            );
            map(path.as_ptr())?
        };
        // SAFETY: `map` gives room for a header.
        let leader = unsafe { &*mapping.cast::<AtomicHeader>() }
            .leader
            .load(Relaxed) as c_int;
        let mut ancestors = core::iter::successors(Some(getppid()), |&process| parent_of(process));
        if leader != 0 && (leader == getpgrp() || ancestors.any(|process| process == leader)) {
            return Some((mapping, length));
        }
        // SAFETY: nothing refers to the mapping any more.
        unsafe { munmap(mapping, length) };
    }
    None
}

fn parent_of(process: c_int) -> Option<c_int> {
    let mut text = [0u8; 128];
    let (buffer, room) = (text.as_mut_ptr().cast(), text.len());
    // SAFETY: both calls that write are given the buffer's size, and `snprintf` leaves a C string.
    let length = unsafe {
        snprintf(buffer, room, c"/proc/%d/stat".as_ptr(), process);
        let file = Some(open(buffer, 0)).filter(|&file| file >= 0)?;
        let length = read(file, buffer.cast(), room);
        close(file);
        usize::try_from(length).ok()?
    };
    let after_name = text.get(..length)?.rsplit(|&byte| byte == b')').next()?;
    let after_state = after_name.iter().skip(" S ".len());
    let digits = after_state.take_while(|byte| byte.is_ascii_digit());
    Some(digits.fold(0, |number, digit| number * 10 + c_int::from(digit - b'0')))
        .filter(|&parent| parent > 0)
}
