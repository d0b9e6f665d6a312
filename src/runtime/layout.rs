// The memory that a cell shares with the lab. Both sides compile this file.

use core::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

/// Names the shared memory's file, and marks every process of a run.
pub const MEMORY_VARIABLE: &str = "TOUCHSTONE_MEMORY";
/// Asks a test binary to fork cells. Its value is the variable that picks a test, or empty for the first argument.
pub const SERVE_VARIABLE: &str = "TOUCHSTONE_SERVE";

/// No fault, or no check.
pub const NONE: u32 = u32::MAX;

pub const NO_STATEMENT: u64 = u64::MAX;

/// Modes.
pub const OBSERVE: u32 = 1;
pub const MUTE: u32 = 2;
/// libtest runs the test, on a thread of its own.
pub const ON_A_THREAD: u32 = 4;
/// Every stack is far larger than the program asks for.
pub const DEEP_STACKS: u32 = 8;
/// Every late constant is evaluated, and then the process ends.
pub const CONSTANTS: u32 = 16;

/// The bits of a slot's mark.
pub const REACHED: u8 = 1;
pub const DIFFERS: u8 = 2;
/// Reached where it cannot be seen whether the value differs.
pub const UNSEEN: u8 = 4;
pub const FAILED: u8 = 8;
/// The slot's note is of this cell.
pub const NOTED: u8 = 16;

/// The kind of an operator's operands, and the bits of each. A float of either size has those of an `f64`.
pub type Note = [AtomicU64; 3];
pub const UNSIGNED: u64 = 0;
pub const SIGNED: u64 = 1;
pub const SINGLE: u64 = 2;
pub const DOUBLE: u64 = 3;
pub const BOOLEAN: u64 = 4;
pub const CHARACTER: u64 = 5;

pub fn distance(kind: u64, left: u64, right: u64) -> f64 {
    match kind {
        SINGLE | DOUBLE => (f64::from_bits(left) - f64::from_bits(right)).abs(),
        SIGNED => (left as i64).abs_diff(right as i64) as f64,
        _ => left.abs_diff(right) as f64,
    }
}

/// Any more take over the records of earlier ones.
pub const MAX_THREADS: usize = 512;
/// With any more, every variable counts as read.
pub const MAX_VARIABLES: usize = 256;
pub const SLOTS_PER_GROUP: usize = 256;
pub const GROUPS: usize = 1 << 15;
pub const MAX_SLOTS: usize = GROUPS * SLOTS_PER_GROUP;
/// More would slow the runtime's build. A site's flag is its first slot, modulo this.
pub const LIVE_FLAGS: usize = 1 << 16;
/// An operator's site has four bits for each of its faults.
pub const MAX_FAULTS_AT_A_SITE: u32 = 7;

/// An operator's code is its index here.
pub const OPERATORS: [&str; 16] = [
    "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">=",
];

/// In the lab's copy, `steps` and `looks` are the sums over all threads.
#[repr(C, align(8))]
#[derive(Clone, Copy)]
pub struct Header<Wide = u64, Narrow = u32> {
    /// Entries to functions and turns of loops.
    pub steps: Wide,
    /// Those of the steps that `const fn`s took.
    pub constant_steps: Wide,
    /// A sum over all that guards observed. It tells runs apart that take as many steps.
    pub looks: Wide,
    /// The most steps in all, and from one check to the next.
    pub budget: Wide,
    pub stretch_budget: Wide,
    /// The steps at which the nearer budget ends.
    pub stop_after: Wide,
    /// The steps at the last check.
    pub stretch_start: Wide,
    /// Of those stretches that have ended.
    pub longest_stretch: Wide,
    /// That of a test which began last: the slot of its function, and in the low half its offset in the body.
    pub statement: Wide,
    /// The limit on the data segment in bytes, or 0.
    pub memory: Wide,
    /// The slot of the fault that is on.
    pub active: Narrow,
    pub mode: Narrow,
    pub slots: Narrow,
    /// How many threads have taken a record, in all of the cell's processes.
    pub threads: Narrow,
    /// The cell's first process.
    pub leader: Narrow,
    /// What the keys of hash maps follow from, and whether any have been given out.
    pub seed: Narrow,
    pub seeds_given: Narrow,
    /// Set when the cell adds to the table of variables.
    pub new_variables: Narrow,
    /// Set when it lists its variables or hands them to a child, or when that cannot be seen.
    pub reads_all_variables: Narrow,
    /// Set by a process that ends itself over budget. Its parent may go on to the next check.
    pub stopped: Narrow,
}

/// The header as a running cell sees it.
pub type AtomicHeader = Header<AtomicU64, AtomicU32>;

impl Header {
    /// No fault and no limit.
    pub const IDLE: Header = Header {
        steps: 0,
        constant_steps: 0,
        looks: 0,
        budget: u64::MAX,
        stretch_budget: u64::MAX,
        stop_after: u64::MAX,
        stretch_start: 0,
        longest_stretch: 0,
        statement: NO_STATEMENT,
        memory: 0,
        active: NONE,
        mode: 0,
        slots: 0,
        threads: 0,
        leader: 0,
        seed: 0,
        seeds_given: 0,
        new_variables: 0,
        reads_all_variables: 0,
        stopped: 0,
    };

    pub fn is_over_budget(&self) -> bool {
        self.stopped != 0 || self.steps > self.stop_after
    }
}

/// What one thread has done. No two share a cache line.
#[repr(C, align(128))]
pub struct Thread {
    pub steps: AtomicU64,
    pub looks: AtomicU64,
    /// The system's number for the thread, which Rust prints with a panic since 1.91.
    pub id: AtomicU64,
    /// The check that has begun and not yet passed.
    pub check: AtomicU32,
}

/// The name of a variable that some cell has asked for. Later cells find it there.
#[repr(C)]
pub struct Variable {
    /// Of the name; 0 while the place is free.
    pub hash: AtomicU64,
    pub name: [AtomicU8; 120],
}

/// After the header come the threads, in the order of their first guards.
pub const THREADS_AT: usize = size_of::<Header>().next_multiple_of(align_of::<Thread>());
pub const VARIABLES_AT: usize = THREADS_AT + MAX_THREADS * size_of::<Thread>();
/// Then comes a byte for each group that has a mark, so that clearing is cheap, and then the marks.
pub const GROUPS_AT: usize = VARIABLES_AT + MAX_VARIABLES * size_of::<Variable>();
pub const MARKS_AT: usize = GROUPS_AT + GROUPS;

/// Last comes a note for each slot.
pub const fn notes_at(slots: usize) -> usize {
    (MARKS_AT + slots).next_multiple_of(align_of::<Note>())
}

pub const fn length(slots: usize) -> usize {
    notes_at(slots) + slots * size_of::<Note>()
}

/// A fault that a proc macro is to try out, if its run with no fault leaves any of these bits in a slot.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Candidate {
    pub active: u32,
    pub slot: u32,
    pub bits: u32,
}

/// The file of orders for a proc macro starts with this. The seccomp filter follows, and then the candidates.
#[repr(C)]
pub struct Orders {
    pub slots: u32,
    /// The fault that is on. There are then no candidates.
    pub active: u32,
    /// In instructions of eight bytes.
    pub filter: u32,
    pub candidates: u32,
}

/// What a candidate does to one compilation. A report has each of the compiler's arguments with a zero
/// after it, and then one of these for each candidate.
pub const UNKNOWN: u8 = b'?';
pub const SAME: u8 = b'=';
pub const CHANGES: u8 = b'c';
pub const PANICS: u8 = b'p';
