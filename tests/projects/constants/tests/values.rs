use constants::*;

#[test]
fn side() {
    assert_eq!([0_u8; SIDE].len(), 4);
}

#[test]
fn pair() {
    assert_eq!(PAIR, 2);
}

#[test]
fn order() {
    assert!(IS_LESS);
}

#[test]
fn by_build() {
    assert_eq!(BY_BUILD, 5);
}

#[test]
fn sign() {
    assert!(ZERO.is_sign_negative());
}
