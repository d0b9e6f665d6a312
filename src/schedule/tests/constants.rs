//! What a cell that evaluates all late constants says of a fault.

use super::world::{fails, is_stopped, passes};
use crate::model::{Cause, Failure};
use crate::schedule::Observation;
use crate::schedule::constants::Viability::{self, *};

#[test]
fn only_what_rustc_would_surely_reject_is_unviable() {
    let panics = Observation {
        failure: Some(Failure::new(Cause::Panic, Some("too large"))),
        ..fails(Cause::Panic)
    };
    let takes = |steps| Observation { steps, ..passes() };
    let unviable = |why: &str| Unviable(why.into());
    for (seen, is_sure, expected) in [
        (takes(1_000_100), true, Viable),
        (takes(1_500_000), true, InDoubt),
        (
            panics.clone(),
            true,
            unviable("a constant cannot be evaluated: too large"),
        ),
        (panics, false, InDoubt),
        (
            is_stopped(),
            true,
            unviable("a constant takes too long to evaluate"),
        ),
        (is_stopped(), false, InDoubt),
        (fails(Cause::Crash), true, InDoubt),
    ] {
        assert_eq!(
            Viability::of(&seen, 1_000_000, is_sure),
            expected,
            "{seen:?}"
        );
    }
}
