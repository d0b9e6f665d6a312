//! Rules and the gate, on `tests/projects/specs`.

use crate::support::{Project, Run, fault, killers};
use serde_json::Value;

const OUT: &str = "target/touchstone/out";
const PATTERN_FAULT: &str =
    "replace balance.checked_add(entry) with Some(balance.wrapping_add(entry)) in deposit";

fn mutate(project: &Project) -> Run {
    project.run(&["mutate", "--no-doctests"])
}

fn evidence(project: &Project) -> Value {
    project.json(&format!("{OUT}/evidence.json"))
}

#[track_caller]
fn edit(project: &Project, path: &str, old: &str, new: &str) {
    let text = project.read(path);
    assert!(text.contains(old), "no `{old}` in {path}");
    project.write(path, text.replacen(old, new, 1));
}

fn append(project: &Project, path: &str, more: &str) {
    project.write(path, format!("{}\n{more}\n", project.read(path)));
}

#[test]
fn one_run_links_every_rule_and_feeds_every_report() {
    let project = Project::copy_of("projects/specs");
    mutate(&project)
        .exits(2)
        .says("8 of 9 named, 2 of 9 enforced");
    rules_get_their_statuses(&project);
    every_format_names_a_survivor(&project);
    github_actions_is_noticed(&project);
    stale_documents_and_evidence_are_refused(&project);
}

fn rules_get_their_statuses(project: &Project) {
    let evidence = evidence(project);
    let rules = evidence["rules"].as_array().unwrap().iter();
    let statuses = rules.map(|it| format!("{} {}", it["id"], it["status"]).replace('"', ""));
    assert_eq!(
        Vec::from_iter(statuses).join(", "),
        "K1 enforced, K2 named, K3 incidental, K4 inert, K5 inert, K6 named, K7 named, K8 enforced, K18 absent"
    );
    let shown = project.run(&["specs"]).exits(0).stdout;
    let claims = shown
        .lines()
        .filter(|line| line.contains(" says it covers ") || line.contains(", but only tests"));
    assert_eq!(
        Vec::from_iter(claims.map(|line| line.split(',').next().unwrap())),
        [
            "an_empty_ledger_is_worth_nothing says it covers K1",
            "a_snapshot_has_the_total says it covers K4",
            "hashing_is_quick says it covers K5",
            "AuditTrail implements K6",
        ]
    );
    assert!(shown.contains("K81, which no spec defines; the nearest id is K8"));
    project
        .run(&["explain", "K1"])
        .exits(0)
        .says("a_total_adds_up: fails at assert_eq!(total(&[2, 3]), 5)")
        .says("Enforced without saying so by:\n    a_snapshot_has_the_total");
    project
        .run(&["explain", "K8"])
        .exits(0)
        .says("rests on 6 generated faults");

    let page = project.read(&format!("{OUT}/specs.md"));
    let links = Vec::from_iter(
        page.split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap()),
    );
    assert!(links.contains(&"../../../scenarios/closing.yaml"));
    for link in links {
        assert!(project.path(&format!("{OUT}/{link}")).is_file(), "{link}");
    }
}

fn every_format_names_a_survivor(project: &Project) {
    assert_eq!(
        fault(&evidence(project), PATTERN_FAULT)["family"],
        "wrapping"
    );
    for (format, file) in [
        ("markdown", "evidence.md"),
        ("sarif", "touchstone.sarif"),
        ("junit", "junit.xml"),
        ("gitlab", "gl-code-quality-report.json"),
        ("stryker", "mutation-report.json"),
        ("mutants-out", "mutants.out/missed.txt"),
    ] {
        project.run(&["report", "--format", format]).exits(0);
        let report = project.read(&format!("{OUT}/{file}"));
        assert!(
            report.contains("balance.wrapping_add(entry)"),
            "{format}: {report}"
        );
    }
    project.run(&["report"]).exits(0).says(PATTERN_FAULT);
    project.run(&["gate", "--format", "html"]).exits(2);
    assert!(
        project
            .read(&format!("{OUT}/report.html"))
            .contains("</html>")
    );
}

fn github_actions_is_noticed(project: &Project) {
    assert!(!project.run(&["gate"]).exits(2).stdout.contains("::error"));
    let mut gate = project.command(&["gate"]);
    gate.env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", project.path("target/summary.md"));
    Run::from(gate.output().unwrap())
        .exits(2)
        .says("::error file=src/lib.rs,line=10,");
    assert!(project.read("target/summary.md").contains("K18"));
}

fn stale_documents_and_evidence_are_refused(project: &Project) {
    let check = || project.run(&["report", "--check"]);
    check().exits(0);
    edit(project, &format!("{OUT}/specs.md"), "2 of 9", "9 of 9");
    check().exits(2).says("specs.md` is stale");
    project.run(&["report", "--format", "markdown"]).exits(0);
    check().exits(0);
    for (path, old, new) in [
        ("src/lib.rs", "rotate_left(7)", "rotate_left(8)"),
        ("specs/ledger.md", "- K2:", "- K22:"),
        ("mutants.toml", "replace = \"0\"", "replace = \"1\""),
    ] {
        edit(project, path, old, new);
        project.run(&["gate"]).exits(1).says("other sources");
        project.run(&["accept"]).exits(1).says("other sources");
        check().exits(2);
        edit(project, path, new, old);
    }
    check().exits(0);
}

