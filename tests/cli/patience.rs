//! Budgets tell a stuck test from a slowed one, and skipped cells lose nothing of a test that varies.

use crate::support::{Project, Run, fault, killers};

const CODE: &str = r#"
pub fn spin(rounds: u64) -> u64 {
    let mut done = 0;
    while done != rounds {
        done += 1;
    }
    7
}

pub fn warm_up() -> u64 {
    spin(2 + 2_000) + spin(1_000 + 3_000)
}

pub fn on_either_side(is_odd: bool, value: u32) -> u32 {
    if is_odd { value * 2 } else { value << 1 }
}

#[test]
fn long() {
    assert_eq!(warm_up(), 14);
    for _ in 0..30_000 {
        assert_eq!(spin(9), 7);
    }
}

#[test]
fn alternates() {
    let count = std::path::Path::new(&std::env::var("BESIDE").unwrap()).join("count");
    let runs = std::fs::read(&count).unwrap_or_default();
    std::fs::write(&count, [&runs[..], b"."].concat()).unwrap();
    assert_eq!(on_either_side(runs.len() % 2 == 1, 5), 10);
}
"#;

#[test]
fn only_a_stuck_test_times_out_and_a_chance_failure_is_no_kill() {
    let project = Project::with_lib(CODE);
    project.write("mutants.toml", "[files]\nwritable = ['../count']");
    let arguments = [
        "mutate",
        "--families=classic",
        "--no-doctests",
        "--out=../out",
    ];
    let mut command = project.command(&arguments);
    let output = command.env("BESIDE", project.path("..")).output().unwrap();
    Run::from(output).exits(2);
    let evidence = project.json("../out/evidence.json");
    let stuck = fault(&evidence, "replace += with *= in spin");
    assert_eq!(stuck["verdict"], "timeout");
    assert_eq!(killers(&evidence, stuck), ["long"]);
    // Each side is reached in every other run, and whether its cell meets it is chance.
    for change in ["* with +", "<< with >>"] {
        let fault = fault(&evidence, &format!("replace {change} in on_either_side"));
        assert_eq!(fault["reached_by"].as_array().unwrap().len(), 1);
        assert!(fault["verdict"] == "flaky" || fault["verdict"] == "survived");
    }
    // Three million turns between two checks are past the first budget, and still end.
    let faults = evidence["faults"].as_array().unwrap().iter();
    let slowed: Vec<_> = faults
        .filter(|it| it["patch"].as_str().unwrap().contains("1_000 * 3_000"))
        .collect();
    assert_eq!(slowed.len(), 1);
    assert_eq!(slowed[0]["verdict"], "survived");
}

#[test]
fn a_test_may_use_every_processor() {
    let processors = std::thread::available_parallelism().unwrap();
    let check = format!("assert_eq!(demo::processors(), {processors});");
    let project = Project::with_lib(&format!(
        "/// ```\n/// {check}\n/// ```
        pub fn processors() -> usize {{ std::thread::available_parallelism().unwrap().get() }}"
    ));
    // A constructor that looks, and starts a named thread as a logger would.
    let constructor = r#"#[used] #[unsafe(link_section = ".init_array")] static START: extern "C" fn() = start;
        extern "C" fn start() {
            std::thread::Builder::new().name("log".into()).spawn(|| ()).unwrap().join().unwrap();
            EARLY.set(std::thread::available_parallelism().unwrap().get()).unwrap();
        }
        static EARLY: std::sync::OnceLock<usize> = std::sync::OnceLock::new();"#;
    let early = format!("assert_eq!(EARLY.get(), Some(&{processors}));");
    project.write(
        "tests/all.rs",
        format!("{constructor} #[test] fn all() {{ {early} {check} }}"),
    );
    project.run(&["mutate", "--families=classic", "--out=../out"]);
    let evidence = project.json("../out/evidence.json");
    let fault = fault(&evidence, "replace processors -> usize with 0");
    assert_eq!(fault["engine"], "switch");
    assert_eq!(killers(&evidence, fault).len(), 2);
}

#[test]
fn a_first_kill_is_a_timeout_only_if_no_test_fails_outright() {
    let project = Project::with_lib(
        "pub fn count_to(end: u64) -> u64 {
            let mut turns = 0u64;
            while turns < end { turns += 1; assert!(end < 5 || turns > 0); }
            turns
        }
        #[test] fn short() { assert_eq!(count_to(2), 2); }
        #[test] fn long() { assert_eq!(count_to(9), 9); }",
    );
    project.run(&[
        "mutate",
        "--families=classic",
        "--first-kill",
        "--no-doctests",
        "--out=../out",
    ]);
    let evidence = project.json("../out/evidence.json");
    let fault = fault(&evidence, "replace += with *= in count_to");
    assert_eq!(fault["verdict"], "killed");
    assert_eq!(killers(&evidence, fault), ["long"]);
}

