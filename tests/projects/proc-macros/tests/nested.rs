use std::process::Command;

/// As with trybuild, the target folder lies in a new one.
#[test]
fn a_case_passes() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--offline", "--manifest-path=tests/case/Cargo.toml"]);
    cargo.arg("--target-dir=target/cases/one");
    assert!(cargo.status().unwrap().success());
}
