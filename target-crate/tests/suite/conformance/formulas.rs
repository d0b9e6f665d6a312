//! What formulas come to, and that they keep up with edits.

use target_crate::{Aggregation, CellError, Error};

use crate::support::{
    Shorthand, aggregate, both, clear, define, hide, key, pens, sales, set, show, undefine,
};

/// A formula has a value at cells, at totals and at groups.
///
/// covers: K9
#[test]
fn a_formula_reads_its_operands_at_the_same_place() {
    for mut table in both(&[sales(), vec![define("Profit = Revenue - Cost")]].concat()) {
        assert_eq!(table.get("Profit East Pen"), "0.5");
        assert_eq!(table.get("Profit West"), "1");
        assert_eq!(table.get("Profit Coast"), "3.5");
    }
}

/// A ratio of totals is not a total of ratios, and each operand folds in its own way.
///
/// covers: K9
#[test]
fn operands_fold_before_the_arithmetic() {
    for mut table in both(&sales()) {
        table.edit(&[aggregate("Cost", Aggregation::Max)]);
        assert_eq!(table.compute("Revenue / Cost"), "5");
    }
}

/// A formula does not invent a value where the table has none.
///
/// covers: K9
#[test]
fn an_absent_operand_is_zero_unless_both_are() {
    for mut table in both(&[sales(), vec![define("Profit = Revenue - Cost")]].concat()) {
        table.edit(&[set("Cost West Ink", 2.0), define("Loss = -Profit")]);
        assert_eq!(table.get("Profit East Ink"), "2");
        assert_eq!(table.get("Profit West Ink"), "-2");
        assert_eq!(table.get("Profit North Ink"), "absent");
        assert_eq!(table.get("Loss North Ink"), "absent");
    }
}

/// Text on either side of an operator, or under a minus, is a type error.
///
/// covers: K9
#[test]
fn text_passes_through_a_name_but_not_through_arithmetic() {
    for mut table in both(&pens(&["red"])) {
        assert_eq!(table.compute("Revenue"), "red");
        assert_eq!(table.compute("Revenue + 1"), "#type");
        assert_eq!(table.compute("1 + Revenue"), "#type");
        assert_eq!(table.compute("-Revenue"), "#type");
    }
}

/// An error keeps its kind on the way through a formula.
///
/// covers: K9
#[test]
fn arithmetic_passes_on_the_leftmost_error() {
    for mut table in both(&pens(&[CellError::Mixed])) {
        assert_eq!(table.compute("Revenue * Missing"), "#mixed");
        assert_eq!(table.compute("Missing * Revenue"), "#name");
    }
}

/// SUM multiplies before it adds, whatever the measures' own aggregations are.
///
/// covers: K10
#[test]
fn sum_adds_up_its_term_cell_by_cell() {
    for mut table in both(&sales()) {
        table.edit(&[aggregate("Revenue", Aggregation::Max)]);
        assert_eq!(table.compute("SUM(Revenue * Cost)"), "12.5");
    }
}

/// The clause overrides the reader's region and keeps the reader's product.
///
/// covers: K10
#[test]
fn where_moves_only_the_categories_that_it_names() {
    for mut table in both(&sales()) {
        table.edit(&[define("Eastern = SUM(Revenue WHERE Region = East)")]);
        assert_eq!(table.get("Eastern"), "3");
        assert_eq!(table.get("Eastern West Ink"), "2");
    }
}

/// Both conditions hold at once, and the term may be a formula.
///
/// covers: K10
#[test]
fn where_takes_groups_and_several_conditions() {
    for mut table in both(&[sales(), vec![define("Profit = Revenue - Cost")]].concat()) {
        assert_eq!(
            table.compute("SUM(Profit WHERE Region = Coast AND Product = Pen)"),
            "1.5"
        );
    }
}

/// The term is worked out for each member. Worked out once on the group's totals, this would be 17.5.
///
/// covers: K10
#[test]
fn a_sum_over_a_group_takes_its_members_one_by_one() {
    for mut table in both(&sales()) {
        assert_eq!(
            table.compute("SUM(Revenue * Cost WHERE Region = Coast AND Product = Pen)"),
            "12.5"
        );
    }
}

/// SUM agrees with totals about what is hidden, in a category and in a group.
///
/// covers: K10
#[test]
fn sum_leaves_hidden_items_out() {
    for mut table in both(&sales()) {
        table.edit(&[hide("East")]);
        assert_eq!(table.compute("SUM(Revenue)"), "12");
        assert_eq!(table.compute("SUM(Revenue WHERE Region = Coast)"), "4");
    }
}

