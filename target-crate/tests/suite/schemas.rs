//! Building schemas, and shapes other than the usual one.

use target_crate::{Error, Incremental, Schema};

use crate::support::{Shorthand, schema, set};

/// A second use would silently change what existing keys mean.
///
/// covers: K7
#[test]
fn a_name_can_be_given_only_once() {
    let taken = |name: &str| Some(Error::Taken(name.to_owned()));
    assert_eq!(schema().category("Region", &[]).err(), taken("Region"));
    assert_eq!(schema().category("Size", &["Pen"]).err(), taken("Pen"));
    assert_eq!(schema().group("Region", "East", &[]).err(), taken("East"));
    assert_eq!(schema().measure("Cost").err(), taken("Cost"));
}

/// Neither another category's item nor another group is a member.
///
/// covers: K7
#[test]
fn a_group_holds_only_items_of_its_own_category() {
    let refusal = |member| {
        schema()
            .group("Region", "Odd", &[member])
            .unwrap_err()
            .to_string()
    };
    assert_eq!(refusal("Pen"), "`Pen` is not in `Region`");
    assert_eq!(refusal("Coast"), "there is no item `Coast`");
}

/// Each member of one group meets each member of the other, once, even if it was listed twice.
///
/// covers: K4
#[test]
fn groups_in_two_categories_select_every_pairing() {
    let schema = schema().group("Product", "Desk", &["Pen", "Ink", "Pen"]);
    let mut table = Incremental::new(schema.unwrap());
    table.edit(&[
        set("Cost East Ink", 1.0),
        set("Cost West Pen", 2.0),
        set("Cost North Pen", 4.0),
    ]);
    assert_eq!(table.get("Cost Coast Desk"), "3");
}

/// The empty key is then a full key.
#[test]
fn a_table_without_categories_has_one_cell_for_each_measure() {
    let mut table = Incremental::new(Schema::default().measure("Rate").unwrap());
    assert_eq!(table.get("Rate"), "absent");
    table.edit(&[set("Rate", 0.25)]);
    assert_eq!(table.get("Rate"), "0.25");
}
