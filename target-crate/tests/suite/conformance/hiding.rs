//! Hidden items.

use crate::support::{Shorthand, both, hide, pens, sales, set, show};

/// Hiding works in either category, and for every measure.
///
/// covers: K5
#[test]
fn totals_and_occupancy_leave_a_hidden_item_out() {
    for mut table in both(&sales()) {
        table.edit(&[hide("West")]);
        assert_eq!(table.get("Revenue"), "11");
        assert_eq!(table.get("Cost Pen"), "0.5");
        table.edit(&[hide("Ink")]);
        assert_eq!(table.get("Revenue East"), "1");
        assert_eq!(table.occupied("Revenue"), 2);
    }
}

/// A group loses a hidden member, and may lose them all.
///
/// covers: K4
#[test]
fn a_group_stands_for_its_visible_members() {
    for mut table in both(&sales()) {
        table.edit(&[hide("West")]);
        assert_eq!(table.get("Revenue Coast"), "3");
        table.edit(&[hide("East")]);
        assert_eq!(table.get("Revenue Coast"), "0");
        assert_eq!(table.occupied("Revenue Coast"), 0);
    }
}

/// Hiding takes an item out of totals over its category, and out of nothing else.
///
/// covers: K5
#[test]
fn a_hidden_item_can_still_be_read_by_name() {
    for mut table in both(&sales()) {
        table.edit(&[hide("East")]);
        assert_eq!(table.get("Revenue East Ink"), "2");
        assert_eq!(table.get("Revenue East"), "3");
    }
}

/// An edit made while the item was hidden reaches the totals only when it is shown.
///
/// covers: K5
#[test]
fn showing_an_item_brings_back_its_present_cells() {
    for mut table in both(&pens(&[1.0, 2.0])) {
        table.edit(&[hide("East"), set("Revenue East Pen", 8.0)]);
        assert_eq!(table.get("Revenue"), "2");
        table.edit(&[show("East")]);
        assert_eq!(table.folds("Revenue"), ["10", "5", "2", "8", "2"]);
    }
}

/// A repeated hide must not retract twice, nor a needless show insert twice.
///
/// covers: K5
#[test]
fn hiding_and_showing_do_not_add_up() {
    for mut table in both(&pens(&[1.0, 2.0])) {
        table.edit(&[hide("East"), hide("East"), show("West")]);
        assert_eq!(table.get("Revenue"), "2");
        table.edit(&[show("East")]);
        assert_eq!(table.get("Revenue"), "3");
    }
}

/// A cell is out of the grand total while any one of its items is hidden.
///
/// covers: K5
#[test]
fn a_cell_hidden_twice_over_needs_both_items_shown() {
    for mut table in both(&pens(&[1.0])) {
        table.edit(&[hide("East"), hide("Pen"), show("East")]);
        assert_eq!(table.get("Revenue"), "0");
        assert_eq!(table.get("Revenue Pen"), "1");
        table.edit(&[show("Pen")]);
        assert_eq!(table.get("Revenue"), "1");
    }
}
