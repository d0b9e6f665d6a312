#[test]
fn area_of_a_door() {
    assert_eq!(parent::area(2, 5), 10);
}
