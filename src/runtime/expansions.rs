//! Runs in a proc macro, inside the compiler, and reports which faults would change its expansions.
//!
//! The compiler is forked before the macro's first call, and that copy waits. The real compiler notes a
//! digest of each expansion, and the guards that it reaches. When it ends, the copy is forked again
//! for each fault that was reached. Such a *shadow* goes on compiling with its fault on, until an
//! expansion differs or the last has matched. So a macro's state is as it would be with the patch.

use crate::digest::Digest;
use crate::layout::*;
use crate::libc::{_exit, close, fork, getenv, getpid, open, waitpid, write};
use crate::memory::{self, header};
use crate::shadow::{self, Outcome};
use crate::{live, system};
use core::ffi::{CStr, c_char, c_int, c_void};
use core::ptr::{null_mut, slice_from_raw_parts};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU8, AtomicU64, AtomicUsize};

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn pipe2(ends: &mut [c_int; 2], flags: c_int) -> c_int;
    safe fn lseek64(file: c_int, offset: i64, whence: c_int) -> i64;
    fn mkstemp(template: *mut u8) -> c_int;
    fn read(file: c_int, into: *mut c_void, length: usize) -> isize;
}

/// With more calls than this in one compilation, no fault is tried.
const MAX_CALLS: usize = 1 << 16;
/// A shadow that takes more steps than both of these allow is left to a real build.
const MIN_STEPS: u64 = 1_000_000;
const STEPS_FACTOR: u64 = 20;

const PRIVATE: c_int = 2;
const SHARED: c_int = 1;
const ANONYMOUS: c_int = 0x20;
const CLOSE_ON_EXEC: c_int = 0o2000000;

/// Each process has its own, from the moment at which it is forked.
struct Watch {
    orders: &'static Orders,
    filter: *const c_void,
    candidates: &'static [Candidate],
    report: c_int,
    compiler: c_int,
    shared: &'static Shared,
    /// By candidate, and shared too.
    effects: &'static [AtomicU8],
    calls: AtomicUsize,
    is_in_a_call: AtomicBool,
    /// All that were taken within calls. Any other step is of an entry that is not watched.
    steps: AtomicU64,
    /// The waiting copy, and the pipe that wakes it.
    copy: AtomicI32,
    pipe: AtomicI32,
    is_shadow: AtomicBool,
}

/// Between the compiler, its copy and the shadows.
struct Shared {
    calls: AtomicUsize,
    steps: AtomicU64,
    digests: [AtomicU64; MAX_CALLS],
    outcome: Outcome,
}

static WATCH: AtomicPtr<Watch> = AtomicPtr::new(null_mut());

