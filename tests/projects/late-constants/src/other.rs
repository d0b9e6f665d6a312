const MAX: u8 = 9 + 3;

pub fn most() -> u8 {
    MAX
}
