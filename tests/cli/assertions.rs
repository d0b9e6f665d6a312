//! Assertion coverage, on `tests/projects/assertions`.

use crate::support::{Project, fault};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::LazyLock;

const FIXTURE: &str = "projects/assertions";

/// All that is read from the runs, so that they are made once and leave no folder behind.
struct Seen {
    evidence: Value,
    terminal: String,
    /// What `explain` says of a fault that changes a value unnoticed.
    unnoticed: String,
    documents: [String; 2],
    filtered: Value,
    first_kill: Value,
    ranking: Value,
    views: BTreeMap<&'static str, String>,
}

static SEEN: LazyLock<Seen> = LazyLock::new(|| {
    let project = Project::copy_of(FIXTURE);
    let mutate = |out: &str, more: &[&str]| {
        let arguments = [&["mutate", "--no-doctests", "--out", out], more].concat();
        let terminal = project.run(&arguments).exits(2).stdout;
        (project.json(&format!("{out}/evidence.json")), terminal)
    };
    let view = |words: &'static str| {
        let arguments = Vec::from_iter(words.split(' ').chain(["--out", "target/full"]));
        (words, project.run(&arguments).exits(0).stdout)
    };
    let (evidence, terminal) = mutate("target/full", &[]);
    let views = BTreeMap::from(
        [
            "tests",
            "tests --json",
            "tests --nextest",
            "tests --budget 1h --nextest",
            "explain every_status",
        ]
        .map(view),
    );
    let id = fault(&evidence, "replace ^ with & in hash")["id"]
        .as_str()
        .unwrap();
    let unnoticed = project.run(&["explain", id, "--out", "target/full"]).stdout;
    let classic = ["--families", "classic", "-f", "src/checked.rs"];
    let filtered = mutate("target/filtered", &classic).0;
    let first_kill = mutate("target/first", &["--families", "classic", "--first-kill"]).0;
    // An edit that moves every line also keeps the second run from reusing the first.
    for file in ["src/checked.rs", "tests/checks.rs"] {
        project.write(file, format!("\n\n{}", project.read(file)));
    }
    mutate("target/again", &["-j", "1"]);
    Seen {
        documents: ["full", "again"].map(|out| project.document(&format!("target/{out}"))),
        ranking: serde_json::from_str(&views["tests --json"]).unwrap(),
        evidence,
        terminal,
        unnoticed,
        filtered,
        first_kill,
        views,
    }
});

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// What an index in the evidence stands for.
fn entry(list: &str, index: &Value) -> &'static Value {
    &SEEN.evidence[list][index.as_u64().unwrap() as usize]
}

fn test_names(indexes: &Value) -> Vec<&'static str> {
    Vec::from_iter(each(indexes).map(|test| text(&entry("tests", test)["name"])))
}

fn test_index(name: &str) -> usize {
    each(&SEEN.evidence["tests"])
        .position(|test| test["name"] == name)
        .unwrap()
}

fn statuses(evidence: &Value) -> BTreeMap<String, &str> {
    let place = |check: &Value| format!("{}:{}", text(&check["file"]), check["line"]);
    let checks = each(&evidence["assertions"]);
    BTreeMap::from_iter(checks.map(|it| (place(it), it["status"].as_str().unwrap_or("unknown"))))
}

/// Each line of the fixture, by its `file:line`.
fn lines() -> BTreeMap<String, String> {
    let mut lines = BTreeMap::new();
    for (path, bytes) in Project::copy_of(FIXTURE).files() {
        let path = path.to_str().unwrap().replace('\\', "/");
        let source = String::from_utf8(bytes).unwrap();
        let numbered = source.lines().zip(1..);
        lines.extend(
            numbered.map(|(line, number)| (format!("{path}:{number}"), line.trim().to_owned())),
        );
    }
    lines
}

#[test]
fn every_check_gets_the_status_written_beside_it() {
    let lines = lines();
    let written = lines
        .iter()
        .filter_map(|(place, line)| Some((place.clone(), line.split_once(" // ")?.1)));
    assert_eq!(statuses(&SEEN.evidence), BTreeMap::from_iter(written));
}

