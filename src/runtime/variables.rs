//! Notes which variables a cell asks for, and whether it goes through all of them.

use crate::memory::{header, variables};
use core::ffi::{CStr, c_char, c_int};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

unsafe extern "C" {
    static mut environ: *const *const c_char;
    safe fn getpagesize() -> c_int;
    fn mprotect(at: *mut u8, length: usize, access: c_int) -> c_int;
    fn mincore(at: *mut u8, length: usize, into: &mut u8) -> c_int;
    fn putenv(entry: *mut u8) -> c_int;
    fn strncmp(one: *const c_char, other: *const c_char, length: usize) -> c_int;
}

/// Its closing zero is the first byte of a page that nothing else uses. A search by name stops at
/// the `=`, so only what copies the whole environment makes the system bring that page in.
const LAST_ENTRY: &[u8] = b"TOUCHSTONE_CELL=1";
static LAST_PAGE: AtomicPtr<u8> = AtomicPtr::new(null_mut());

#[used]
#[unsafe(link_section = ".fini_array")]
static END: extern "C" fn() = end;

/// # Safety
/// The process has one thread.
pub unsafe fn watch() {
    let (page, readable, writable, private_anonymous) = (getpagesize() as usize, 1, 2, 0x22);
    // SAFETY: the entry ends where the first page of a new mapping does, which is never unmapped.
    unsafe {
        let start = crate::system::mmap(null_mut(), 2 * page, readable, private_anonymous, -1, 0);
        let start = start.cast::<u8>();
        if start as isize != -1 && mprotect(start, page, readable | writable) == 0 {
            let entry = start.add(page - LAST_ENTRY.len());
            entry.copy_from(LAST_ENTRY.as_ptr(), LAST_ENTRY.len());
            if putenv(entry) == 0 {
                LAST_PAGE.store(start.add(page), Relaxed);
            }
        }
    }
}

extern "C" fn end() {
    let mut is_in = 1;
    // SAFETY: the call only reports on the address, and writes one byte for one page.
    if unsafe { mincore(LAST_PAGE.load(Relaxed), 1, &mut is_in) } != 0 || is_in & 1 == 1 {
        header().reads_all_variables.store(1, Relaxed);
    }
}

/// It does not call the original, since an allocator may ask for a variable while that is looked up.
#[unsafe(no_mangle)]
unsafe extern "C" fn getenv(name: *const c_char) -> *const c_char {
    // SAFETY: the caller gives a C string, and `environ` is null or a list of them that ends in null.
    unsafe {
        let bytes = CStr::from_ptr(name).to_bytes();
        note(bytes);
        let mut entry = environ;
        while !bytes.is_empty() && !entry.is_null() && !(*entry).is_null() {
            if strncmp(*entry, name, bytes.len()) == 0 && *(*entry).add(bytes.len()) as u8 == b'=' {
                return (*entry).add(bytes.len() + 1);
            }
            entry = entry.add(1);
        }
        core::ptr::null()
    }
}

fn note(name: &[u8]) {
    let Some(table) = variables() else {
        return;
    };
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01B3);
    let hash = name.iter().fold(0xCBF2_9CE4_8422_2325, mix).max(1);
    for variable in table.iter().filter(|it| name.len() <= it.name.len()) {
        let mut found = variable.hash.load(Relaxed);
        if found == 0 {
            let claimed = variable.hash.compare_exchange(0, hash, Relaxed, Relaxed);
            if claimed.is_ok() {
                (variable.name.iter().zip(name)).for_each(|(to, byte)| to.store(*byte, Relaxed));
                header().new_variables.store(1, Relaxed);
            }
            found = claimed.map_or_else(|other| other, |_| hash);
        }
        if found == hash {
            return;
        }
    }
    header().reads_all_variables.store(1, Relaxed);
}
