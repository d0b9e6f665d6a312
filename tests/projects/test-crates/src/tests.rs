#[test]
fn by_mockall() {
    let mut bank = crate::MockBank::new();
    bank.expect_charge().withf(|&it| it == 8).times(1).return_const(());
    crate::ship(&bank, 4); // by_mockall
}
