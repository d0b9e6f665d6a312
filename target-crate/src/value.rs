//! What a cell holds, and when two values count as the same.

use std::cmp::Ordering;
use std::fmt;

/// The content of a cell, or the result of a read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Number(Number),
    Text(String),
    Error(CellError),
}

/// An error that is a value: it can be stored, folded and passed through formulas.
///
/// Where a fold meets several, the one declared first wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CellError {
    /// A fold met different texts, or text among numbers.
    Mixed,
    /// A cycle of formulas did not settle.
    Circular,
    /// A formula did arithmetic on text.
    Type,
    /// A formula used a name that is neither a measure nor a formula.
    Name,
}

/// A float that can be a map key and can answer "did it change?".
///
/// Unlike `f64`, there is one NaN, which equals itself, and the two zeros differ.
#[derive(Clone, Copy, Debug)]
pub struct Number(f64);

impl Number {
    /// Wraps a float, forgetting the sign and payload of a NaN.
    ///
    /// implements: K19
    pub fn new(float: f64) -> Self {
        Self(if float.is_nan() { f64::NAN } else { float })
    }

    /// The float inside.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl PartialEq for Number {
    /// implements: K19, K20
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Number {}

impl Ord for Number {
    /// Numeric order, with -0.0 just below +0.0 and NaN above everything.
    ///
    /// implements: K18
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<f64> for Value {
    fn from(float: f64) -> Self {
        Self::Number(Number::new(float))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<CellError> for Value {
    fn from(error: CellError) -> Self {
        Self::Error(error)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.get().fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Error(CellError::Mixed) => f.pad("#mixed"),
            Self::Error(CellError::Circular) => f.pad("#circular"),
            Self::Error(CellError::Type) => f.pad("#type"),
            Self::Error(CellError::Name) => f.pad("#name"),
        }
    }
}
