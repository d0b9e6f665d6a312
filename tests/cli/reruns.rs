//! Resuming, reuse after an edit, budgets and shared baselines.

use crate::support::{Project, Run};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;
use std::process::Stdio;
use std::time::Instant;

const LIB: &str = "src/lib.rs";
const MUTATE: [&str; 4] = ["mutate", "--no-doctests", "-j1", "--out=out"];

const DOCUMENTED: &str = "
/// ```
/// assert!(demo::doubled(4) > 4);
/// ```
pub fn doubled(net: u32) -> u32 {
    net * 2
}
";

/// Each keeps the tests passing. The second text takes the place of the first, or the other way round.
const EDITS: [(&str, &str); 12] = [
    ("net * 2", "net + discounted(net + 5)"),
    ("doubled(4) > 4", "doubled(4) > 6"),
    ("net - 5\n", "net - 2 * 3\n"),
    ("net / 10\n", "let tax = net / 5;\n    tax.min(9)\n"),
    ("Label(width % 7)", "Label(width - 7)"),
    ("const BULK", "// Orders.\n\n\nconst  BULK"),
    (
        "    let net = count",
        "    // Before tax.\n    let  net = count",
    ),
    ("BULK: u32 = 10;", "BULK: u32 = 10 - 1;"),
    (
        "(2, 10) > 20);",
        "(2, 10) > 0);\n        assert_eq!(total(0, 1), 0);",
    ),
    (
        "    use super::*;\n\n    #",
        "    use super::*;\n    #[test]\n    fn a_first() {\n        assert_eq!(tax(0), 0);\n    }\n    #",
    ),
    (
        "#[test]\n    fn a_label",
        "#[test]\n    #[ignore]\n    fn a_label",
    ),
    (
        "\n\npub fn label",
        "\n\n/// A label.\n#[inline]\npub fn label",
    ),
];

fn project() -> Project {
    Project::copy_of("projects/incremental")
}

fn mutate(project: &Project, more: &[&str]) -> Run {
    project.run(&[&MUTATE, more].concat())
}

fn random(seed: u8) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])
}

/// The evidence, less the times and the second looks, which depend on what had been seen by then.
fn findings(project: &Project) -> (String, Value) {
    let mut evidence = project.json("out/evidence.json");
    for test in evidence["tests"].as_array_mut().unwrap() {
        test["seconds"].take();
    }
    for fault in evidence["faults"].as_array_mut().unwrap() {
        for killer in fault["killers"].as_array_mut().into_iter().flatten() {
            killer["also_fails"].take();
        }
    }
    let parts = ["fingerprint", "tests", "faults", "notices"].map(|key| evidence[key].take());
    (project.document("out"), parts.into())
}

#[track_caller]
fn assert_builds(run: &Run, expected: bool) {
    assert_eq!(run.stderr.contains("Building"), expected, "{}", run.stderr);
}

#[test]
fn a_reused_result_equals_a_fresh_one_after_random_edits() {
    let cases = std::env::var("REUSE_CASES").map_or(3, |cases| cases.parse().unwrap());
    let (reusing, fresh, mut random) = (project(), project(), random(1));
    reusing.write(LIB, reusing.read(LIB) + DOCUMENTED);
    let mutate = |project: &Project, more| project.run(&["mutate", "--out=out", more]);
    mutate(&reusing, "-j2").exits(2);
    let mut reused = 0;
    for _ in 0..cases {
        let mut source = reusing.read(LIB);
        for _ in 0..random.random_range(1..=2) {
            let (one, other) = EDITS[random.random_range(0..EDITS.len())];
            source = match source.contains(other) {
                true => source.replacen(other, one, 1),
                false => source.replacen(one, other, 1),
            };
        }
        reusing.write(LIB, &source);
        fresh.write(LIB, &source);
        let run = mutate(&reusing, "-j2").exits(2);
        reused += usize::from(run.stdout.contains(" in full."));
        assert!(!mutate(&fresh, "--fresh").exits(2).stdout.contains("Reused"));
        assert_eq!(findings(&reusing), findings(&fresh), "{source}");
    }
    assert!(reused > 0);
}

