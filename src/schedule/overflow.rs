//! Guards make frames larger, so a switched fault may overflow a stack that its patch would not.

use super::cell::{STACK_OVERFLOW, Setup};
use super::limits::{Limits, Patience};
use super::runner::Runner;
use super::suite_test::SuiteTest;
use crate::model::{Cause, Cell};
use crate::runtime::layout::DEEP_STACKS;
use anyhow::Result;

/// Filling a deep stack takes as long as a hundred cells.
const MAX_TRIES: usize = 3;

/// Whether one of the overflows goes away on far larger stacks. Only a rebuild can then tell.
pub async fn is_in_doubt(
    on: &Runner<'_>,
    tests: &[SuiteTest],
    active: u32,
    cells: &[Cell],
) -> Result<bool> {
    let overflows = |cell: &&Cell| {
        (cell.failure.as_ref()).is_some_and(|it| it.message.as_deref() == Some(STACK_OVERFLOW))
    };
    let mut tests = Vec::from_iter(
        cells
            .iter()
            .filter(overflows)
            .map(|it| &tests[it.test as usize]),
    );
    // The longest tests are the likeliest to go deep with no fault.
    tests.sort_by_key(|test| (std::cmp::Reverse(test.baseline.usual.steps), test.id));
    for test in tests.into_iter().take(MAX_TRIES) {
        let limits = Limits::of_cell(Patience::Long, test.settled().usual, on.options.timeout);
        let setup = Setup {
            mode: DEEP_STACKS,
            ..Setup::new(active, limits)
        };
        let failure = on.run(test, setup).await?.failure;
        if !failure.is_some_and(|it| matches!(it.cause, Cause::Crash | Cause::Memory)) {
            return Ok(true);
        }
    }
    Ok(false)
}
