//! An ordered bag, so that the next extreme is at hand when the present one is retracted.

use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub(super) struct Multiset<T>(BTreeMap<T, i64>);

impl<T> Default for Multiset<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Clone + Ord> Multiset<T> {
    /// implements: K23
    pub fn add(&mut self, element: &T, weight: i8) {
        let copies = self.0.entry(element.clone()).or_default();
        *copies += i64::from(weight);
        if *copies == 0 {
            self.0.remove(element);
        }
    }

    /// Adds the lowest and the highest of `other`, which is all that a fold looks at.
    pub fn add_ends(&mut self, other: &Self) {
        for end in other.lowest().into_iter().chain(other.highest()) {
            self.add(end, 1);
        }
    }

    pub fn lowest(&self) -> Option<&T> {
        self.0.keys().next()
    }

    pub fn highest(&self) -> Option<&T> {
        self.0.keys().next_back()
    }
}
