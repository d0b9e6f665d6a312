pub const SHELVES: usize = 2 + 2;
pub type Rack = [u8; SHELVES];

pub fn spare(stock: u32) -> u32 {
    stock + stock + stock
}

pub fn same<T: Copy>(item: &T) -> T {
    *item
}

#[test]
fn keeps() {
    assert_eq!(same(&1), 1);
}
