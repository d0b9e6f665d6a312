pub fn next(value: u32) -> u32 {
    value + 1
}
