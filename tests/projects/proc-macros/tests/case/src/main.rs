fn main() {
    assert_eq!(case::FEE, 45);
}
