#[test]
fn medium() {
    assert_eq!(macros::fee_for!(10), 12);
}

#[test]
fn usual() {
    assert_eq!(demo::usual_fee(), 34);
}

#[test]
fn doubles_when_run() {
    assert_eq!([common::doubled(4), common::doubled(101)], [8, 200]);
}

#[test]
fn finds_the_note() {
    assert_eq!(std::fs::read_to_string("note.txt").unwrap(), "hello");
}
