//! Gives each thread a record of its own, and counts its steps there against the cell's budget.
//!
//! Only one thread writes a record, so a step needs no locked instruction, and threads that do the
//! same work count the same steps however they are scheduled.

use crate::layout::{MAX_THREADS, NONE, Thread};
use crate::libc::_exit;
use crate::memory::{self, header};
use crate::system;
use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// A thread adds its steps to the cell's, and looks at the budget, this many at a time.
const BATCH: u64 = 256;

/// For all threads of a process that belongs to no cell.
static UNREAD: Thread = Thread {
    steps: AtomicU64::new(0),
    looks: AtomicU64::new(0),
    id: AtomicU64::new(0),
    check: AtomicU32::new(NONE),
};

/// The first thread of this process to run a guard. Most steps are its own, and asking the system for
/// its record would make each take half as long again.
static FIRST_HANDLE: AtomicUsize = AtomicUsize::new(0);
static FIRST_RECORD: AtomicPtr<Thread> = AtomicPtr::new((&raw const UNREAD).cast_mut());

#[inline(always)]
pub fn own() -> &'static Thread {
    system::own_record().unwrap_or_else(claim)
}

#[cold]
#[inline(never)]
fn claim() -> &'static Thread {
    let Some(records) = memory::threads() else {
        return &UNREAD;
    };
    // Past the end, old records are used again. The first is spared, since the test's own thread has it.
    let record = match header().threads.fetch_add(1, Relaxed) as usize {
        0 => &records[0],
        earlier => &records[1 + (earlier - 1) % (MAX_THREADS - 1)],
    };
    record.id.store(system::thread_id(), Relaxed);
    record.check.store(NONE, Relaxed);
    system::set_own_record(record);
    if (FIRST_HANDLE.compare_exchange(0, system::thread_handle(), Relaxed, Relaxed)).is_ok() {
        FIRST_RECORD.store(core::ptr::from_ref(record).cast_mut(), Relaxed);
    }
    record
}

/// A thread may inherit the handle of one that has ended. It can go on with that one's counts, but not with its check.
#[inline(always)]
fn counts() -> &'static Thread {
    if FIRST_HANDLE.load(Relaxed) != system::thread_handle() {
        return own();
    }
    // SAFETY: only pointers from `&'static Thread` are stored there.
    unsafe { &*FIRST_RECORD.load(Relaxed) }
}

/// Over budget it ends the process: a panic could be caught.
#[inline(always)]
pub fn count_step() {
    if add(&counts().steps, 1) % BATCH == 0 {
        end_batch();
    }
}

#[cold]
#[inline(never)]
fn end_batch() {
    header().steps.fetch_add(BATCH, Relaxed);
    if steps_of_cell() > header().stop_after.load(Relaxed) {
        header().stopped.store(1, Relaxed);
        _exit(86);
    }
}

pub fn count_look(digest: u64) {
    add(&counts().looks, digest);
}

/// A test that still gets from one check to the next is making progress, and gets more steps.
pub fn begin_stretch() {
    let header = header();
    let now = steps_of_cell() + counts().steps.load(Relaxed) % BATCH;
    let stretch = now.saturating_sub(header.stretch_start.load(Relaxed));
    if stretch > header.longest_stretch.load(Relaxed) {
        header.longest_stretch.fetch_max(stretch, Relaxed);
    }
    header.stretch_start.store(now, Relaxed);
    let end = now.saturating_add(header.stretch_budget.load(Relaxed));
    let end = end.min(header.budget.load(Relaxed));
    header.stop_after.store(end, Relaxed);
}

/// Without the batches that are under way.
fn steps_of_cell() -> u64 {
    header().steps.load(Relaxed) + header().constant_steps.load(Relaxed)
}

#[inline(always)]
fn add(counter: &AtomicU64, amount: u64) -> u64 {
    let sum = counter.load(Relaxed).wrapping_add(amount);
    counter.store(sum, Relaxed);
    sum
}
