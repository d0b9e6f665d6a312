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

/// The bits of a slot's mark.
pub const REACHED: u8 = 1;
pub const DIFFERS: u8 = 2;
/// Reached where it cannot be seen whether the value differs.
pub const UNSEEN: u8 = 4;
pub const FAILED: u8 = 8;

pub const SLOTS_PER_GROUP: usize = 256;
pub const GROUPS: usize = 1 << 15;

/// An operator's code is its index here.
pub const OPERATORS: [&str; 16] = [
    "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">=",
];

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Header {
    pub steps: u64,
    pub budget: u64,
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
}

/// After the header comes a byte for each group that has a mark, so that clearing is cheap, and then the marks.
pub const GROUPS_AT: usize = core::mem::size_of::<Header>();
pub const MARKS_AT: usize = GROUPS_AT + GROUPS;
