//! Runs a fork of the compiler with a fault on. It can change nothing outside itself, and ends if it tries to.

use crate::digest::Digest;
use crate::layout::{SAME, UNKNOWN};
use crate::libc::{_exit, RLIMIT_DATA, dup2, fork, open, setenv, setrlimit64, waitpid};
use crate::live;
use crate::memory::header;
use core::ffi::{CStr, c_char, c_int, c_uint, c_ulong, c_void};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::Relaxed};

unsafe extern "C" {
    static mut environ: *const *const c_char;
    safe fn alarm(seconds: c_uint) -> c_uint;
    safe fn time(into: Option<&mut isize>) -> isize;
    fn fcntl(file: c_int, command: c_int, ...) -> c_int;
    fn prctl(option: c_int, ...) -> c_int;
    fn memfd_create(name: *const c_char, flags: c_uint) -> c_int;
    fn pread64(file: c_int, into: *mut c_void, length: usize, offset: i64) -> isize;
}

/// It is set in a shadow, for the other macros that run there.
pub const VARIABLE: &CStr = c"TOUCHSTONE_SHADOW";
/// For the shadow with no fault, which could wait for ever for a thread that it does not have.
pub const MAX_SECONDS: c_uint = 60;
const MAX_MEMORY: u64 = 4 << 30;
const MAX_OUTPUT: u64 = 32 << 20;
/// A compiler has far fewer open.
const MAX_FILES: c_int = 1024;

const RLIMIT_FSIZE: c_int = 1;
const F_GETFD: c_int = 1;
const PR_SET_SECCOMP: c_int = 22;
const PR_SET_NO_NEW_PRIVS: c_int = 38;
const SECCOMP_MODE_FILTER: c_ulong = 2;

pub struct Setup {
    pub active: u32,
    pub steps: u64,
    pub seconds: c_uint,
    /// The count of its instructions, and the first.
    pub filter: (u16, *const c_void),
}

/// What a shadow leaves in shared memory. Its exit code could be the macro's own.
pub struct Outcome {
    effect: AtomicU8,
    traces: AtomicU64,
    has_ended: AtomicBool,
}

pub struct Seen {
    pub effect: u8,
    /// A digest of what it printed, and of its variables.
    pub traces: u64,
    seconds: c_uint,
}

impl Seen {
    /// How many seconds a shadow with a fault may take, if this one had none.
    pub fn patience(&self) -> c_uint {
        5 * (self.seconds + 1)
    }
}

/// Gives `None` in the shadow, which goes on to compile.
pub fn run(setup: &Setup, outcome: &Outcome) -> Option<Seen> {
    outcome.note(SAME);
    outcome.has_ended.store(false, Relaxed);
    let start = time(None);
    // SAFETY: this process is itself a fork, so it has one thread, and so has the new one.
    unsafe {
        let shadow = fork();
        if shadow == 0 {
            enter(setup);
            return None;
        }
        // If it were still running, it would write into the next one's outcome.
        if shadow > 0 && waitpid(shadow, &mut 0, 0) != shadow {
            _exit(86);
        }
    }
    Some(Seen {
        effect: match outcome.has_ended.load(Relaxed) {
            true => outcome.effect.load(Relaxed),
            false => UNKNOWN,
        },
        traces: outcome.traces.load(Relaxed),
        seconds: (time(None) - start).clamp(0, MAX_SECONDS as isize) as c_uint,
    })
}

/// # Safety
/// The process has one thread.
unsafe fn enter(setup: &Setup) {
    #[repr(C)]
    struct Program(u16, *const c_void);

    header().active.store(setup.active, Relaxed);
    header().mode.store(0, Relaxed);
    header().stop_after.store(setup.steps, Relaxed);
    live::turn_on();
    alarm(setup.seconds);
    let (one, zero, read_write): (c_ulong, c_ulong, _) = (1, 0, 2);
    let program = Program(setup.filter.0, setup.filter.1);
    // SAFETY: the names are C strings, and the program outlives the call. No other thread uses the files or the variables.
    unsafe {
        // A cell may have lower limits already.
        setrlimit64(RLIMIT_DATA, &[MAX_MEMORY; 2]);
        setrlimit64(RLIMIT_FSIZE, &[MAX_OUTPUT; 2]);
        let nothing = open(c"/dev/null".as_ptr(), read_write);
        // The real compiler's files, such as its incremental cache, are still open here.
        let mut inherited = (0..MAX_FILES).filter(|&it| fcntl(it, F_GETFD) >= 0);
        let is_apart = inherited.all(|it| dup2(nothing, it) >= 0);
        let output = memfd_create(c"output".as_ptr(), 0);
        let is_ready = is_apart
            && dup2(output, 1) >= 0
            && dup2(output, 2) >= 0
            && setenv(VARIABLE.as_ptr(), c"1".as_ptr(), 1) == 0
            && prctl(PR_SET_NO_NEW_PRIVS, one, zero, zero, zero) == 0
            && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
        if !is_ready {
            _exit(86);
        }
    }
}

impl Outcome {
    pub fn note(&self, effect: u8) {
        self.effect.store(effect, Relaxed);
    }

    /// Ends the shadow.
    pub fn end(&self) -> ! {
        let (mut digest, mut block, mut offset) = (Digest::EMPTY, [0u8; 4096], 0);
        // SAFETY: the read is given the block's length. `environ` is a list of C strings that ends in null.
        unsafe {
            while let length @ 1.. = pread64(2, block.as_mut_ptr().cast(), block.len(), offset) {
                digest.add_bytes(&block[..length as usize]);
                offset += length as i64;
            }
            let variables = (0..).map(|at| *environ.add(at));
            for variable in variables.take_while(|it| !it.is_null()) {
                digest.add_bytes(CStr::from_ptr(variable).to_bytes_with_nul());
            }
        }
        self.traces.store(digest.0, Relaxed);
        self.has_ended.store(true, Relaxed);
        _exit(0)
    }
}
