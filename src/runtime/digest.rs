//! A hash of what a proc macro gives. It needs no memory, and is the same in every process.

use core::fmt::{self, Debug, Write};

pub struct Digest(pub u64);

impl Digest {
    pub const EMPTY: Digest = Digest(1);

    pub fn add(&mut self, part: &dyn Debug) {
        let _ = write!(self, "{part:?};");
    }

    pub fn add_bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let mixed = (self.0 ^ u64::from(byte)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            self.0 = mixed ^ mixed >> 32;
        }
    }
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.add_bytes(text.as_bytes());
        Ok(())
    }
}
