//! The incremental backend against the oracle, over seeded random edits.

use target_crate::{CellError, Eager, Edit, Incremental, Value};

use crate::support::harness::{Compared, Divergence, compare, step};
use crate::support::random::Random;
use crate::support::{
    AGGREGATIONS, aggregate, clear, define, hide, odd_nan, schema, set, show, undefine,
};

/// Makes 30 edits, and starts to watch one more of `probes` with each of the first.
fn run(
    seed: u64,
    probes: &[&str],
    mut edit: impl FnMut(&mut Random) -> Edit,
) -> Result<Compared, Divergence> {
    let mut random = Random(seed);
    let steps: Vec<_> = (0..30)
        .map(|n| step(edit(&mut random), probes.get(n..=n).unwrap_or_default()))
        .collect();
    compare(Eager::new(schema()), Incremental::new(schema()), &steps)
}

/// An edit to Revenue, on so few cells that overwrites and clears usually hit one.
fn table_edit(random: &mut Random, pool: &[Value]) -> Edit {
    let cell = random.pick(&[
        "Revenue East Pen",
        "Revenue East Ink",
        "Revenue West Pen",
        "Revenue North Pen",
    ]);
    match random.below(10) {
        0 => hide(random.pick(&["West", "Ink"])),
        1 => show(random.pick(&["West", "Ink"])),
        2 | 3 => aggregate("Revenue", random.pick(&AGGREGATIONS)),
        4 => clear(cell),
        _ => set(cell, random.pick(pool)),
    }
}

const TOTALS: [&str; 2] = ["Revenue", "Revenue Coast"];

/// Large terms come and go, and must take no small ones with them.
///
/// covers: K15, K22, K23
#[test]
fn totals_agree_over_numbers_of_every_size() {
    let pool = [1e16, -1e16, 1.0, 0.1, -3.0, f64::MAX, 5e-324].map(Value::from);
    let compared = run(1, &TOTALS, |random| table_edit(random, &pool));
    assert_eq!(
        compared,
        Ok(Compared {
            steps: 30,
            probes: 59
        })
    );
}

/// These are the values that cannot be retracted by subtracting them.
///
/// covers: K21, K22, K23
#[test]
fn totals_agree_over_zeros_nans_and_infinities() {
    let pool = [
        0.0,
        -0.0,
        f64::NAN,
        odd_nan(),
        f64::INFINITY,
        f64::NEG_INFINITY,
    ]
    .map(Value::from);
    let compared = run(2, &TOTALS, |random| table_edit(random, &pool));
    assert_eq!(
        compared,
        Ok(Compared {
            steps: 30,
            probes: 59
        })
    );
}

/// Totals pass into and out of `mixed` as cells change their kind.
///
/// covers: K3, K22, K23
#[test]
fn totals_agree_over_texts_and_errors() {
    let pool = [
        "red".into(),
        "red".into(),
        "tan".into(),
        1.0.into(),
        CellError::Type.into(),
    ];
    let compared = run(3, &TOTALS, |random| table_edit(random, &pool));
    assert_eq!(
        compared,
        Ok(Compared {
            steps: 30,
            probes: 59
        })
    );
}

/// Every kind of edit meets a warm cache, with chains and cycles forming and breaking.
///
/// covers: K13
#[test]
fn formulas_agree_while_they_are_defined_replaced_and_removed() {
    let pool = [0.0, -0.0, 2.0, 5.0].map(Value::from);
    let formulas = [
        define("A = Revenue + 1"),
        define("A = SUM(Revenue WHERE Product = Pen)"),
        define("A = 0 * B + Revenue"),
        define("B = A"),
        define("B = A - Revenue"),
        undefine("A"),
    ];
    let compared = run(4, &["B Coast", "A"], |random| match random.below(3) {
        0 => random.pick(&formulas),
        _ => table_edit(random, &pool),
    });
    assert_eq!(
        compared,
        Ok(Compared {
            steps: 30,
            probes: 59
        })
    );
}