/// Values that were read before an edit are not served after it, at a cell or at a total.
///
/// covers: K13
#[test]
fn a_formula_follows_a_set_and_a_clear() {
    for mut table in both(&[sales(), vec![define("Profit = Revenue - Cost")]].concat()) {
        assert_eq!(table.get("Profit East Pen"), "0.5");
        assert_eq!(table.get("Profit"), "11.5");
        table.edit(&[set("Revenue East Pen", 11.0)]);
        assert_eq!(table.get("Profit East Pen"), "10.5");
        assert_eq!(table.get("Profit"), "21.5");
        table.edit(&[clear("Cost East Pen")]);
        assert_eq!(table.get("Profit"), "22");
    }
}

/// No edit names the group, yet its formula cell must notice.
///
/// covers: K13
#[test]
fn a_formula_at_a_group_follows_its_members() {
    for mut table in both(&[sales(), vec![define("Profit = Revenue - Cost")]].concat()) {
        assert_eq!(table.get("Profit Coast"), "3.5");
        table.edit(&[set("Revenue West Ink", 10.0)]);
        assert_eq!(table.get("Profit Coast"), "13.5");
    }
}

/// Staleness travels the whole way, and to every reader.
///
/// covers: K13
#[test]
fn an_edit_reaches_formulas_through_other_formulas() {
    for mut table in both(&[
        set("Cost East Pen", 1.0),
        define("A = Cost + 1"),
        define("B = A * 2"),
        define("C = A * 3"),
    ]) {
        assert_eq!(table.get("B"), "4");
        assert_eq!(table.get("C"), "6");
        table.edit(&[set("Cost East Pen", 4.0)]);
        assert_eq!(table.get("B"), "10");
        assert_eq!(table.get("C"), "15");
    }
}

/// Both a formula that nothing reads and one that is read take their new meaning.
///
/// covers: K13
#[test]
fn replacing_a_formula_replaces_its_cells_and_its_readers() {
    for mut table in both(&[define("A = 1"), define("B = A * 2")]) {
        assert_eq!(table.get("B"), "2");
        table.edit(&[define("A = 5")]);
        assert_eq!(table.get("B"), "10");
        table.edit(&[define("B = A * 3")]);
        assert_eq!(table.get("B"), "15");
    }
}

/// A reader shows a name error exactly while the formula is missing.
///
/// covers: K9, K13
#[test]
fn a_formula_may_be_named_before_it_exists() {
    for mut table in both(&[define("B = A * 2")]) {
        assert_eq!(table.get("B"), "#name");
        table.edit(&[define("A = 4")]);
        assert_eq!(table.get("B"), "8");
        table.edit(&[undefine("A")]);
        assert_eq!(table.get("B"), "#name");
        assert!(matches!(table.read(&key("A")), Err(Error::Unknown { .. })));
    }
}

/// No cell changes, but what the operand folds to does.
///
/// covers: K13
#[test]
fn a_formula_follows_a_change_of_aggregation() {
    for mut table in both(&[sales(), vec![define("Profit = Revenue - Cost")]].concat()) {
        assert_eq!(table.get("Profit"), "11.5");
        table.edit(&[aggregate("Revenue", Aggregation::Max)]);
        assert_eq!(table.get("Profit"), "4.5");
    }
}

/// The formula reads no member at all, and still depends on how the measure folds.
///
/// covers: K13
#[test]
fn a_formula_at_an_all_hidden_group_follows_its_aggregation() {
    for mut table in both(&[hide("East"), hide("West"), define("Copy = Revenue")]) {
        assert_eq!(table.get("Copy Coast"), "0");
        table.edit(&[aggregate("Revenue", Aggregation::Min)]);
        assert_eq!(table.get("Copy Coast"), "absent");
    }
}

/// No cell changes, but which ones count does.
///
/// covers: K13
#[test]
fn a_formula_follows_hiding_and_showing() {
    for mut table in both(&[sales(), vec![define("Profit = Revenue - Cost")]].concat()) {
        assert_eq!(table.get("Profit"), "11.5");
        table.edit(&[hide("North")]);
        assert_eq!(table.get("Profit"), "3.5");
        table.edit(&[show("North")]);
        assert_eq!(table.get("Profit"), "11.5");
    }
}