#[test]
fn every_kill_has_its_cause_place_and_message() {
    const DOUBLE: &str = "replace double -> u32 with 0";
    const EVEN: &str = "replace == with != in even";
    const WITHDRAW: &str = "replace withdraw with ()";
    const SMOKE: &str = "only_runs_the_code";
    let lines = lines();
    // The fault, the test, the cause, how the line of the kill starts, and words of the message.
    for (name, test, cause, code, message) in [
        (
            DOUBLE,
            "tests::in_a_unit_test",
            "assertion",
            "assert_eq!(crate::",
            "left: 0",
        ),
        (
            DOUBLE,
            "every_status",
            "assertion",
            "assert_eq!(hash, 10)",
            "right: 10",
        ),
        (
            DOUBLE,
            "by_debug_assert",
            "assertion",
            "debug_assert_eq!",
            "right: 6",
        ),
        (
            DOUBLE,
            "by_helper",
            "assertion",
            "assert!(double(count)",
            "3 is not doubled",
        ),
        (
            DOUBLE,
            "by_own_macro",
            "assertion",
            "assert_eq!(double($count)",
            "right: 6",
        ),
        (
            DOUBLE,
            "on_a_thread",
            "assertion",
            "assert_eq!(double(6)",
            "right: 12",
        ),
        (
            "replace / with * in half",
            "by_third_party",
            "assertion",
            "verify_near!",
            "6 is far from 1.5",
        ),
        (
            EVEN,
            "by_unwrap",
            "assertion",
            "even(four).unwrap()",
            "4 is odd",
        ),
        (
            EVEN,
            "by_expect",
            "assertion",
            "result.expect_err",
            "three is odd",
        ),
        (
            EVEN,
            "by_question_mark",
            "assertion",
            "even(4)?",
            "4 is odd",
        ),
        (EVEN, "by_panic", "assertion", "panic!", "four is even"),
        (
            WITHDRAW,
            "by_should_panic",
            "assertion",
            "#[should_panic(",
            "did not panic",
        ),
        (
            "a box holds more",
            "of_a_constant",
            "assertion",
            "assert_eq!(PER_BOX, 6)",
            "left: 7",
        ),
        (
            "a refund overflows",
            SMOKE,
            "panic",
            "paid - fee",
            "overflow",
        ),
        (
            "the code's own assertion fails",
            SMOKE,
            "panic",
            "assert!(count > 0",
            "the stock is empty",
        ),
        (
            "the caller is blamed",
            SMOKE,
            "panic",
            "shelf(2)",
            "no such shelf",
        ),
        (
            "a worker overflows",
            "only_waits_for_a_thread",
            "panic",
            "given - price",
            "overflow",
        ),
        ("a countdown never ends", SMOKE, "hang", "nowhere", ""),
        ("a countdown aborts", SMOKE, "crash", "nowhere", ""),
        (
            "a buffer is too large",
            SMOKE,
            "memory",
            "nowhere",
            "allocation",
        ),
    ] {
        let mut killers = each(&fault(&SEEN.evidence, name)["killers"]);
        let kill = killers
            .find(|it| it["test"] == test_index(test))
            .expect(test);
        let line = kill["at"].as_str().map_or("nowhere", |at| &lines[at]);
        let says = kill["message"].as_str().unwrap_or_default();
        assert!(
            kill["cause"] == cause && line.starts_with(code) && says.contains(message),
            "{name}, {test}: {kill}"
        );
    }
}

#[test]
fn the_assertion_score_leaves_out_faults_that_no_check_catches() {
    let (faults, findings) = (&SEEN.evidence["faults"], &SEEN.evidence["findings"]);
    let share = |counts: fn(&Value) -> bool| {
        let caught = each(faults).filter(|fault| each(&fault["killers"]).any(counts));
        100.0 * caught.count() as f64 / each(faults).count() as f64
    };
    let shares = [share(|_| true), share(|kill| kill["cause"] == "assertion")];
    assert!(shares[1] < shares[0]);
    for (key, share) in ["score", "assertion_score"].into_iter().zip(shares) {
        assert!(
            (findings[key].as_f64().unwrap() - share).abs() < 0.1,
            "{key}"
        );
    }
}

#[test]
fn tests_and_functions_that_prove_nothing_are_named() {
    let findings = &SEEN.evidence["findings"];
    for (key, expected) in [
        (
            "tests_that_kill_nothing",
            ["only_prints", "reaches_no_fault"],
        ),
        ("tests_with_no_check", ["only_prints", "only_runs_the_code"]),
        (
            "tests_that_only_panic",
            ["only_runs_the_code", "only_waits_for_a_thread"],
        ),
    ] {
        assert_eq!(test_names(&findings[key]), expected, "{key}");
    }
    let unchecked = each(&findings["unchecked_functions"]).map(|it| text(&it["function"]));
    assert_eq!(
        Vec::from_iter(unchecked).join(", "),
        "buffer, change, countdown, refund, shelf, stock, <impl fmt::Debug for Till>::fmt, hash"
    );
}

