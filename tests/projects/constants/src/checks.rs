pub const fn refuse_zero(number: u8) {
    assert!(number != 0);
}