/// Follows the orders, if there are any, and begins a report. One that is never finished tells the lab to trust none.
///
/// # Safety
/// Both paths end in a zero, `arguments` are the program's own, and no guard has run.
pub unsafe fn watch(orders: &str, report: &str, arguments: *const *const u8) {
    // SAFETY: the lab wrote the orders as `Orders` describes them, and nothing is ever unmapped.
    // The arguments are C strings, with a null after the last.
    unsafe {
        let file = open(orders.as_ptr().cast(), 0);
        if file < 0 || is_in_a_shadow() {
            return;
        }
        let orders = map::<Orders>(lseek64(file, 0, 2) as usize, PRIVATE, file);
        close(file);
        let path = map::<u8>(report.len(), PRIVATE | ANONYMOUS, -1);
        path.copy_from(report.as_ptr(), report.len());
        let report = mkstemp(path);
        // With no report, it would seem that this compilation reaches no fault.
        if report < 0 {
            _exit(86);
        }
        let arguments = (0..).map(|at| *arguments.add(at));
        for argument in arguments.take_while(|it| !it.is_null()) {
            let length = CStr::from_ptr(argument.cast::<c_char>()).count_bytes();
            write(report, argument.cast(), length + 1);
        }

        let count = (*orders).candidates as usize;
        let length = crate::layout::length((*orders).slots as usize);
        let marks = map::<Header>(length, PRIVATE | ANONYMOUS, -1);
        marks.write(Header {
            slots: (*orders).slots,
            active: (*orders).active,
            mode: if count > 0 { OBSERVE } else { 0 },
            ..Header::IDLE
        });
        if !(system::prepare_threads() && memory::attach(marks, length)) {
            _exit(86);
        }
        live::turn_on();
        if count == 0 {
            return;
        }

        let filter = orders.add(1).cast::<[u32; 2]>();
        let candidates = filter.add((*orders).filter as usize).cast();
        let watch = map::<Watch>(size_of::<Watch>(), PRIVATE | ANONYMOUS, -1);
        watch.write(Watch {
            orders: &*orders,
            filter: filter.cast(),
            candidates: &*slice_from_raw_parts(candidates, count),
            report,
            compiler: getpid(),
            shared: &*map(size_of::<Shared>(), SHARED | ANONYMOUS, -1),
            effects: &*slice_from_raw_parts(map(count, SHARED | ANONYMOUS, -1), count),
            calls: AtomicUsize::new(0),
            is_in_a_call: AtomicBool::new(false),
            steps: AtomicU64::new(0),
            copy: AtomicI32::new(-1),
            pipe: AtomicI32::new(-1),
            is_shadow: AtomicBool::new(false),
        });
        WATCH.store(watch, Release);
        atexit(finish_report);
    }
}

/// Runs the body of one of the macro's entries. An error is a panic that has been caught.
pub fn call<T, E>(
    body: impl FnOnce() -> Result<T, E>,
    describe: fn(&Result<T, E>, &mut Digest),
) -> Result<T, E> {
    let Some(watch) = current().filter(|it| it.begin_call()) else {
        return body();
    };
    let steps_before = steps();
    let (result, mut digest) = (body(), Digest::EMPTY);
    describe(&result, &mut digest);
    watch.steps.fetch_add(steps() - steps_before, Relaxed);
    watch.end_call(digest, if result.is_ok() { CHANGES } else { PANICS });
    result
}

impl Watch {
    /// Tells whether the call counts. The shadows of another macro run this one too, and one entry may call another.
    fn begin_call(&self) -> bool {
        let counts = is_in_a_shadow() == self.is_shadow.load(Relaxed)
            && !self.is_in_a_call.swap(true, Relaxed);
        if counts && self.calls.load(Relaxed) == 0 {
            self.fork_a_copy();
        }
        counts
    }

    fn end_call(&self, Digest(digest): Digest, effect_if_other: u8) {
        let (shared, index) = (self.shared, self.calls.fetch_add(1, Relaxed));
        self.is_in_a_call.store(false, Relaxed);
        let Some(usual) = shared.digests.get(index) else {
            return;
        };
        if !self.is_shadow.load(Relaxed) {
            return usual.store(digest, Relaxed);
        }
        let differs = digest != usual.load(Relaxed);
        if differs {
            shared.outcome.note(effect_if_other);
        }
        // The shadow with no fault must show whether any call at all has a side effect.
        if index + 1 == shared.calls.load(Relaxed) || differs && memory::active() != NONE {
            shared.outcome.end();
        }
    }

    /// Returns in the compiler, and much later in each shadow.
    fn fork_a_copy(&self) {
        let (mut ends, mut word) = ([-1; 2], 0u8);
        if pipe2(&mut ends, CLOSE_ON_EXEC) != 0 {
            return;
        }
        // SAFETY: the compiler's other threads wait while it expands. If one holds a lock all the same,
        // a shadow that needs it is stopped. Each process closes its own end, and `word` has one byte.
        unsafe {
            let copy = fork();
            if copy != 0 {
                close(ends[0]);
                self.pipe.store(ends[1], Relaxed);
                return self.copy.store(copy, Relaxed);
            }
            close(ends[1]);
            self.is_shadow.store(true, Relaxed);
            if read(ends[0], (&raw mut word).cast(), 1) != 1 || self.try_faults().is_some() {
                _exit(0);
            }
        }
    }

