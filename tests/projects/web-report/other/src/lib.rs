pub fn secret() -> u8 {
    7
}
