mod stock;

use std::collections::HashMap;

pub use stock::*;

// implements: P1
pub fn total(price: u32, count: u32) -> u32 {
    price * count
}

// implements: P2
pub fn is_bulk(count: u32) -> bool {
    count >= 10
}

pub fn names(prices: &HashMap<&'static str, u32>) -> Vec<&'static str> {
    let mut names: Vec<_> = prices.keys().copied().collect();
    names.sort();
    names
}

#[test]
fn totals() {
    assert_eq!(total(2, 3), 6);
}

#[test]
fn totals_again() {
    assert_eq!(total(3, 4), 12);
}

#[test]
fn bulk() {
    assert!(is_bulk(50));
}

#[test]
fn totals_and_bulk_and_names() {
    assert!(is_bulk(total(5, 6)) && total(2, 3) == 6);
    assert_eq!(names(&[("a", 1), ("b", 2)].into()), ["a", "b"]);
}
