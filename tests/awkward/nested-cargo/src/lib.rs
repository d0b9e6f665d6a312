//! Its only test compiles it again, as trybuild and escargot do.

pub fn double(value: u32) -> u32 {
    value * 2
}
