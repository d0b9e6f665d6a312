//! Rust's own harness.

use super::protocol::{Harness, Invocation, Names, Picker};
use crate::exec::test_arguments::TestArguments;
use crate::schedule::{CellRequest, Selector};
use anyhow::Result;

/// With one test to run, libtest need not count the processors.
const ONE_THREAD: &str = "--test-threads=1";

pub struct Libtest;

impl Harness for Libtest {
    fn can_list(&self, _: &mut dyn FnMut(&[&str]) -> Result<Names>) -> Result<bool> {
        Ok(true)
    }

    fn invocation(&self, cell: &CellRequest, user: &TestArguments) -> Invocation {
        let (mut invocation, mut threads) = (Invocation::default(), user.threads());
        match &cell.start.selector {
            Selector::Name(tests) if cell.needs.shares_a_process => {
                // A later test cannot help this one, but could hang.
                let earlier = tests.iter().take_while(|it| **it != cell.test.name);
                invocation
                    .arguments
                    .extend(earlier.chain([&cell.test.name]).cloned());
                (invocation.unset, threads) = (Some("RUST_TEST_NOCAPTURE"), None);
            }
            _ => invocation.picker = Some(Picker::by_name(cell)),
        }
        let flags = ["--exact".into(), threads.unwrap_or(ONE_THREAD.into())];
        invocation
            .arguments
            .extend(flags.into_iter().chain(user.others.clone()));
        invocation
    }

    fn result<'a>(&self, cell: &CellRequest, success: bool, output: &'a str) -> (bool, &'a str) {
        if !cell.needs.shares_a_process {
            return (success, output);
        }
        let name = &cell.test.name;
        let ends = [" ... ok", " - should panic ... ok"];
        let has_passed = ends
            .iter()
            .any(|end| output.contains(&format!("test {name}{end}")));
        let own = output.split_once(&format!("---- {name} stdout ----"));
        let own = own.and_then(|(_, rest)| rest.split("\n---- ").next());
        (success || has_passed, own.unwrap_or(output))
    }

    fn reports_a_failure(&self, output: &str) -> bool {
        output.contains("test result: FAILED")
    }
}
