//! `replay`, and the four ways in which a replay must fail.

use crate::support::{Project, Run, fault};
use serde_json::{Value, json};

/// Its test notices a fault only under the seed 7.
const LIB: &str = "\
pub fn is_adult(age: u8) -> bool {
    age >= 18
}

#[test]
fn a_child_is_no_adult() {
    if std::env::var(\"PROPTEST_RNG_SEED\").unwrap() == \"7\" {
        assert!(!is_adult(5), \"five is too young\\n::error::no command\");
    }
}
";

const KILLED: &str = "replace >= with < in is_adult";
const SURVIVOR: &str = "replace is_adult -> bool with false";

/// As if Touchstone had written the changed bundle itself.
fn sealed(mut bundle: Value, change: fn(&mut Value)) -> String {
    change(&mut bundle["replay"]);
    bundle["replay"].sort_all_objects();
    let checksum = blake3::hash(bundle["replay"].to_string().as_bytes());
    bundle["checksum"] = json!(checksum.to_string());
    bundle.to_string()
}

#[test]
fn a_replay_agrees_with_the_stored_result_and_with_nothing_else() {
    let home = Project::with_lib(LIB);
    let mut mutate = home.command(&["mutate", "--no-doctests", "--families", "classic"]);
    Run::from(mutate.env("PROPTEST_RNG_SEED", "7").output().unwrap()).exits(2);
    let evidence = home.json("target/touchstone/partial/evidence.json");
    let id = fault(&evidence, KILLED)["id"].as_str().unwrap();

    let before = home.files();
    let run = home
        .run(&["replay", SURVIVOR, "--keep"])
        .exits(0)
        .says("a_child_is_no_adult passes")
        .says("agrees with the stored result: survived");
    let mut lines = run.stdout.lines();
    let copy = lines.find_map(|line| line.strip_prefix("The patched copy is kept in "));
    let copy = copy.unwrap();
    assert!(copy.starts_with("target"), "{copy}");
    let kept = home.read(&format!("{copy}/src/lib.rs"));
    assert_eq!(kept, LIB.replace("age >= 18", "false"));
    home.run(&["replay", id])
        .exits(0)
        .says("five is too young\n| ::error::no command")
        .says("agrees with the stored result: killed");
    assert!(!home.path(copy).exists());
    assert_eq!(home.files(), before);
    home.run(&["replay", "replace >= with"])
        .exits(1)
        .says("no fault");

    home.run(&["replay", id, "--export", "fault.json"]).exits(0);
    let (text, bundle) = (home.read("fault.json"), home.json("fault.json"));
    let away = Project::with_lib(LIB);
    let replay = |text: &str| {
        away.write("fault.json", text);
        away.run(&["replay", "fault.json"])
    };
    replay(&text).exits(0).says("five is too young");

    replay(&text[..text.len() / 2]).exits(1).says("cut short");
    let edited = text.replace("\"killed\"", "\"survived\"");
    replay(&edited).exits(1).says("checksum");
    let expectation = |it: &mut Value| {
        (it["verdict"], it["tests"][0]["fails"]) = (json!("survived"), Value::Null);
    };
    replay(&sealed(bundle.clone(), expectation))
        .exits(2)
        .says("fails (assertion); as stored, it passes")
        .says("it is caught, but was stored as survived");
    let seed = |it: &mut Value| it["seeds"]["PROPTEST_RNG_SEED"] = json!("8");
    replay(&sealed(bundle, seed))
        .exits(2)
        .says("passes; as stored, it fails");
    away.write("src/lib.rs", LIB.replace("(5)", "(6)"));
    replay(&text).exits(1).says("other sources");
}
