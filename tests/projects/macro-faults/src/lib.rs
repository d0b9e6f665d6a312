//! Faults in the input and in the rules of macros, and on each way out.

pub mod exits;

macro_rules! meter {
    ($($vis:vis $name:ident: $int:ty),*) => {$(
        $vis struct $name(pub $int);

        impl $name {
            pub fn scaled(&self, by: $int) -> $int {
                self.0 * by
            }
        }
    )*};
}

meter!(pub Small: u16, pub Large: u64);

/// Only this example expands it.
///
/// ```
/// assert_eq!(meters::least!(3, 4), 3);
/// ```
#[macro_export]
macro_rules! least {
    ($a:expr, $b:expr) => {
        $a.min($b)
    };
}

#[macro_export]
macro_rules! never_called {
    ($a:expr) => {
        !$a
    };
}

#[allow(unused_macros)]
macro_rules! for_another_platform {
    ($a:expr) => {
        -$a
    };
}

macro_rules! only_for_tests {
    ($a:expr) => {
        $a + 1
    };
}

macro_rules! each {
    ($($name:ident in $all:expr => $body:block)*) => {$(
        for $name in $all $body
    )*};
}

pub fn count_set(flags: &[bool]) -> usize {
    let mut set = Vec::new();
    each! {
        flag in flags => {
            if *flag {
                set.push(());
            }
        }
    }
    set.len()
}

macro_rules! shown {
    ($code:expr) => {
        ($code, stringify!($code))
    };
}

/// The text is all that its test looks at.
pub fn formula(a: u8, b: u8) -> (bool, &'static str) {
    shown!(a < b)
}

macro_rules! describe {
    (0) => {
        "none"
    };
    ($other:expr) => {
        "some"
    };
}

pub fn described() -> &'static str {
    describe!(1)
}

thread_local! {
    static LIMIT: bool = !cfg!(target_os = "none");
}

pub fn has_limit() -> bool {
    LIMIT.with(|it| *it)
}

#[test]
fn meters_scale() {
    assert_eq!(Small(6).scaled(3), only_for_tests!(17));
}

#[test]
fn large_meters_are_only_run() {
    Large(10).scaled(5);
}

#[test]
fn flags_are_counted() {
    assert_eq!(count_set(&[true, true, false]), 2);
}

#[test]
fn the_formula_has_no_equals_sign() {
    assert!(!formula(1, 2).1.contains("a =="));
}

#[test]
fn one_is_some() {
    assert_eq!(described(), "some");
}

#[test]
fn there_is_a_limit() {
    assert!(has_limit());
}
