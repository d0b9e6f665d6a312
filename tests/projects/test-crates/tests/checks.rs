//! A comment names each test on the line where its kills belong.

use fees::fee;
use predicates::prelude::*;

fn program() -> assert_cmd::Command {
    assert_cmd::cargo::cargo_bin_cmd!("fees")
}

#[test]
fn by_assert_cmd() {
    program()
        .assert()
        .success()
        .stdout("8"); // by_assert_cmd
}

#[test]
fn by_predicates() {
    program().assert().stdout(predicate::str::contains("8")); // by_predicates
}

#[test]
fn by_snapbox() {
    snapbox::cmd::Command::new(env!("CARGO_BIN_EXE_fees"))
        .assert()
        .success()
        .stdout_eq("8"); // by_snapbox
}

#[test]
fn by_expect_test() {
    let found = fee(4).to_string();
    expect_test::expect!["8"].assert_eq(&found); // by_expect_test
}

#[test]
fn by_glob() {
    insta::glob!("inputs/*.txt", |_| {
        insta::assert_debug_snapshot!(fee(4)); // by_glob
    });
}

#[test]
fn by_quickcheck() {
    fn holds(extra: bool) -> bool {
        fee(4 + u32::from(extra)) == 8 + 2 * u32::from(extra)
    }
    quickcheck::quickcheck(holds as fn(bool) -> bool); // by_quickcheck
}

quickcheck::quickcheck! {
    fn by_property() -> bool {
        fee(4) == 8 // by_property
    }
}

#[test_case::test_case(4 => 8)] // by_test_case
fn by_test_case(parcels: u32) -> u32 {
    fee(parcels)
}

#[rstest::rstest]
#[case(4, 8)]
fn by_rstest(#[case] parcels: u32, #[case] expected: u32) {
    assert_eq!(fee(parcels), expected); // by_rstest
}

#[test]
fn by_trybuild() {
    let cases = trybuild::TestCases::new();
    cases.pass("tests/ui/fee.rs"); // by_trybuild
}

#[test]
fn checks_what_no_fault_changes() {
    program().assert().stdout(predicate::str::contains(""));
}

#[test]
fn panics_in_std() {
    fees::zones().remove(1);
}
