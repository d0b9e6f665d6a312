pub fn to_tens(value: u32) -> u32 {
    value - value % 10
}
