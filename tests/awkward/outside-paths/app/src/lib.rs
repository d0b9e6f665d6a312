#[path = "../../common/rounding.rs"]
pub mod rounding;

pub const UNIT: &str = include_str!("../../unit.txt");

pub fn grams(kilos: u32) -> u32 {
    kilos * units::KILO
}

pub fn is_heavy(grams: u32) -> bool {
    grams > 9000
}