#[test]
fn a_child_that_is_only_slowed_fails_no_check() {
    let project = Project::with_lib(
        "pub fn spin(more: u64) { for _ in 0..2_000 + more { std::hint::black_box(()); } }",
    );
    project.write("src/main.rs", "fn main() { demo::spin(1_000) }");
    project.write(
        "tests/runs.rs",
        r#"#[test] fn runs() {
            for _ in 0..8 {
                let status = std::process::Command::new(env!("CARGO_BIN_EXE_demo")).status();
                assert!(status.unwrap().success());
            }
        }"#,
    );
    let only = "--re=with \\* in spin";
    project.run(&[
        "mutate",
        "--families=classic",
        "--no-doctests",
        only,
        "--out=../out",
    ]);
    let evidence = project.json("../out/evidence.json");
    assert_eq!(
        fault(&evidence, "replace + with * in spin")["verdict"],
        "survived"
    );
}

/// The verdict of the one generated fault whose name matches.
fn verdict(project: &Project, name: &str) -> String {
    verdict_with(project, name, &[])
}

fn verdict_with(project: &Project, name: &str, flags: &[&str]) -> String {
    let usual = [
        "mutate",
        "--no-doctests",
        "--fresh",
        "--out=../out",
        "--re",
        name,
    ];
    project.run(&[&usual, flags].concat());
    let evidence = project.json("../out/evidence.json");
    let [fault] = &evidence["faults"].as_array().unwrap()[..] else {
        panic!("not one fault is named `{name}`");
    };
    fault["verdict"].as_str().unwrap().to_owned()
}

#[test]
fn a_fault_that_only_breaks_a_cache_survives_however_many_steps_it_takes() {
    let project = Project::with_lib(
        "pub fn fib(n: usize, memo: &mut [u64]) -> u64 {
            if n < 2 { return n as u64; }
            if memo[n] != 0 { return memo[n]; }
            let value = fib(n - 1, memo) + fib(n - 2, memo);
            memo[n] = value;
            value
        }
        #[test] fn t() { assert_eq!(fib(35, &mut [0; 40]), 9_227_465); }",
    );
    assert_eq!(verdict(&project, ":5:13: "), "survived");
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_stack_that_only_the_guards_fill_kills_nothing() {
    let project = Project::with_lib(
        "pub fn steps(n: u32) -> u32 {
            if n < 2 { return 0; }
            let rest = steps(n - 2);
            rest + 1
        }
        #[test] fn deep() { assert!(steps(30_000) >= 15_000); }",
    );
    project.run(&["mutate", "--no-doctests", "--out=../out"]);
    let evidence = project.json("../out/evidence.json");
    for (code, expected) in [("steps(n - 1)", "survived"), ("steps(n + 2)", "killed")] {
        let mut faults = evidence["faults"].as_array().unwrap().iter();
        let fault = faults.find(|it| it["patch"].as_str().unwrap().contains(code));
        assert_eq!(fault.unwrap()["verdict"], expected, "{code}");
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_kill_that_hangs_on_the_order_of_a_hash_map_is_flaky_every_time() {
    let project = Project::with_lib(
        r#"pub fn names(map: &std::collections::HashMap<&'static str, u32>) -> Vec<&'static str> {
            let mut names: Vec<_> = map.keys().copied().collect();
            names.sort();
            names
        }
        #[test] fn sorted() { assert_eq!(names(&[("a", 1), ("b", 2)].into()), ["a", "b"]); }"#,
    );
    for _ in 0..4 {
        assert_eq!(verdict(&project, ":3:13: "), "flaky");
    }
}

/// The default hasher of hashbrown is seeded by addresses alone.
#[cfg(target_os = "linux")]
#[test]
fn a_kill_that_hangs_on_addresses_is_flaky() {
    let code = r#"pub fn double(value: u32) -> u32 { value * 2 }
        #[cfg(test)] fn check_by_chance(salt: u32) {
            use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
            static PLACE: u8 = 0;
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((&raw const PLACE, salt));
            assert!((double(3) == 6) | (hash % 2 == 0));
        }"#;
    // About half of them fail in any one process, and none does in 28 processes.
    let tests =
        (0..24).map(|salt| format!("\n#[test] fn t{salt}() {{ check_by_chance({salt}); }}"));
    let project = Project::with_lib(&(code.to_owned() + &String::from_iter(tests)));
    let found = verdict_with(&project, r"replace \* with \+", &["-j1", "--repeat=28"]);
    assert_eq!(found, "flaky");
}
