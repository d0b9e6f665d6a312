//! Code that fails without any test looking.

pub fn refund(paid: u32, fee: u32) -> u32 {
    paid - fee
}

pub fn stock() -> u32 {
    let count = 3;
    assert!(count > 0, "the stock is empty");
    count
}

#[track_caller]
pub fn shelf(index: usize) {
    assert!(index < 4, "no such shelf");
}

pub fn countdown(mut left: u32) {
    while left != 0 {
        left -= 1;
    }
}

pub fn buffer(size: usize) -> Vec<u8> {
    vec![1; size]
}

pub fn change(given: u32, price: u32) -> u32 {
    given - price
}
