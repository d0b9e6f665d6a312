//! Code in which a careless run-time switch gives another answer than the plain patch.

/// Without the push, nothing gives the vector its type.
pub fn inferred_from_a_dropped_call(extra: u8) -> usize {
    let mut items = Vec::new();
    items.push(extra);
    items.len()
}

/// Without the assignment, the number falls back to `i32`.
pub fn width_after_fallback(small: u8) -> usize {
    let mut number = Default::default();
    let _ = [number, 1];
    number = small;
    std::mem::size_of_val(&number)
}

/// Without the call, the closure no longer takes the guard with it.
pub fn holders_after_a_closure(shared: std::rc::Rc<u8>) -> usize {
    let second = shared.clone();
    let task = move || {
        second.count_ones();
    };
    drop(task);
    std::rc::Rc::strong_count(&shared)
}

/// The real body would give `None` a type.
pub fn hidden_type(seed: u8) -> Option<impl std::fmt::Display> {
    Some(seed)
}

pub fn evens(limit: u8) -> impl Iterator<Item = u8> {
    (0..limit).filter(|number| number % 2 == 0)
}

/// The cast gives the literal its type.
pub fn wide_literal() -> u64 {
    0xFFFF_FFFF_FF as u64
}

pub fn least() -> i8 {
    -128
}

/// The array must stay a constant, or the pointer dangles.
pub fn promoted() -> &'static [u8] {
    &[3]
}

pub const fn doubled(number: u8) -> u8 {
    number * 2
}

pub const fn halved(number: u8) -> u8 {
    number / 2
}

/// ```
/// const THIRD: u8 = lies::third(9);
/// assert_eq!(THIRD, 3);
/// ```
pub const fn third(number: u8) -> u8 {
    number / 3
}

pub const SIX: u8 = doubled(3);

/// Adding and subtracting zero differ only in the sign of a zero.
pub fn shifted(value: f64, by: f64) -> f64 {
    value + by
}

/// A product equals the sum in its low bits, and overflows.
pub fn sum(left: u8, right: u8) -> u8 {
    left + right
}

pub fn spin(mut turns: u64) -> u64 {
    let mut done = 0_u64;
    while turns != 0 {
        turns = turns.saturating_sub(1);
        done = done.wrapping_add(1);
    }
    done
}

pub fn fibonacci(number: u64, known: &mut std::collections::BTreeMap<u64, u64>) -> u64 {
    if let Some(&value) = known.get(&number) {
        return value;
    }
    let value = if number < 2 { number } else { fibonacci(number - 1, known) + fibonacci(number - 2, known) };
    known.insert(number, value);
    value
}

/// With `*=`, the compiler would never finish this constant.
pub fn table_entry() -> u8 {
    const LAST: u8 = {
        let mut index = 0;
        while index < 3 {
            index += 1;
        }
        index
    };
    LAST
}

pub const fn checked<const N: usize>() -> usize {
    const { assert!(N > 0) };
    N
}

/// With 0 the error lies in `checked`, and only a note points here.
pub fn instance() -> usize {
    const SIZE: usize = 1;
    checked::<SIZE>()
}

/// Only the push gives `value` its type.
pub fn read_into(source: Option<u8>, items: &mut Vec<u64>) {
    let value = source.map_or_else(Default::default, From::from);
    items.push(value);
}

/// Without the drop the future is not `Send`, which rustc reports in the next function.
pub async fn holds_no_counter(counter: fn() -> std::rc::Rc<u8>) {
    let held = counter();
    drop(held);
    async {}.await;
}

pub fn spawns(base: u8) -> u8 {
    let _: &dyn Send = &holds_no_counter(Default::default);
    const STEP: u8 = 2;
    base + STEP
}

#[cfg(set_by_no_build_script)]
pub const UNUSED: u8 = 1 << 4;
