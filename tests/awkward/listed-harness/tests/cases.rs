//! A harness that takes libtest's arguments, as libtest-mimic does.

use std::process::ExitCode;

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let has = |flag: &str| words.iter().any(|word| word == flag);
    let filter = words.iter().find(|word| !word.starts_with('-') && *word != "terse");
    let cases: [(&str, bool, fn() -> bool); 3] = [
        ("half of ten.txt", false, || listed::half(10) == 5),
        ("signs::minus", false, || listed::sign(-1)),
        ("signs::zero", true, || !listed::sign(0)),
    ];
    let mut code = ExitCode::SUCCESS;
    for (name, is_ignored, passes) in cases {
        if filter.is_some_and(|filter| filter != name) || has("--ignored") && !is_ignored {
            continue;
        }
        if has("--list") {
            println!("{name}: test");
        } else if is_ignored == has("--ignored") && !passes() {
            println!("test {name} ... FAILED");
            code = ExitCode::from(101);
        }
    }
    code
}