    /// Gives `None` in each shadow.
    fn try_faults(&self) -> Option<()> {
        let usual_steps = self.shared.steps.load(Relaxed);
        let mut setup = shadow::Setup {
            active: NONE,
            steps: MIN_STEPS.max(usual_steps.saturating_mul(STEPS_FACTOR)),
            seconds: shadow::MAX_SECONDS,
            filter: (self.orders.filter as u16, self.filter),
        };
        let usual = shadow::run(&setup, &self.shared.outcome)?;
        setup.seconds = usual.patience();
        for (candidate, effect) in self.candidates.iter().zip(self.effects) {
            if effect.load(Relaxed) == SAME || usual.effect == UNKNOWN {
                continue;
            }
            // If the expansions vary by themselves, no comparison tells anything.
            if usual.effect != SAME {
                effect.store(CHANGES, Relaxed);
                continue;
            }
            setup.active = candidate.active;
            let seen = shadow::run(&setup, &self.shared.outcome)?;
            let says_more = seen.effect == SAME && seen.traces != usual.traces;
            effect.store(if says_more { CHANGES } else { seen.effect }, Relaxed);
        }
        Some(())
    }
}

extern "C" fn finish_report() {
    // SAFETY: the call takes nothing, and cannot fail.
    let own = unsafe { getpid() };
    let Some(watch) = current().filter(|it| it.compiler == own) else {
        return;
    };
    for (candidate, effect) in watch.candidates.iter().zip(watch.effects) {
        let is_reached = u32::from(memory::marked(candidate.slot)) & candidate.bits != 0;
        effect.store(if is_reached { UNKNOWN } else { SAME }, Relaxed);
    }
    let (calls, copy) = (watch.calls.load(Relaxed), watch.copy.load(Relaxed));
    watch.shared.calls.store(calls, Relaxed);
    watch.shared.steps.store(steps(), Relaxed);
    let can_compare = copy > 0 && calls <= MAX_CALLS && steps() == watch.steps.load(Relaxed);
    let is_needed = watch.effects.iter().any(|it| it.load(Relaxed) != SAME);
    // SAFETY: each write is given the length of what it reads.
    unsafe {
        if can_compare && is_needed && write(watch.pipe.load(Relaxed), c"".as_ptr().cast(), 1) == 1
        {
            waitpid(copy, &mut 0, 0);
        }
        write(
            watch.report,
            watch.effects.as_ptr().cast(),
            watch.effects.len(),
        );
    }
}

fn current() -> Option<&'static Watch> {
    // SAFETY: only a pointer to a whole `Watch` is stored there, and that is never unmapped.
    unsafe { WATCH.load(Acquire).as_ref() }
}

fn is_in_a_shadow() -> bool {
    // SAFETY: the name is a C string.
    unsafe { !getenv(shadow::VARIABLE.as_ptr()).is_null() }
}

/// Of all threads.
fn steps() -> u64 {
    let used = header().threads.load(Relaxed) as usize;
    let threads = memory::threads().into_iter().flatten().take(used);
    let steps = threads.map(|it| it.steps.load(Relaxed));
    steps.sum::<u64>() + header().constant_steps.load(Relaxed)
}

/// Memory that belongs to no file is all zeros. Where there is none, the compiler ends.
fn map<T>(length: usize, flags: c_int, file: c_int) -> *mut T {
    let readable_writable = 3;
    // SAFETY: the system chooses where to map it.
    let start = unsafe { system::mmap(null_mut(), length, readable_writable, flags, file, 0) };
    if start as isize == -1 {
        _exit(86);
    }
    start.cast()
}
