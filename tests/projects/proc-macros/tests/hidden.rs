#[test]
fn squares() {
    assert_eq!(macros::squared!(3), 9);
}