#[test]
fn survivors_say_what_was_seen_and_noise_comes_last() {
    let survivors = each(&SEEN.evidence["findings"]["survivors"]);
    let survivors = Vec::from_iter(survivors.map(|it| (entry("faults", &it["fault"]), &it["why"])));
    for (name, expected) in [
        ("replace + with - in never_called", "unreached"),
        ("a rare branch is wrong", "unreached"),
        ("replace > with >= in withdraw", "never-differs"),
        ("the limit itself fits", "never-differs"),
        ("replace ^ with & in hash", "unnoticed"),
        ("replace hash -> u32 with 0", "reached"),
    ] {
        let (_, why) = survivors
            .iter()
            .find(|(it, _)| it["name"] == name)
            .expect(name);
        assert_eq!(**why, expected, "{name}");
    }
    assert!(
        SEEN.terminal
            .contains("`len` was never equal to `limit` here")
    );
    assert!(
        SEEN.unnoticed
            .contains("weak::only_prints: the value differs, and no check notices")
    );
    let noise = survivors.iter().skip_while(|(it, _)| it["noise"].is_null());
    assert_eq!(
        Vec::from_iter(noise.map(|(it, _)| &it["noise"])),
        [
            "`mine` and `theirs` are known to differ here",
            "it changes only `Debug` output"
        ]
    );
}

#[test]
fn a_partial_run_claims_only_what_it_saw() {
    let full = statuses(&SEEN.evidence);
    for evidence in [&SEEN.filtered, &SEEN.first_kill] {
        let partial = statuses(evidence);
        for (place, &status) in &partial {
            let is_sound = status == "unknown"
                || status == full[place] && ["fires", "never-ran"].contains(&status);
            assert!(is_sound, "{place} is {status}");
        }
        assert!(partial.values().any(|&status| status == "fires"));
        assert_eq!(evidence["findings"]["tests_that_kill_nothing"], Value::Null);
        assert_eq!(evidence["findings"]["tests_that_only_panic"], Value::Null);
    }
    assert_eq!(
        SEEN.filtered["findings"]["unchecked_functions"],
        Value::Null
    );
    assert_eq!(SEEN.first_kill["findings"]["ranking"], Value::Null);
}

#[test]
fn the_document_outlasts_another_run_and_moved_lines() {
    assert_eq!(SEEN.documents[0], SEEN.documents[1]);
    assert!(SEEN.documents[0].contains("| `assert_eq!(hash, hash)` | `every_status`"));
}

#[test]
fn tests_are_ranked_by_what_they_kill() {
    let worth = |name: &str| &SEEN.ranking["tests"][test_index(name)];
    let sole = each(&worth("of_a_constant")["sole_kills"]).map(|it| &entry("faults", it)["name"]);
    assert_eq!(Vec::from_iter(sole), ["a box holds more"]);
    assert_eq!(worth("by_helper")["sole_kills"], json!([]));
    let mut groups = each(&SEEN.ranking["equal"]).map(test_names);
    assert!(groups.any(|it| it.contains(&"by_helper") && it.contains(&"by_own_macro")));

    let kept = Vec::from_iter(each(&SEEN.ranking["covering_set"]));
    for fault in each(&SEEN.evidence["faults"]).filter(|it| it["killers"] != json!([])) {
        assert!(
            each(&fault["killers"]).any(|it| kept.contains(&&it["test"])),
            "{fault}"
        );
    }
    let apfdc = |order: &str| SEEN.ranking[order]["apfdc"].as_f64().unwrap();
    assert!(apfdc("ranked") > apfdc("default"));
    assert!(SEEN.views["tests"].contains("APFDc"));
    let filter = &SEEN.views["tests --nextest"];
    assert!(
        filter.contains("of_a_constant") && !filter.contains("only_prints"),
        "{filter}"
    );
    assert!(SEEN.views["tests --budget 1h --nextest"].contains("only_prints"));
}

#[test]
fn a_test_is_explained_with_its_checks() {
    let explained = &SEEN.views["explain every_status"];
    for words in [
        "Doubling is checked twice over.",
        "assert_eq!(hash, hash) (inert)",
        "assert_ne!(hash, 0) (masked)",
        "assert_ne!(hash, wrong) (never ran)",
        "replace double -> u32 with 0",
    ] {
        assert!(explained.contains(words), "no `{words}` in:\n{explained}");
    }
}

#[test]
fn a_filtered_run_mutes_no_check_and_a_whole_one_makes_up_for_it() {
    let project = Project::with_lib(
        "pub fn sum(a: u8, b: u8) -> u8 { a + b }
        pub fn other() -> bool { true }
        #[test] fn t() {
            assert_eq!(sum(3, 2), 5);
            assert_eq!(sum(5, 1), 6);
        }",
    );
    let mutate = |more: &[&str]| {
        project.run(&[&["mutate", "--families=classic", "--out=out"], more].concat());
        let log = project.read("target/touchstone/debug.log");
        let evidence = project.json("out/evidence.json");
        let status = evidence["assertions"][1]["status"].clone();
        (log.contains("with its assertions muted"), status)
    };
    assert_eq!(mutate(&["--re=sum"]), (false, Value::Null));
    assert_eq!(mutate(&[]), (true, json!("masked")));
    assert_eq!(mutate(&[]), (false, json!("masked")));
}
