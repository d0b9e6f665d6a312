//! Code that both the compiler and the tests run.

pub fn doubled(number: u32) -> u32 {
    if number > 100 {
        return 200;
    }
    number * 2
}