#[test]
fn a_run_that_is_killed_or_damaged_ends_as_an_undisturbed_one() {
    let (undisturbed, killed, mut random) = (project(), project(), random(2));
    let start = Instant::now();
    mutate(&undisturbed, &[]).exits(2);
    let (took, expected) = (start.elapsed(), findings(&undisturbed));
    for _ in 0..4 {
        let mut command = killed.command(&MUTATE);
        let mut run = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(took.mul_f64(random.random_range(0.3..0.8)));
        run.kill().unwrap();
        run.wait().unwrap();
    }
    mutate(&killed, &[]).exits(2);
    assert_eq!(findings(&killed), expected);

    // None of these can change a verdict, and neither can a filter.
    let project = undisturbed;
    project.write("run.log", "Judging");
    project.write("README.md", "# Orders");
    project.write(".github/workflows/ci.yml", "on: push");
    project.write("src/.lib.rs.swp", "half a thought");
    let filtered = project.run(&["mutate", "--no-doctests", "--out=part", "-Ftax"]);
    assert_builds(&filtered.says(" in full."), false);
    assert_builds(&mutate(&project, &[]).exits(2), false);
    assert_eq!(findings(&project), expected);

    let journals = project.path("target/touchstone/journals");
    let mut paths = journals.read_dir().unwrap().map(|it| it.unwrap().path());
    let path = paths
        .find(|it| it.extension().unwrap() == "journal")
        .unwrap();
    let journal = std::fs::read_to_string(&path).unwrap();
    let damaged = journal.replacen("\"is_whole\":true", "\"is_whole\":false", 1);
    std::fs::write(&path, &damaged[..damaged.len() - 40]).unwrap();
    let line = 1 + journal
        .lines()
        .position(|it| it.contains("is_whole"))
        .unwrap();
    mutate(&project, &[])
        .exits(2)
        .says(&format!("is damaged at line {line};"));
    assert_eq!(findings(&project), expected);

    project.write("limit.txt", "56");
    mutate(&project, &[])
        .says("Reused nothing: any result may depend on what changed in `limit.txt`");
    assert_ne!(findings(&project).0, expected.0);
}

#[cfg(unix)]
#[test]
fn a_doc_that_a_build_reads_through_a_link_counts() {
    let test = r#"#[test] fn t() { assert!(one() >= include_str!("least").len()); }"#;
    let project = Project::with_lib(&format!("pub fn one() -> usize {{ 1 }}\n{test}"));
    project.write("NOTES.md", "");
    std::os::unix::fs::symlink("../NOTES.md", project.path("src/least")).unwrap();
    mutate(&project, &["--families=classic"]).exits(2);
    project.write("NOTES.md", "1");
    let rerun = mutate(&project, &["--families=classic"]);
    rerun.exits(0).says("`src/least`, which a build read");
}

#[test]
fn a_budget_takes_named_faults_first_and_the_next_run_goes_on() {
    let project = project();
    let named_only = ["--budget=1ms", "-Flater|forgotten|tax -> u32"];
    mutate(&project, &named_only)
        .exits(130)
        .says("3 of 4 faults left, 1 of them named");
    mutate(&project, &named_only)
        .exits(130)
        .says("2 of 4 faults left, 0 of them named");
    assert!(!project.path("out/evidence.json").exists());
    project
        .run(&["report"])
        .says("The run stopped before every fault had its verdict.");
    project.run(&["gate"]).exits(1).says("incomplete");

    // The rebuilt fault is judged again, and then a second build serves the generated ones.
    mutate(&project, &["--budget=1h", "--fresh"]).exits(2);
    project.write(LIB, format!("// Prices.\n{}", project.read(LIB)));
    let run = mutate(&project, &["--timings"]).exits(2);
    let line = run.stdout.lines().last().unwrap();
    let numbers: Vec<u32> = line
        .split(' ')
        .filter_map(|word| word.parse().ok())
        .collect();
    assert!(
        matches!(numbers[..], [a, b, c, d] if a == b && c == d),
        "{line}"
    );
}

