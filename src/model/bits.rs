//! A set of small numbers, at a bit for each.

use serde::{Deserialize, Serialize};

const WORD: usize = u64::BITS as usize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bits(Box<[u64]>);

impl Bits {
    pub fn contains(&self, number: usize) -> bool {
        let word = self.0.get(number / WORD);
        word.is_some_and(|word| word >> (number % WORD) & 1 == 1)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }
}

impl FromIterator<usize> for Bits {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Bits {
        let mut words = Vec::new();
        for number in numbers {
            words.resize(words.len().max(number / WORD + 1), 0);
            words[number / WORD] |= 1 << (number % WORD);
        }
        Bits(words.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_was_put_in() {
        let bits = Bits::from_iter([130, 0, 63, 64]);
        assert!(
            (0..999)
                .filter(|&it| bits.contains(it))
                .eq([0, 63, 64, 130])
        );
        assert!(!bits.is_empty() && Bits::default().is_empty());
    }
}
