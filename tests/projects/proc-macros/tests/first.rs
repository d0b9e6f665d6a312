#[test]
fn light() {
    assert_eq!(macros::fee_for!(5), 6);
}

#[test]
fn counts_digits() {
    assert_eq!(macros::digits!(123), 3);
}

macros::deposit!(7);

#[test]
fn keeps_a_balance() {
    assert_eq!(macros::balance!(), 7);
}

#[test]
fn passes_over_a_local() {
    const fn name() -> u32 {
        1
    }
    let name = || name() + 1;
    assert_eq!(macros::outer_name!(name)() * 10 + 2, 10 + name());
}

#[test]
fn doubles_in_the_compiler() {
    assert_eq!(macros::twice!(3), 6);
}