#[test]
fn shards_in_other_checkouts_share_one_baseline() {
    // Each run of this test with no fault leaves a line in a file outside the project.
    let scratch = tempfile::NamedTempFile::new().unwrap();
    let counted = "#[test]\nfn counts() {\n    use std::io::Write;
        let path = std::env::var(concat!(\"COUNT\", \"_IN\")).unwrap();
        writeln!(std::fs::File::options().append(true).open(path).unwrap()).unwrap();\n}\n";
    let checkout = || {
        let project = project();
        project.write(LIB, project.read(LIB) + counted);
        let writable = format!("[files]\nwritable = [{:?}]", scratch.path());
        project.write(
            "mutants.toml",
            writable + "\n[generate]\nfamilies = ['classic']",
        );
        project
    };
    let run = |project: &Project, more: &[&str]| -> Run {
        let mut command = project.command(&[&MUTATE[..3], more].concat());
        command
            .env("COUNT_IN", scratch.path())
            .output()
            .unwrap()
            .into()
    };
    let (first, second) = (checkout(), checkout());
    run(&first, &["--baseline-only", "--out=base"]).exits(0);
    let runs = || std::fs::read(scratch.path()).unwrap().len();
    assert_eq!(runs(), 2);

    let base = format!("--baseline-from={}", first.path("base").display());
    run(&second, &[&base, "--first-kill"])
        .exits(1)
        .says("is of other sources, toolchain or options");
    run(&second, &[&base, "--shard=0/2", "--out=one"]);
    run(&second, &[&base, "--shard=1/2", "--out=two"]);
    assert_eq!(runs(), 2);
    second.run(&["merge", "one", "two", "--out=out"]).exits(2);
    run(&first, &["--out=out"]).exits(2);
    assert_eq!(second.document("out"), first.document("out"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_exits_130_while_waiting_and_in_the_lab() {
    use rustix::process::{Pid, Signal, kill_process};
    use std::io::{BufRead, BufReader};

    let project = project();
    project.write("target/touchstone/lock", "");
    let lock = std::fs::File::open(project.path("target/touchstone/lock")).unwrap();
    lock.lock().unwrap();
    for phase in ["Blocking", "Building"] {
        let mut run = project
            .command(&MUTATE)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(run.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(phase)));
        kill_process(Pid::from_child(&run), Signal::INT).unwrap();
        assert_eq!(run.wait().unwrap().code(), Some(130), "{phase}");
        lock.unlock().unwrap();
    }
}

#[test]
fn the_stored_formats_of_version_1_still_open() {
    let (project, stored) = (project(), Project::copy_of("stored/v1"));
    for file in ["mutants.toml", "mutants-accepted.toml", "evidence.json"] {
        project.write(file, stored.read(file));
    }
    project.run(&["check"]).exits(0);
    project
        .run(&["report", "--out=.", "--format=markdown"])
        .exits(0);
    assert!(project.read("evidence.md").contains("bulk starts later"));
    let explained = project.run(&["explain", "--out=.", "bulk starts later"]);
    explained.exits(0).says("a_large_order_is_cheaper");

    // Only a baseline that was read in full can be found to lack something.
    mutate(&project, &["--baseline-only"]).exits(0);
    let mut baseline = stored.json("touchstone-baseline.json");
    baseline["fingerprint"] = project.json("out/touchstone-baseline.json")["fingerprint"].take();
    project.write("out/touchstone-baseline.json", baseline.to_string());
    mutate(&project, &["--baseline-from=out"]).says("15 killed, 4 survived");
    baseline["baseline"]["faults"]
        .as_array_mut()
        .unwrap()
        .clear();
    project.write("out/touchstone-baseline.json", baseline.to_string());
    mutate(&project, &["--baseline-from=out", "--fresh"])
        .exits(1)
        .says("record it again");
}
