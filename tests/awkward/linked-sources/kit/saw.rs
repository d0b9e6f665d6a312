pub fn cut(length: u32) -> u32 {
    length / 3
}
