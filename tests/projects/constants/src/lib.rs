use std::ptr::NonNull;

const TWO: usize = 2;
const ONE: usize = 1;

/// With `*` it is the same, and with `-` it is not.
pub const SIDE: usize = TWO + TWO;

/// With `/` there is no value.
pub const NOTHING: usize = TWO * 0;

/// With `+` it is 3, and with `/` it is the same.
pub static PAIR: usize = TWO * ONE;

/// With `==` and with `>` it is false.
pub const IS_LESS: bool = ONE < TWO;

/// With `*` it is the same in the unit tests, and in no other build.
pub const BY_BUILD: usize = TWO + BUILD;
#[cfg(test)]
const BUILD: usize = 2;
#[cfg(not(test))]
const BUILD: usize = 3;

/// With `+` the value compares as equal, and has other bits.
pub const ZERO: f64 = NEGATIVE_ZERO - 0.0;
const NEGATIVE_ZERO: f64 = f64::from_bits(0x8000_0000_0000_0000);

pub struct Spare;

impl Spare {
    /// Nothing evaluates it, so it may overflow.
    pub const UNUSED: usize = ONE + TWO;
}

pub const fn tripled(number: u8) -> u8 {
    number * 3
}

/// ```
/// assert_eq!(constants::nine!(), 9);
/// ```
#[macro_export]
macro_rules! nine {
    () => {
        $crate::in_a_constant!($crate::tripled(3))
    };
}

#[macro_export]
macro_rules! in_a_constant {
    ($value:expr) => {
        const { $value }
    };
}

pub fn address<T>(number: &T) -> (NonNull<T>, bool) {
    (NonNull::from(number), true)
}

/// Bodies name it in a pattern, a format and a length.
const LIMIT: usize = 2 + 1;

pub fn is_limit(number: usize) -> bool {
    matches!(number, LIMIT)
}

pub fn shown() -> String {
    format!("{LIMIT}")
}

pub fn room() -> usize {
    [0_u8; LIMIT].len()
}

/// A type names it too.
const WIDTH: usize = 4 + 1;

pub type Row = [u8; WIDTH];

pub fn is_wide() -> bool {
    WIDTH > 1
}

const DEPTH: usize = 4 + 1;

pub fn depth() -> usize {
    self::DEPTH
}

pub struct Shelf;

impl Shelf {
    pub const fn len() -> usize {
        5 + 1
    }
}

/// Its constant calls another `len`.
///
/// ```
/// assert_eq!(constants::count!((), ()), 2);
/// ```
#[macro_export]
macro_rules! count {
    ($($unit:expr),*) => {
        const { <[()]>::len(&[$($unit),*]) }
    };
}

/// A format names it with no space before it.
const DIGITS: usize = 3 + 1;

pub fn fits(text: &str) -> bool {
    text.len() <= DIGITS
}

pub fn padded(number: u32) -> String {
    format!("{number:0DIGITS$}")
}

pub mod checks;

/// ```compile_fail
/// constants::non_zero!(0);
/// ```
#[macro_export]
macro_rules! non_zero {
    ($number:expr) => {
        const _: () = $crate::checks::refuse_zero($number);
    };
}
