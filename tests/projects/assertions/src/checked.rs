//! Code for each kind of check to look at.

pub const PER_BOX: u32 = 6;

pub fn double(count: u32) -> u32 {
    count * 2
}

pub fn half(price: f64) -> f64 {
    price / 2.0
}

pub fn even(count: u32) -> Result<u32, String> {
    if count % 2 == 0 { Ok(count) } else { Err(format!("{count} is odd")) }
}

pub fn withdraw(balance: u32, amount: u32) {
    if amount > balance {
        panic!("overdrawn");
    }
}
