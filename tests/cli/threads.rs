//! A failure belongs to the check that was under way on the thread that failed.

use crate::support::{Project, fault};
use std::collections::BTreeMap;

/// `stride` panics inside std, as an assertion library would, so the place does not name the check.
const LIBRARY: &str = "
pub fn one() -> usize { 1 }
#[macro_export]
macro_rules! stride { ($step:expr) => { drop((0..1).step_by($step)) } }
#[macro_export]
macro_rules! assert_stride { ($step:expr) => { $crate::stride!($step) } }
";

const TESTS: &str = "use demo::{assert_stride, one, stride};
use std::{sync::mpsc, thread};

fn pass_a_check_elsewhere() {
    let _ = thread::spawn(|| assert_eq!(1, 1)).join();
}

fn stay_in_a_check_elsewhere() {
    let (begun, wait) = mpsc::channel();
    let stay = move || -> usize { let _ = begun.send(()); loop { thread::park() } };
    thread::spawn(move || { assert_stride!(stay()); });
    let _ = wait.recv();
}

struct AtTheEnd(fn());
impl Drop for AtTheEnd {
    fn drop(&mut self) { self.0() }
}

#[test]
fn ended_elsewhere() {
    assert_stride!({ pass_a_check_elsewhere(); one() }); // ended_elsewhere
}

#[test]
fn begun_elsewhere() {
    assert_stride!({ stay_in_a_check_elsewhere(); one() }); // begun_elsewhere
}

#[test]
fn in_no_check() {
    stay_in_a_check_elsewhere();
    stride!(one());
}

#[test]
fn returned() -> Result<(), ()> {
    let _last = AtTheEnd(pass_a_check_elsewhere);
    one().checked_sub(1).ok_or(())?; // returned
    Ok(())
}

#[test]
fn joined() {
    let worker = thread::spawn(|| { assert_stride!(one()); }); // joined
    let result = worker.join();
    pass_a_check_elsewhere();
    if result.is_err() { std::panic::resume_unwind(Box::new(())) }
}
";

#[test]
fn checks_on_other_threads_take_no_blame() {
    let project = Project::with_lib(LIBRARY);
    project.write("tests/threads.rs", TESTS);
    project.run(&[
        "mutate",
        "--families=classic",
        "--no-doctests",
        "--out=../out",
    ]);
    let evidence = project.json("../out/evidence.json");
    let fault = fault(&evidence, "replace one -> usize with 0");
    assert_eq!(fault["engine"], "switch");
    let mut killers = BTreeMap::new();
    for killer in fault["killers"].as_array().unwrap() {
        let test = &evidence["tests"][killer["test"].as_u64().unwrap() as usize];
        killers.insert(test["name"].as_str().unwrap(), killer);
    }
    for test in ["ended_elsewhere", "begun_elsewhere", "returned", "joined"] {
        let line = 1 + TESTS.lines().position(|it| it.ends_with(test)).unwrap();
        assert_eq!(killers[test]["cause"], "assertion", "{test}");
        assert_eq!(
            killers[test]["at"],
            format!("tests/threads.rs:{line}"),
            "{test}"
        );
    }
    assert_eq!(killers["in_no_check"]["cause"], "panic");
}
