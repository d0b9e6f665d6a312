//! A seeded generator, so that every run of a property test sees the same cases.

/// A linear congruential generator, with Knuth's MMIX constants.
pub struct Random(pub u64);

impl Random {
    /// A number in `0..bound`, taken from the high bits, which are the good ones.
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005);
        self.0 = self.0.wrapping_add(1_442_695_040_888_963_407);
        ((u128::from(self.0) * u128::from(bound)) >> 64) as u64
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize].clone()
    }
}
