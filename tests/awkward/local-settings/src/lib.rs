const FEE: u32 = include!("../local/fee.in");

#[cfg(taxed)]
pub fn price(net: u32) -> u32 {
    net + awkward_rates::tax(net) + FEE
}

#[cfg(not(taxed))]
pub fn price(net: u32) -> u32 {
    FEE + net
}

#[test]
fn the_receipt_is_spooled() {
    let receipt = format!("{} {}", price(100), env!("CURRENCY"));
    let spool = std::env::var("SPOOL").unwrap();
    std::fs::write(format!("{spool}/last.txt"), &receipt).unwrap();
    assert_eq!(receipt, "124 EUR");
}
