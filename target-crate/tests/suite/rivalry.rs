//! Tests of the harness itself: it must pass a correct rival, and stop each wrong one at the right step.

use target_crate::{Aggregation, Eager};

use crate::support::harness::{Compared, Divergence, compare, step};
use crate::support::rivals::{Flaw, Rival};
use crate::support::{aggregate, clear, define, hide, key, schema, set};

/// One script for every rival, in which each flaw first matters at a different step.
fn against(flaw: Flaw) -> Result<Compared, Divergence> {
    let steps = [
        step(set("Revenue East Pen", 1.0), &["Revenue"]),
        step(set("Revenue West Pen", 2.0), &[]),
        step(aggregate("Revenue", Aggregation::Min), &[]),
        step(hide("East"), &[]),
        step(define("A = 1"), &["A"]),
        step(define("A = 2"), &[]),
        step(set("Revenue West Pen", -0.0), &[]),
        step(set("Revenue East", 1.0), &[]),
        step(clear("Revenue West Pen"), &[]),
    ];
    compare(Eager::new(schema()), Rival::new(flaw), &steps)
}

/// The harness can pass, and it compares one probe for four steps and two for five.
///
/// covers: K27
#[test]
fn a_correct_rival_passes_with_everything_compared() {
    assert_eq!(
        against(Flaw::None),
        Ok(Compared {
            steps: 9,
            probes: 14
        })
    );
}

/// Occupancy is compared as well as values.
///
/// covers: K28
#[test]
fn a_wrong_occupancy_is_caught_though_every_read_agrees() {
    assert_eq!(
        against(Flaw::CountsACellAtMost),
        Err(Divergence::Occupancy(1, key("Revenue")))
    );
}

/// The step names no probe of its own, so the earlier ones must have been kept.
///
/// covers: K27, K28
#[test]
fn an_ignored_aggregation_is_caught_by_an_earlier_probe() {
    assert_eq!(
        against(Flaw::IgnoresAggregation),
        Err(Divergence::Read(2, key("Revenue")))
    );
}

/// A difference is reported at the step that causes it.
///
/// covers: K28
#[test]
fn a_counted_hidden_item_is_caught_when_it_is_hidden() {
    assert_eq!(
        against(Flaw::CountsHiddenItems),
        Err(Divergence::Read(3, key("Revenue")))
    );
}

/// Every probe is compared, not just the first.
///
/// covers: K27, K28
#[test]
fn a_stale_formula_is_caught_by_the_second_probe() {
    assert_eq!(
        against(Flaw::KeepsReplacedFormulas),
        Err(Divergence::Read(5, key("A")))
    );
}

/// The comparison is stricter than `==` on floats.
///
/// covers: K20, K28
#[test]
fn a_lost_sign_of_zero_is_caught() {
    assert_eq!(
        against(Flaw::LosesTheSignOfZero),
        Err(Divergence::Read(6, key("Revenue")))
    );
}

/// Backends must agree on what they refuse, even where no probe would show it.
///
/// covers: K28
#[test]
fn accepting_a_bad_edit_is_caught() {
    assert_eq!(against(Flaw::AcceptsAnyEdit), Err(Divergence::Outcome(7)));
}

/// The script is followed to its end.
///
/// covers: K27, K28
#[test]
fn a_lost_retraction_is_caught_at_the_last_step() {
    assert_eq!(
        against(Flaw::LosesRetractions),
        Err(Divergence::Read(8, key("Revenue")))
    );
}
