use nearly::verify_near;
use shop::checked::{PER_BOX, double, even, half, withdraw};

#[track_caller]
fn is_doubled(count: u32, expected: u32) {
    assert!(double(count) == expected, "{count} is not doubled"); // fires
}

macro_rules! doubles {
    ($count:expr => $expected:expr) => {
        assert_eq!(double($count), $expected) // fires
    };
}

fn must_be_even(count: u32) -> Result<u32, String> {
    let count = even(count)?; // unknown
    Ok(count)
}

/// Doubling is checked twice over.
#[test]
fn every_status() {
    let hash = double(5);
    assert_eq!(hash, hash); // inert
    assert_eq!(hash, 10); // fires
    assert_ne!(hash, 0); // masked
    assert!(hash < u32::MAX); // inert
    for wrong in Vec::<u32>::new() {
        assert_ne!(hash, wrong); // never-ran
    }
}

#[test]
fn by_debug_assert() {
    debug_assert_eq!(double(3), 6); // fires
}

#[test]
fn by_helper() {
    is_doubled(3, 6);
}

#[test]
fn by_own_macro() {
    doubles!(3 => 6);
}

#[test]
fn by_third_party() {
    verify_near!(half(3.0), 1.5); // fires
    // It would fail too, but the macro above cannot be muted to find that out.
    assert!(half(3.0) == 1.5); // unknown
}

#[test]
fn by_unwrap() {
    let four: u32 = "4".parse().unwrap(); // inert
    even(four).unwrap(); // fires
}

#[test]
fn by_expect() {
    let result = even(3);
    result.expect_err("three is odd"); // fires
}

#[test]
fn by_question_mark() -> Result<(), String> {
    even(4)?; // fires
    Ok(())
}

#[test]
fn by_question_mark_in_a_helper() -> Result<(), String> {
    must_be_even(4)?; // fires
    Ok(())
}

#[test]
fn by_panic() {
    if even(4).is_err() {
        panic!("four is even"); // fires
    }
    if double(1) == u32::MAX {
        unreachable!(); // unknown
    }
}

#[test]
#[should_panic(expected = "overdrawn")] // fires
fn by_should_panic() {
    withdraw(1, 2);
}

#[test]
#[should_panic] // fires
fn by_should_panic_of_an_unwrap() {
    // It fails with no fault, which is its job.
    even(3).unwrap(); // unknown
}

#[test]
fn on_a_thread() {
    let worker = std::thread::spawn(|| {
        assert_eq!(double(6), 12); // fires
    });
    worker.join().unwrap(); // unknown
}

#[test]
fn of_a_constant() {
    assert_eq!(PER_BOX, 6); // fires
    assert_eq!(PER_BOX * 2, 12); // masked
}

macro_rules! overdraws {
    ($name:ident) => {
        #[test]
        #[should_panic] // unknown
        fn $name() {
            withdraw(0, 1);
        }
    };
}

overdraws!(made_by_a_macro);
