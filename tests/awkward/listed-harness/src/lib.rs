pub fn half(value: i32) -> i32 {
    value / 2
}

pub fn sign(value: i32) -> bool {
    value < 0
}
