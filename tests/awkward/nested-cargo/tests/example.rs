use std::process::Command;

#[test]
fn shows_ten() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--offline", "--example", "show"]);
    assert_eq!(cargo.output().unwrap().stdout, b"10\n");
}
