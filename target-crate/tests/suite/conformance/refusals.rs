//! Requests that make no sense are refused with their cause, and change nothing.

use target_crate::Aggregation;

use crate::support::{
    Shorthand, aggregate, both, clear, define, hide, key, pens, set, show, undefine,
};

/// The message of a refusal, or "accepted".
fn verdict<T>(result: Result<T, target_crate::Error>) -> String {
    result.map_or_else(|error| error.to_string(), |_| "accepted".to_owned())
}

/// Neither a missing category nor a group picks out one cell.
///
/// covers: K7
#[test]
fn only_a_full_key_can_be_written() {
    for mut table in both(&pens(&[1.0])) {
        let message = "a cell's key needs one item of each category";
        assert_eq!(verdict(table.apply(&set("Revenue East", 5.0))), message);
        assert_eq!(verdict(table.apply(&clear("Revenue Coast Pen"))), message);
        assert_eq!(table.get("Revenue"), "1");
    }
}

/// The message names what is missing, and what kind of thing it had to be.
///
/// covers: K7
#[test]
fn an_edit_of_something_unknown_is_refused() {
    for mut table in both(&[]) {
        for (edit, missing) in [
            (set("Tax East Pen", 1.0), "measure `Tax`"),
            (aggregate("Tax", Aggregation::Max), "measure `Tax`"),
            (undefine("Revenue"), "formula `Revenue`"),
            (hide("South"), "item `South`"),
            (show("Coast"), "item `Coast`"),
        ] {
            assert_eq!(
                verdict(table.apply(&edit)),
                format!("there is no {missing}")
            );
        }
    }
}

/// A slip in a key is an error, not an empty total or a total of something else.
///
/// covers: K7
#[test]
fn a_key_that_names_no_place_is_refused() {
    for mut table in both(&[]) {
        for (words, message) in [
            ("Tax", "there is no measure `Tax`"),
            ("Revenue South", "there is no item `South`"),
            ("Revenue Pen Ink", "`Product` is narrowed twice"),
        ] {
            assert_eq!(verdict(table.read(&key(words))), message);
            assert_eq!(verdict(table.occupancy(&key(words))), message);
        }
    }
}

/// Its name can be read, but neither written nor counted.
///
/// covers: K7
#[test]
fn a_formula_has_no_stored_cells() {
    for mut table in both(&[define("A = 1")]) {
        let message = "there is no measure `A`";
        assert_eq!(verdict(table.apply(&set("A East Pen", 2.0))), message);
        assert_eq!(verdict(table.occupancy(&key("A"))), message);
    }
}

/// It would put the stored cells out of reach.
///
/// covers: K14
#[test]
fn a_formula_cannot_take_the_name_of_a_measure() {
    for mut table in both(&pens(&[1.0])) {
        assert_eq!(
            verdict(table.apply(&define("Revenue = 2"))),
            "the name `Revenue` is taken"
        );
        assert_eq!(table.get("Revenue"), "1");
    }
}

/// A typing slip must not cost the formula that it was meant to replace.
///
/// covers: K14
#[test]
fn a_refused_formula_leaves_the_old_one_in_place() {
    for mut table in both(&[define("A = 1")]) {
        assert!(table.apply(&define("A = 2 3")).is_err());
        assert_eq!(table.get("A"), "1");
    }
}
