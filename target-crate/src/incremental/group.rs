//! The running state of one total.

use super::delta::Delta;
use super::multiset::Multiset;
use crate::{Aggregation, CellError, ExactSum, Number, Value};

/// The cells that count towards one total, kept so that any aggregation can be read off at once.
#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    count: i64,
    sum: ExactSum,
    /// Every number but NaN, which Min and Max skip.
    ordered: Multiset<Number>,
    texts: Multiset<String>,
    errors: Multiset<CellError>,
}

impl Group {
    /// implements: K23
    pub fn apply(&mut self, Delta { value, weight }: Delta) {
        self.count += i64::from(weight);
        match value {
            Value::Number(number) => {
                self.sum.add(number.get(), weight);
                if !number.get().is_nan() {
                    self.ordered.add(number, weight);
                }
            }
            Value::Text(text) => self.texts.add(text, weight),
            Value::Error(error) => self.errors.add(error, weight),
        }
    }

    /// Takes in enough of `other` to fold both together, at a cost that does not grow with it.
    /// The result is for reading only: it cannot take retractions.
    pub fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        self.sum.merge(&other.sum);
        self.ordered.add_ends(&other.ordered);
        self.texts.add_ends(&other.texts);
        self.errors.add_ends(&other.errors);
    }

    /// implements: K6
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// implements: K2, K3
    pub fn fold(&self, aggregation: Aggregation) -> Option<Value> {
        match (aggregation, self.errors.lowest(), self.texts.lowest()) {
            (Aggregation::Count, _, _) => Some((self.count as f64).into()),
            (_, Some(&error), _) => Some(error.into()),
            (_, _, Some(text)) if self.holds_only(text) => Some(text.as_str().into()),
            (_, _, Some(_)) => Some(CellError::Mixed.into()),
            (Aggregation::Sum, _, _) => Some(self.sum.total().into()),
            (Aggregation::Avg, _, _) => self.sum.mean().map(Value::from),
            (Aggregation::Min, _, _) => self.extreme(self.ordered.lowest()),
            (Aggregation::Max, _, _) => self.extreme(self.ordered.highest()),
        }
    }

    fn holds_only(&self, lowest_text: &String) -> bool {
        self.sum.is_empty() && self.texts.highest() == Some(lowest_text)
    }

    /// implements: K18
    fn extreme(&self, end: Option<&Number>) -> Option<Value> {
        match end {
            Some(&number) => Some(Value::Number(number)),
            None if self.sum.is_empty() => None,
            None => Some(f64::NAN.into()),
        }
    }
}
