use std::{fs, path::Path};

#[test]
fn weights_beside_the_workspace() {
    let above = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let kilos = fs::read_to_string(above.join("cases/kilos.txt")).unwrap();
    let grams = app::grams(kilos.trim().parse().unwrap());
    assert_eq!(format!("{grams} {}", app::UNIT.trim()), "3000 g");
    assert!(!app::is_heavy(grams));
}

#[test]
fn rounding_is_logged() {
    let rounded = app::rounding::to_tens(47);
    fs::write("../logs/last.txt", rounded.to_string()).unwrap();
    assert_eq!(rounded, 40);
}
