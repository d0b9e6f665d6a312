//! Maps the cell's shared memory before `main` runs.

use crate::libc::getenv;
use crate::{live, memory, system};
use core::ffi::{c_char, c_int};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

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

static STAYS_OUT: AtomicBool = AtomicBool::new(false);

/// For an earlier constructor of a proc macro. If a compiler that a test runs took up the cell's fault,
/// cargo would keep what it made for later cells.
pub fn stay_out() {
    STAYS_OUT.store(true, Relaxed);
}

unsafe extern "C" fn start(_count: c_int, _arguments: *mut *const c_char) {
    if STAYS_OUT.load(Relaxed) {
        return;
    }
    // SAFETY: the loader calls this once, with the program's arguments, before its threads start.
    // `getenv` gives a C string, and nothing unmaps what `system` gives.
    unsafe {
        let path = getenv(c"TOUCHSTONE_MEMORY".as_ptr());
        let found = if path.is_null() {
            system::find_by_ancestry()
        } else {
            system::map(path)
        };
        let Some((mapping, length)) = found else {
            return;
        };
        if system::prepare_threads() && memory::attach(mapping, length) {
            #[cfg(all(
                target_os = "linux",
                target_env = "gnu",
                not(target_feature = "crt-static")
            ))]
            crate::variables::watch();
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            crate::serve::if_asked(_arguments);
            #[cfg(all(
                target_os = "linux",
                target_env = "gnu",
                not(target_feature = "crt-static")
            ))]
            crate::stacks::deepen_main();
            #[cfg(not(all(
                target_os = "linux",
                target_env = "gnu",
                not(target_feature = "crt-static")
            )))]
            (memory::header().reads_all_variables).store(1, Relaxed);
            live::turn_on();
        }
    }
}
