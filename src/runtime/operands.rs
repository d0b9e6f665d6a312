//! The lab's reading of the operands that a cell has noted.

use super::layout;
use crate::model::Operands;

impl Operands {
    pub fn distance(self) -> f64 {
        layout::distance(self.0, self.1, self.2)
    }

    /// As Rust would spell each.
    pub fn texts(self) -> [String; 2] {
        [self.1, self.2].map(|bits| match self.0 {
            layout::SIGNED => (bits as i64).to_string(),
            layout::DOUBLE => format!("{:?}", f64::from_bits(bits)),
            layout::SINGLE => format!("{:?}", f64::from_bits(bits) as f32),
            layout::BOOLEAN => (bits != 0).to_string(),
            layout::CHARACTER => format!("{:?}", char::from_u32(bits as u32).unwrap_or_default()),
            _ => bits.to_string(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operands_are_spelled_by_their_kind() {
        let tenth = f64::from(0.1f32).to_bits();
        for (operands, texts, distance) in [
            (Operands(layout::SIGNED, -2i64 as u64, 3), ["-2", "3"], 5.0),
            (Operands(layout::UNSIGNED, 7, 3), ["7", "3"], 4.0),
            (Operands(layout::SINGLE, tenth, tenth), ["0.1", "0.1"], 0.0),
            (Operands(layout::BOOLEAN, 0, 1), ["false", "true"], 1.0),
            (Operands(layout::CHARACTER, 10, 97), ["'\\n'", "'a'"], 87.0),
        ] {
            assert_eq!(operands.texts(), texts);
            assert_eq!(operands.distance(), distance);
        }
    }
}
