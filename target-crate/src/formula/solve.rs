//! Working out a formula cell, and every formula cell that it needs.

use std::collections::BTreeMap;

use super::{Formulas, order};
use crate::place::Address;
use crate::{Aggregation, CellError, Schema, Value};

/// How many passes a cycle gets. The last must change nothing.
const MAX_PASSES: usize = 16;

/// Formula cells that have been worked out. `None` is a result too: the cell is absent.
pub(crate) type Values = BTreeMap<Address, Option<Value>>;

/// What solving needs from a backend.
pub(crate) struct Solver<'a> {
    pub schema: &'a Schema,
    pub formulas: &'a Formulas,
    /// Reads a stored measure's cell or total.
    pub stored: &'a dyn Fn(&Address, Aggregation) -> Option<Value>,
}

/// The work that one call of [`Solver::solve`] did.
#[derive(Default)]
pub(crate) struct Solved {
    /// Each formula cell that was worked out, with everything that it reads.
    pub inputs: BTreeMap<Address, Vec<Address>>,
    pub evaluations: usize,
}

impl Solver<'_> {
    /// Adds the formula cell `root` to `values`, with whatever it needs that is not there yet.
    ///
    /// implements: K12
    pub fn solve(&self, root: &Address, values: &mut Values) -> Solved {
        let mut solved = Solved::default();
        let components = order::components(root.clone(), |cell| {
            let mut inputs = self.inputs(cell);
            solved.inputs.insert(cell.clone(), inputs.clone());
            inputs.retain(|input| self.formulas.contains(&input.measure));
            inputs.retain(|input| !values.contains_key(input));
            inputs
        });
        for component in components {
            solved.evaluations += match &component[..] {
                [cell] if !solved.inputs[cell].contains(cell) => {
                    values.insert(cell.clone(), self.evaluate(cell, values));
                    1
                }
                cycle => self.iterate(cycle, values) * cycle.len(),
            };
        }
        solved
    }

    /// Evaluates a cycle until it stands still, and returns the number of passes.
    ///
    /// Every cell starts absent and each pass reads only the pass before, so the result does not
    /// depend on earlier results, or on which cell was asked for.
    ///
    /// implements: K11
    fn iterate(&self, cycle: &[Address], values: &mut Values) -> usize {
        values.extend(cycle.iter().map(|cell| (cell.clone(), None)));
        for pass in 1..=MAX_PASSES {
            let mut moved = Vec::new();
            for cell in cycle {
                let value = self.evaluate(cell, values);
                if value != values[cell] {
                    moved.push((cell.clone(), value));
                }
            }
            if moved.is_empty() {
                return pass;
            }
            values.extend(moved);
        }
        let circular = Some(Value::Error(CellError::Circular));
        values.extend(cycle.iter().map(|cell| (cell.clone(), circular.clone())));
        MAX_PASSES
    }

    fn inputs(&self, cell: &Address) -> Vec<Address> {
        let mut inputs = Vec::new();
        self.formulas.0[&cell.measure].evaluate(&cell.place, self.schema, &mut |input| {
            inputs.push(input);
            None
        });
        inputs
    }

    fn evaluate(&self, cell: &Address, values: &Values) -> Option<Value> {
        let read = &mut |input| self.operand(&input, values);
        self.formulas.0[&cell.measure].evaluate(&cell.place, self.schema, read)
    }

    /// implements: K9
    fn operand(&self, input: &Address, values: &Values) -> Option<Value> {
        if let Some(value) = values.get(input) {
            return value.clone();
        }
        match self.schema.aggregation(&input.measure) {
            Ok(aggregation) => (self.stored)(input, aggregation),
            Err(_) => Some(CellError::Name.into()),
        }
    }
}
