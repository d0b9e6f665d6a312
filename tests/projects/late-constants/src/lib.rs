use std::sync::LazyLock;
use std::sync::atomic::{AtomicU8, Ordering};

pub mod other;

pub const BASE: u8 = 6 + 2;
/// It fails if `BASE` is small, though no test uses it.
pub const UNUSED: u8 = BASE - 5;

pub const SIZE: usize = 2 + 1;
const _: () = assert!(SIZE != 2);

const fn squares<const N: usize>() -> [usize; N] {
    let (mut all, mut at) = ([0; N], 0);
    while at < N {
        all[at] = at * at;
        at += 1;
    }
    all
}

const SQUARES: [usize; 4] = squares();

pub fn square(of: usize) -> &'static usize {
    &SQUARES[of]
}

const fn pair(first: u8) -> [u8; 2] {
    [first, first ^ 1]
}

pub const BORROWED: &[u8] = &pair(5);

static NEXT: AtomicU8 = AtomicU8::new(4 - 1);

pub fn next() -> u8 {
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub static LAZY: LazyLock<String> = LazyLock::new(|| "ab".repeat(1 + 2));

pub struct Letter;

impl Letter {
    const GRAMS: u8 = 3 + 2;
    /// Nothing evaluates it, so it may overflow.
    pub const SPARE: u8 = 1 + 2;

    pub fn shown() -> String {
        format!("{} {MAX}", Self::GRAMS)
    }
}

const MAX: u8 = 7 + 2;

pub fn is_small(number: u8) -> bool {
    number < u8::MAX / MAX
}

const KEPT: u8 = 7 + 3;

pub fn kept() -> *const u8 {
    &self::KEPT
}

/// It cannot be moved out of its place.
const OWNED: Owned = Owned(7 + 1);

struct Owned(u8);

impl Owned {
    fn take(self) -> u8 {
        self.0
    }
}

pub fn owned() -> u8 {
    OWNED.take()
}

/// A macro puts it in a pattern.
const MARK: u8 = 7 + 4;

macro_rules! is {
    ($value:expr, $pattern:pat) => {
        matches!($value, $pattern)
    };
}

pub fn is_mark(number: u8) -> bool {
    is!(number, MARK)
}