#[test]
fn survivors_are_accepted_closed_and_pruned() {
    let project = Project::copy_of("projects/specs");
    let config = project.read("mutants.toml");
    let sound = config
        .split("[[fault]]\nname = \"a snapshot")
        .next()
        .unwrap();
    project.write(
        "mutants.toml",
        format!("{sound}[[gate.check]]\nkind = \"rules\"\nbinds = 2999-01-01\n"),
    );
    mutate(&project).exits(2).says("2999-01-01");
    project.write("target/old.json", evidence(&project).to_string());

    let id = fault(&evidence(&project), PATTERN_FAULT)["id"].clone();
    project
        .run(&[
            "accept",
            id.as_str().unwrap(),
            "--equivalent",
            "no balance is that large",
        ])
        .exits(0);
    project.run(&["gate"]).exits(2).says("1 accepted");
    project.run(&["accept"]).exits(0);
    project.run(&["gate"]).exits(0);
    assert!(
        project
            .read("mutants-accepted.toml")
            .contains("no balance is that large")
    );

    edit(&project, "src/lib.rs", "fn receipt", "fn bill");
    edit(
        &project,
        "src/lib.rs",
        "balance.checked_add",
        "let entry = entry.min(99);\n    balance.checked_add",
    );
    edit(
        &project,
        "tests/rules.rs",
        "println!(\"{}\", hash(3));",
        "assert_eq!(hash(1), 128);",
    );
    edit(
        &project,
        "tests/rules.rs",
        "assert_eq!(snapshot(&[2, 3]).total, 5);",
        "snapshot(&[2, 3]);",
    );
    mutate(&project)
        .exits(2)
        .says("1 neither caught nor accepted")
        .says("changed since it was accepted as equivalent");
    project
        .run(&["report", "--against", "target/old.json"])
        .exits(0)
        .says("Closed survivors (2)")
        .says("a_snapshot_has_the_total now passes");
    assert!(
        project
            .read("mutants-accepted.toml")
            .contains("replace hash")
    );
    project.run(&["accept", "--prune"]).exits(0);
    assert!(
        !project
            .read("mutants-accepted.toml")
            .contains("replace hash")
    );
}

#[test]
fn an_explained_fault_can_be_pasted_and_held_to_expectations() {
    let project = Project::copy_of("projects/specs");
    let name = "replace * with + in discounted";
    let explained = project.run(&["explain", name]).exits(0).stdout;
    let table = &explained[explained.find("[[fault]]").unwrap()..];
    let expectations = "killed_by = [\"a_total_adds_up\"]\nspares = [\"a_tenth_comes_off\"]";
    append(&project, "mutants.toml", &format!("{table}{expectations}"));
    edit(
        &project,
        "mutants.toml",
        "replace = \"fee\"",
        "replace = \"fee\"\nequivalent = \"fees are small\"",
    );
    let run = mutate(&project).exits(2);
    let complains = |fault: &str, words: &str| {
        run.stdout
            .lines()
            .any(|it| it.contains(fault) && it.contains(words))
    };
    assert!(
        complains(name, "a_total_adds_up") && complains(name, "a_tenth_comes_off"),
        "{}",
        run.stdout
    );
    assert!(
        complains("a fee is not capped", "equivalent"),
        "{}",
        run.stdout
    );
    assert!(
        !complains("a total skips the first entry", ""),
        "{}",
        run.stdout
    );

    let evidence = evidence(&project);
    let pasted = fault(&evidence, name);
    assert_eq!(
        [&pasted["family"], &pasted["also_in"][0]],
        ["named", "classic"]
    );
    assert_eq!(killers(&evidence, pasted), ["a_tenth_comes_off"]);

    edit(
        &project,
        "mutants.toml",
        "[\"a_fee_is_taken\"]",
        "[\"a_fee_is_token\"]",
    );
    project
        .run(&["mutate", "--no-doctests", "--families", "named"])
        .exits(1)
        .says("a_fee_is_token");
}

#[test]
fn a_config_that_would_check_nothing_is_an_error() {
    for (old, new, words) in [
        ("[specs]", "[specs]\nrule = 'Q\\d+'", "Q\\d+"),
        ("specs/*.md", "rules/*.md", "rules/*.md"),
        ("[\"K3\"]", "[\"K33\"]", "K33"),
        ("checked_add", "checked_pow", "checked_pow"),
    ] {
        let project = Project::copy_of("projects/specs");
        edit(&project, "mutants.toml", old, new);
        mutate(&project).exits(1).says(words);
    }
}
