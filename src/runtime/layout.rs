// The memory that a cell shares with the lab. Both sides compile this file.

/// Names the board's file, and marks every process of a run.
pub const BOARD_VARIABLE: &str = "TOUCHSTONE_BOARD";
/// Asks a test binary to fork cells. Its value is the variable that picks a test, or empty for the first argument.
pub const SERVE_VARIABLE: &str = "TOUCHSTONE_SERVE";

/// No fault, or no check.
pub const NONE: u32 = u32::MAX;
/// A built-in fault that ends the process at the first guard.
pub const FATAL_CANARY: u32 = u32::MAX - 1;

/// Modes.
pub const OBSERVE: u32 = 1;
pub const MUTE: u32 = 2;
/// libtest runs the test, on a thread of its own.
pub const ON_A_THREAD: u32 = 4;

/// The bits of a slot's mark.
pub const REACHED: u8 = 1;
pub const DIFFERS: u8 = 2;
/// Reached where it cannot be seen whether the value differs.
pub const UNSEEN: u8 = 4;
pub const FAILED: u8 = 8;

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

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Header {
    /// Entries to functions and turns of loops.
    pub steps: u64,
    /// A sum over all that guards observed. It tells runs apart that take as many steps.
    pub looks: u64,
    /// The most steps in all, and from one check to the next.
    pub budget: u64,
    pub stretch_budget: u64,
    /// The steps at which the nearer budget ends.
    pub stop_after: u64,
    /// The steps at the last check.
    pub stretch_start: u64,
    /// Of those stretches that have ended.
    pub longest_stretch: u64,
    /// The limit on the data segment in bytes, or 0.
    pub memory: u64,
    /// The slot of the fault that is on.
    pub active: u32,
    pub mode: u32,
    pub slots: u32,
    /// The check that has begun and not yet passed.
    pub check: u32,
    /// The cell's first process.
    pub leader: u32,
    /// Set when the cell takes a fixed port or writes outside its own folders.
    pub outward: u32,
    /// Set by a process that ends itself over budget. Its parent may go on to the next check.
    pub stopped: u32,
}

impl Header {
    /// No fault and no limit.
    pub const IDLE: Header = Header {
        steps: 0,
        looks: 0,
        budget: u64::MAX,
        stretch_budget: u64::MAX,
        stop_after: u64::MAX,
        stretch_start: 0,
        longest_stretch: 0,
        memory: 0,
        active: NONE,
        mode: 0,
        slots: 0,
        check: NONE,
        leader: 0,
        outward: 0,
        stopped: 0,
    };

    pub fn is_over_budget(&self) -> bool {
        self.stopped != 0 || self.steps > self.stop_after
    }
}

/// After the header comes a byte for each group that has a mark, so that clearing is cheap, and then the marks.
pub const GROUPS_AT: usize = core::mem::size_of::<Header>();
pub const MARKS_AT: usize = GROUPS_AT + GROUPS;
