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

#[test]
fn in_a_pattern() {
    assert!(is_limit(3));
}

#[test]
fn in_a_format() {
    assert_eq!(shown(), "3");
}

#[test]
fn in_a_length() {
    assert_eq!(room(), 3);
}

#[test]
fn in_a_type() {
    assert!(is_wide() && size_of::<Row>() == 5);
}

#[test]
fn by_path() {
    assert_eq!(depth(), 5);
}

#[test]
fn as_a_width() {
    assert_eq!(padded(7), "0007");
}
