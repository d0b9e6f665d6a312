pub const NAME: &str = include_str!("../name.txt");

pub fn area(width: u32, height: u32) -> u32 {
    width * height
}
