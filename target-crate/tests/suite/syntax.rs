//! The grammar of formulas. Both backends share the parser, so only direct checks can judge it.

use target_crate::{Backend, Eager, Schema};

use crate::support::{Shorthand, define, schema, set};

fn refusal(text: &str) -> String {
    let outcome = Eager::new(schema()).apply(&define(text));
    outcome.expect_err("the formula is unsound").to_string()
}

/// The operands are chosen so that no two operators agree.
///
/// covers: K8
#[test]
fn each_operator_does_its_own_arithmetic() {
    let mut table = Eager::new(schema());
    assert_eq!(table.compute("6 + 3"), "9");
    assert_eq!(table.compute("6 - 3"), "3");
    assert_eq!(table.compute("6 * 3"), "18");
    assert_eq!(table.compute("6 / 3"), "2");
    assert_eq!(table.compute("6 ^ 3"), "216");
}

/// Parentheses override both.
///
/// covers: K8
#[test]
fn powers_bind_tighter_than_products_and_products_than_sums() {
    let mut table = Eager::new(schema());
    assert_eq!(table.compute("1 + 2 * 3 ^ 2"), "19");
    assert_eq!(table.compute("((1 + 2) * 3) ^ 2"), "81");
}

/// Subtraction and division give the grouping away.
///
/// covers: K8
#[test]
fn sums_and_products_group_from_the_left() {
    let mut table = Eager::new(schema());
    assert_eq!(table.compute("10 - 3 - 2 + 1"), "6");
    assert_eq!(table.compute("24 / 4 / 2 * 5"), "15");
}

/// Grouped from the left, this would be 64.
///
/// covers: K8
#[test]
fn powers_group_from_the_right() {
    let mut table = Eager::new(schema());
    assert_eq!(table.compute("2 ^ 3 ^ 2"), "512");
}

/// It may also be doubled, or start an exponent.
///
/// covers: K8
#[test]
fn a_minus_sign_binds_looser_than_a_power() {
    let mut table = Eager::new(schema());
    assert_eq!(table.compute("-2 ^ 2"), "-4");
    assert_eq!(table.compute("2 ^ -1"), "0.5");
    assert_eq!(table.compute("--3"), "3");
}

/// Negation is not subtraction from zero.
///
/// covers: K20
#[test]
fn negating_zero_gives_negative_zero() {
    let mut table = Eager::new(schema());
    assert_eq!(table.compute("-0"), "-0");
}

/// Tokens need no space between them, and may have any amount.
#[test]
fn spacing_is_free_and_numbers_may_have_fractions_and_exponents() {
    let mut table = Eager::new(schema());
    assert_eq!(table.compute("\t(.5+1.25)*1e2  "), "175");
}

/// Words that Rust reads as floats are names too.
#[test]
fn names_may_hold_digits_underscores_and_any_script() {
    let mut table = Eager::new(schema());
    table.edit(&[define(" Größe_2 = 3"), define("inf = 4")]);
    assert_eq!(table.compute("Größe_2 * inf"), "12");
}

/// Years make natural items, though they could not name a formula.
///
/// covers: K10
#[test]
fn an_item_in_a_clause_may_be_a_number() {
    let schema = Schema::default()
        .category("Year", &["2025", "2026"])
        .unwrap();
    let mut table = Eager::new(schema.measure("Cost").unwrap());
    table.edit(&[set("Cost 2025", 1.0), set("Cost 2026", 2.0)]);
    assert_eq!(table.compute("SUM(Cost WHERE Year = 2026)"), "2");
}

/// Numbers and keywords are not names.
///
/// covers: K14
#[test]
fn a_definition_needs_a_name_and_an_equals_sign() {
    assert_eq!(refusal(""), "expected a name, found the end");
    assert_eq!(refusal("2 = 1"), "expected a name, found `2`");
    assert_eq!(refusal("SUM = 1"), "expected a name, found `SUM`");
    assert_eq!(refusal("A 1"), "expected `=`, found `1`");
}

/// Nothing is skipped, and nothing may be left over.
///
/// covers: K14
#[test]
fn a_broken_expression_is_refused_at_its_first_bad_token() {
    assert_eq!(refusal("A = 1 +"), "expected a value, found the end");
    assert_eq!(refusal("A = 1.2.3"), "expected a value, found `1.2.3`");
    assert_eq!(refusal("A = 1 × 2"), "expected an operator, found `×`");
    assert_eq!(refusal("A = (1"), "expected `)`, found the end");
    assert_eq!(refusal("A = SUM 1"), "expected `(`, found `1`");
}

/// Each condition needs a category, an equals sign and an item.
///
/// covers: K14
#[test]
fn a_broken_clause_is_refused() {
    assert_eq!(
        refusal("A = SUM(1 WHERE AND"),
        "expected a category, found `AND`"
    );
    assert_eq!(
        refusal("A = SUM(1 WHERE Region East)"),
        "expected `=`, found `East`"
    );
    assert_eq!(
        refusal("A = SUM(1 WHERE Region ="),
        "expected an item, found the end"
    );
}

/// An item is checked against the category that the clause gives for it.
///
/// covers: K14
#[test]
fn a_clause_must_fit_the_schema() {
    assert_eq!(
        refusal("A = SUM(1 WHERE Region = Pen)"),
        "`Pen` is not in `Region`"
    );
    assert_eq!(
        refusal("A = SUM(1 WHERE Size = Pen)"),
        "there is no category `Size`"
    );
    assert_eq!(
        refusal("A = SUM(1 WHERE Region = East AND Region = West)"),
        "`Region` is narrowed twice"
    );
}

/// The limit is pinned from both sides, with nesting as deep as it allows.
///
/// covers: K14
#[test]
fn a_formula_may_have_200_tokens_and_no_more() {
    let signs = "-".repeat(197);
    assert_eq!(Eager::new(schema()).compute(&format!("{signs}1")), "-1");
    assert_eq!(
        refusal(&format!("A = -{signs}1")),
        "a formula may have at most 200 tokens"
    );
}
