//! What the executor asks of a harness.

use crate::exec::test_arguments::TestArguments;
use crate::schedule::CellRequest;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};

/// A name that selects no test.
pub const NO_TEST: &str = "touchstone-no-test";

/// The names that a program printed, or all of its output if it failed.
pub type Names = Result<BTreeSet<String>, String>;

pub trait Harness {
    /// If not, the whole program is one test. `list` asks it for a list, with more arguments.
    fn can_list(&self, _list: &mut dyn FnMut(&[&str]) -> Result<Names>) -> Result<bool> {
        Ok(false)
    }

    fn invocation(&self, cell: &CellRequest, arguments: &TestArguments) -> Invocation;

    /// Whether the cell's test passed, and the part of the output that is its own.
    fn result<'a>(&self, cell: &CellRequest, success: bool, output: &'a str) -> (bool, &'a str) {
        (success != cell.start.must_fail, output)
    }

    /// Whether a program that failed with no panic did so because its test had looked at something.
    fn reports_a_failure(&self, output: &str) -> bool;
}

/// What a program is started with.
#[derive(Default)]
pub struct Invocation {
    /// Present if this one word is all that differs between the program's tests, so that it can be forked.
    pub picker: Option<Picker>,
    pub arguments: Vec<String>,
    /// A variable that the program must not inherit.
    pub unset: Option<&'static str>,
    /// Those that this test alone gets. It cannot be forked from a server that lacks them.
    pub variables: BTreeMap<String, String>,
}

pub struct Picker {
    /// The variable that holds the word. With none it is the first argument.
    pub variable: Option<&'static str>,
    pub word: String,
    /// A word that selects no test, for a fork server that turns out not to serve.
    pub placeholder: &'static str,
}

impl Picker {
    pub fn by_name(cell: &CellRequest) -> Picker {
        Picker {
            variable: None,
            word: cell.test.name.clone(),
            placeholder: NO_TEST,
        }
    }
}
