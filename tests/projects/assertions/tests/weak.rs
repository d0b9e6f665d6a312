use shop::causes::{buffer, change, countdown, refund, shelf, stock};
use shop::survivors::{Till, fits, hash, is_newer, postage};

#[test]
fn only_runs_the_code() {
    refund(9, 2);
    stock();
    shelf(2);
    countdown(2);
    buffer(8);
}

#[test]
fn only_waits_for_a_thread() {
    std::thread::spawn(|| change(9, 2)).join().unwrap(); // unknown
}

#[test]
fn only_prints() {
    println!("{} {:?}", hash(7), Till);
}

#[test]
fn reaches_no_fault() {
    assert_eq!("a".len(), 1); // unknown
}

#[test]
fn misses_the_boundary() {
    assert!(fits(1, 5)); // fires
    assert!(!fits(9, 5)); // fires
    assert!(is_newer(2, 1)); // fires
    assert_eq!(postage(false), 5); // fires
}
