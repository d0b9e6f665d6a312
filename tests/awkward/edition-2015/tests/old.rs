extern crate elder;

struct Exact;

impl elder::Weigh for Exact {
    fn weigh(&self, load: u32) -> u32 {
        load
    }
}

#[test]
fn ten_is_doubled() {
    assert_eq!(elder::scale::class(&Exact, 10), 20);
}
