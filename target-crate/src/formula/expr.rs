//! A formula's expression, and its value at one place.

use crate::place::{Address, Place, Slot};
use crate::{Aggregation, CellError, Schema, Value};

#[derive(Clone, Debug)]
pub(super) enum Expr {
    Number(f64),
    /// A measure or another formula, read at the same place.
    Name(String),
    Negate(Box<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
    /// `SUM(term WHERE ...)`, with the place that its clause selects.
    Sum(Box<Expr>, Place),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

impl Expr {
    /// The value at `place`, given a way to `read` operands.
    ///
    /// Which operands are read never depends on their values, so a dry run finds them all.
    ///
    /// implements: K9, K10
    pub fn evaluate(
        &self,
        place: &Place,
        schema: &Schema,
        read: &mut dyn FnMut(Address) -> Option<Value>,
    ) -> Option<Value> {
        match self {
            Self::Number(number) => Some((*number).into()),
            Self::Name(name) => read(Address {
                measure: name.clone(),
                place: place.clone(),
            }),
            Self::Negate(operand) => {
                let operand = operand.evaluate(place, schema, read)?;
                Some(number(Some(operand)).map_or_else(Value::from, |float| (-float).into()))
            }
            Self::Binary(left, operator, right) => {
                let left = left.evaluate(place, schema, read);
                let right = right.evaluate(place, schema, read);
                if left.is_none() && right.is_none() {
                    return None;
                }
                let result = operator.apply(left, right);
                Some(result.map_or_else(Value::from, Value::from))
            }
            Self::Sum(term, clause) => {
                let mut terms = Vec::new();
                for leaf in schema.leaves(&moved(place, clause)) {
                    terms.extend(term.evaluate(&leaf, schema, read));
                }
                Aggregation::Sum.fold(&terms)
            }
        }
    }
}

impl Operator {
    fn apply(self, left: Option<Value>, right: Option<Value>) -> Result<f64, CellError> {
        let (left, right) = (number(left)?, number(right)?);
        Ok(match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Power => left.powf(right),
        })
    }
}

/// An operand as arithmetic sees it.
///
/// implements: K9
fn number(operand: Option<Value>) -> Result<f64, CellError> {
    match operand {
        None => Ok(0.0),
        Some(Value::Number(number)) => Ok(number.get()),
        Some(Value::Text(_)) => Err(CellError::Type),
        Some(Value::Error(error)) => Err(error),
    }
}

/// `place`, moved to whatever a `WHERE` clause names.
fn moved(place: &Place, clause: &Place) -> Place {
    let slots = place.0.iter().zip(&clause.0);
    let slots = slots.map(|(&own, &named)| if named == Slot::All { own } else { named });
    Place(slots.collect())
}
