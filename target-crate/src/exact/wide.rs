//! A fixed-width integer with just the operations that an exact sum needs.

/// The largest float takes 2,099 bits. Adding 2^63 of them, and a sign, still fits in 34 limbs.
const LIMBS: usize = 34;

/// A two's complement integer, least significant limb first.
#[derive(Clone, Debug)]
pub(super) struct Wide([u64; LIMBS]);

impl Default for Wide {
    fn default() -> Self {
        Self([0; LIMBS])
    }
}

impl Wide {
    /// Adds `term << shift`.
    pub fn add_shifted(&mut self, term: i64, shift: usize) {
        let mut carry = i128::from(term) << (shift % 64);
        for limb in &mut self.0[shift / 64..] {
            carry += i128::from(*limb);
            *limb = carry as u64;
            carry >>= 64;
        }
    }

    pub fn add(&mut self, other: &Self) {
        let mut carry = false;
        for (limb, &term) in self.0.iter_mut().zip(&other.0) {
            (*limb, carry) = limb.carrying_add(term, carry);
        }
    }

    pub fn is_negative(&self) -> bool {
        self.0[LIMBS - 1].cast_signed().is_negative()
    }

    pub fn negated(&self) -> Self {
        let mut negated = Self(self.0.map(|limb| !limb));
        negated.add_shifted(1, 0);
        negated
    }
}

/// These take the integer to be zero or more.
impl Wide {
    /// Divides in place and returns the remainder.
    pub fn divide(&mut self, divisor: u64) -> u128 {
        let divisor = u128::from(divisor);
        let mut remainder = 0;
        for limb in self.0.iter_mut().rev() {
            let dividend = (remainder << 64) + u128::from(*limb);
            *limb = (dividend / divisor) as u64;
            remainder = dividend % divisor;
        }
        remainder
    }

    /// How many bits there are, up to the highest that is set.
    pub fn bit_length(&self) -> usize {
        let top = self.0.iter().rposition(|&limb| limb != 0);
        top.map_or(0, |top| top * 64 + self.0[top].ilog2() as usize + 1)
    }

    /// The 64 bits from `position` upwards.
    pub fn bits_from(&self, position: usize) -> u64 {
        let limb = position / 64;
        let pair = (u128::from(self.0[limb + 1]) << 64) + u128::from(self.0[limb]);
        (pair >> (position % 64)) as u64
    }

    pub fn any_bit_below(&self, position: usize) -> bool {
        let lowest = self.0.iter().position(|&limb| limb != 0);
        lowest.is_some_and(|at| at * 64 + (self.0[at].trailing_zeros() as usize) < position)
    }
}
