//! An executable that rustdoc has compiled, of one doctest or of many.

use super::protocol::{Harness, Invocation, Picker};
use crate::exec::shim::DOCTEST_NUMBER;
use crate::exec::test_arguments::TestArguments;
use crate::schedule::{CellRequest, Selector};

pub struct Doctest;

impl Harness for Doctest {
    fn invocation(&self, cell: &CellRequest, _: &TestArguments) -> Invocation {
        let mut invocation = Invocation::default();
        if let Selector::Number(number) = &cell.start.selector {
            invocation.picker = Some(Picker {
                variable: Some(DOCTEST_NUMBER),
                word: number.clone(),
                placeholder: "4294967295",
            });
        }
        invocation
    }

    fn reports_a_failure(&self, output: &str) -> bool {
        output.lines().any(|line| line.starts_with("Error: "))
    }
}
