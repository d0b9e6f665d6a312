pub fn tax(net: u32) -> u32 {
    net / 5
}
