//! A target with `harness = false`. It may speak libtest's language, as libtest-mimic does.

use super::protocol::{Harness, Invocation, NO_TEST, Names, Picker};
use crate::exec::test_arguments::TestArguments;
use crate::schedule::{CellRequest, Selector};
use anyhow::Result;

pub struct Custom;

impl Harness for Custom {
    /// Its list is of use only if it also heeds a filter.
    fn can_list(&self, list: &mut dyn FnMut(&[&str]) -> Result<Names>) -> Result<bool> {
        Ok(
            list(&["--exact", NO_TEST])?.is_ok_and(|names| names.is_empty())
                && list(&[])?.is_ok_and(|names| !names.is_empty()),
        )
    }

    fn invocation(&self, cell: &CellRequest, user: &TestArguments) -> Invocation {
        let mut invocation = Invocation::default();
        if let Selector::Name(_) = cell.start.selector {
            invocation.picker = Some(Picker::by_name(cell));
            invocation.arguments = vec!["--exact".into(), "--nocapture".into()];
            invocation
                .arguments
                .extend(user.threads().into_iter().chain(user.others.clone()));
        } else {
            invocation.arguments = user.all.clone();
        }
        invocation
    }

    fn reports_a_failure(&self, _: &str) -> bool {
        true
    }
}
