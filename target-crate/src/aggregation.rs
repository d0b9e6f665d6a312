//! Folding a list of values in one go: the plain statement of what a total is.

use crate::{CellError, ExactSum, Number, Value};

/// How the cells under a partial key become one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregation {
    Sum,
    Avg,
    Min,
    Max,
    /// The number of cells, whatever they hold.
    Count,
}

impl Aggregation {
    /// implements: K2, K3
    pub(crate) fn fold(self, values: &[Value]) -> Option<Value> {
        let (mut numbers, mut texts, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        for value in values {
            match value {
                Value::Number(number) => numbers.push(*number),
                Value::Text(_) => texts.push(value),
                Value::Error(error) => errors.push(*error),
            }
        }
        let error = errors.into_iter().min();
        match (self, error, texts.first()) {
            (Self::Count, _, _) => Some((values.len() as f64).into()),
            (_, Some(error), _) => Some(error.into()),
            (_, _, Some(&text)) if values.iter().all(|value| value == text) => Some(text.clone()),
            (_, _, Some(_)) => Some(CellError::Mixed.into()),
            (Self::Sum, _, _) => Some(exact_sum(&numbers).total().into()),
            (Self::Avg, _, _) => exact_sum(&numbers).mean().map(Value::from),
            (Self::Min, _, _) => extreme(&numbers, Ord::min),
            (Self::Max, _, _) => extreme(&numbers, Ord::max),
        }
    }
}

fn exact_sum(numbers: &[Number]) -> ExactSum {
    let mut sum = ExactSum::default();
    for number in numbers {
        sum.add(number.get(), 1);
    }
    sum
}

/// The number that `pick` prefers. NaN is chosen only when there is nothing else.
///
/// implements: K18
fn extreme(numbers: &[Number], pick: fn(Number, Number) -> Number) -> Option<Value> {
    let ordered = numbers.iter().filter(|number| !number.get().is_nan());
    let best = ordered.copied().reduce(pick);
    best.or(numbers.last().copied()).map(Value::Number)
}
