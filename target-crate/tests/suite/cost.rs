//! What the incremental backend does and holds, by its meter. Its answers cannot show this.

use target_crate::{Aggregation, Edit, Incremental, Schema};

use crate::support::{
    Shorthand, aggregate, clear, define, hide, odd_nan, pens, schema, set, undefine,
};

fn table(edits: &[Edit]) -> Incremental {
    let mut table = Incremental::new(schema());
    table.edit(edits);
    table
}

/// The work of making some edits and then reading some keys.
#[derive(Debug, PartialEq)]
struct Work {
    group_updates: usize,
    evaluations: usize,
}

fn work(table: &mut Incremental, edits: &[Edit], reads: &[&str]) -> Work {
    let before = table.meter();
    table.edit(edits);
    for words in reads {
        table.get(words);
    }
    Work {
        group_updates: table.meter().group_updates - before.group_updates,
        evaluations: table.meter().evaluations - before.evaluations,
    }
}

/// Two deltas reach two groups each, and one formula cell is evaluated again.
///
/// covers: K26
#[test]
fn an_overwrite_costs_the_same_at_any_table_size() {
    for size in [2, 12] {
        let rows: Vec<_> = (0..size).map(|row| format!("R{row}")).collect();
        let rows: Vec<_> = rows.iter().map(String::as_str).collect();
        let schema = Schema::default().category("Row", &rows).unwrap();
        let mut table = Incremental::new(schema.measure("Cost").unwrap());
        for row in rows {
            table.edit(&[set(&format!("Cost {row}"), 1.0)]);
        }
        work(&mut table, &[define("Twice = Cost * 2")], &["Twice"]);

        let done = work(&mut table, &[set("Cost R1", 5.0)], &["Twice"]);
        assert_eq!(
            done,
            Work {
                group_updates: 4,
                evaluations: 1
            }
        );
        assert_eq!(table.get("Twice"), (2 * (size + 4)).to_string());
    }
}

/// With two categories a cell counts towards four groups.
///
/// covers: K22
#[test]
fn an_insert_and_a_clear_are_one_delta_each() {
    let mut table = table(&[]);
    for edit in [set("Cost East Pen", 1.0), clear("Cost East Pen")] {
        assert_eq!(work(&mut table, &[edit], &[]).group_updates, 4);
    }
}

/// That goes for one NaN over another too, and the cell is still there afterwards.
///
/// covers: K19, K22
#[test]
fn writing_what_is_already_there_costs_nothing() {
    let mut table = table(&pens(&[1.0, f64::NAN]));
    work(&mut table, &[define("Copy = Revenue")], &["Copy"]);
    let done = work(&mut table, &pens(&[1.0, odd_nan()]), &["Copy"]);
    assert_eq!(
        done,
        Work {
            group_updates: 0,
            evaluations: 0
        }
    );
    assert_eq!(table.get("Revenue East Pen"), "1");
}

/// East's one cell leaves four groups and returns to two. West's is left alone.
#[test]
fn hiding_moves_only_the_cells_of_that_item() {
    let mut table = table(&pens(&[1.0, 2.0]));
    assert_eq!(work(&mut table, &[hide("East")], &[]).group_updates, 6);
}

/// Reads cannot tell an empty group from none, but memory would grow with every key ever used.
///
/// covers: K24
#[test]
fn a_group_is_dropped_when_it_empties() {
    let mut table = table(&pens(&[1.0, 2.0]));
    assert_eq!(table.meter().groups, 6);
    table.edit(&[clear("Revenue East Pen")]);
    assert_eq!(table.meter().groups, 4);
    table.edit(&[clear("Revenue West Pen")]);
    assert_eq!(table.meter().groups, 0);
}

/// Neither a second read nor a second reader evaluates it again.
///
/// covers: K25
#[test]
fn a_formula_cell_is_evaluated_once_for_all_its_readers() {
    let mut table = table(&[define("A = 1"), define("B = A + A"), define("C = A + B")]);
    assert_eq!(work(&mut table, &[], &["B"]).evaluations, 2);
    assert_eq!(work(&mut table, &[], &["A", "B", "C"]).evaluations, 1);
}

/// Other places and other measures keep their cached values.
///
/// covers: K25
#[test]
fn an_edit_spares_the_formula_cells_that_do_not_read_it() {
    let mut table = table(&[define("A = Revenue"), define("B = Cost")]);
    let reads = ["A East", "A West", "A Hills", "B East"];
    assert_eq!(work(&mut table, &[], &reads).evaluations, 4);
    for edit in [
        set("Revenue East Pen", 1.0),
        aggregate("Cost", Aggregation::Max),
        define("B = 2"),
    ] {
        assert_eq!(work(&mut table, &[edit], &reads).evaluations, 1);
    }
}

/// An edit to what it used to read costs it nothing, and other readers go on watching.
///
/// covers: K25
#[test]
fn a_replaced_formula_stops_watching_its_old_inputs() {
    let mut table = table(&[define("A = Cost"), define("B = Cost")]);
    work(&mut table, &[], &["A", "B"]);
    work(&mut table, &[define("A = 1")], &["A"]);
    let done = work(&mut table, &[set("Cost East Pen", 3.0)], &["A", "B"]);
    assert_eq!(done.evaluations, 1);
    assert_eq!(table.get("B"), "3");
}

/// A measure is watched at a group and its two members, and a formula at the group alone.
///
/// covers: K25
#[test]
fn a_removed_formula_leaves_nothing_watched() {
    let mut table = table(&[define("A = Cost"), define("B = A")]);
    work(&mut table, &[], &["B Coast"]);
    assert_eq!(table.meter().watched, 4);
    table.edit(&[undefine("A")]);
    assert_eq!(table.meter().watched, 0);
}

/// Two cells take three passes to settle; a cell that never does takes 16.
///
/// covers: K11
#[test]
fn a_cycle_stops_at_its_first_quiet_pass() {
    let mut table = table(&[
        define("A = 0 * B + 1"),
        define("B = A"),
        define("C = C + 1"),
    ]);
    assert_eq!(work(&mut table, &[], &["A"]).evaluations, 6);
    assert_eq!(work(&mut table, &[], &["C"]).evaluations, 16);
}
