#[macro_use]
mod support;

pub mod alias;
pub mod kit;
pub mod shapes;

paste_file!("pasted.rs");

#[test]
fn through_links() {
    assert_eq!((alias::double(4), kit::saw::cut(9)), (8, 3));
}

#[test]
fn through_macros() {
    assert_eq!((shapes::square::area(3), next(1)), (9, 2));
}
