pub fn last(value: u32) -> u32 {
    value - 1
}
