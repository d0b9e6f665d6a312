use super::pages;
use crate::analysis::{GateLine, GateOutcome, GateReport, accept_all, analyse};
use crate::evidence::sample::{evidence, fault};
use crate::evidence::{Accepted, Evidence};
use crate::model::{Cause, Engine, Verdict};
use crate::report::Gated;
use crate::report::sample::{check_expected, showcase, showcase_with};
use pulldown_cmark::{Event, Options, Parser, Tag};
use std::collections::BTreeSet;

fn document(evidence: &Evidence) -> Vec<(String, String)> {
    let line = GateLine {
        name: "survivors".into(),
        outcome: GateOutcome::Failed,
        summary: "2 of them".into(),
        details: Vec::new(),
    };
    let gate = GateReport {
        lines: vec![line],
        ..GateReport::default()
    };
    pages(&Gated::new(evidence, &gate, &Accepted::default()))
}

fn events(page: &str) -> Parser<'_> {
    Parser::new_ext(page, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
}

#[test]
fn the_document_reads_as_expected() {
    let pages = document(&showcase()).into_iter();
    let pages = pages.map(|(path, text)| format!("======== {path}\n{text}"));
    check_expected("evidence.txt", &String::from_iter(pages));
}

#[test]
fn accepted_survivors_leave_the_front_page() {
    let mut evidence = evidence(&["t"], [fault("known debt")]);
    analyse(&mut evidence);
    let accepted = accept_all(&evidence, &Accepted::default()).accepted;
    let pages = pages(&Gated::new(&evidence, &GateReport::default(), &accepted));
    assert!(!pages[0].1.contains("known debt"));
    let page = pages
        .iter()
        .find(|it| it.0.ends_with("accepted-survivors.md"));
    assert!(page.unwrap().1.contains("Accepted as debt."));
}

#[test]
fn faults_of_one_name_are_told_apart_by_their_lines() {
    let twin = |line: &str| {
        fault(line)
            .with(|it| (it.name, it.patch) = ("twin".into(), it.patch.replace("a - b", line)))
    };
    let pages = document(&evidence(&["t"], [twin("one"), twin("two")]));
    let page = &pages.iter().find(|it| it.0.contains("in-src")).unwrap().1;
    assert!(
        page.contains("`twin`: `+ one`") && page.contains("`twin`: `+ two`"),
        "{page}"
    );
}

#[test]
fn what_varies_between_runs_changes_no_byte() {
    let mut other = showcase();
    other.fingerprint += "0";
    other.scope.toolchain += "rustc 2";
    other.notices.clear();
    other.files[1].reason = Some("line 4: expected `;`".into());
    other.scope.tests_left_out[0].name = "src/lib.rs - slow (line 70)".into();
    other.tests[2].name = "src/lib.rs - add (line 10)".into();
    other.tests[0].seconds = 9.0;
    other.tests.reverse();
    other
        .assertions
        .iter_mut()
        .for_each(|check| check.line += 7);
    for fault in &mut other.faults {
        (fault.line, fault.engine) = (72, Some(Engine::Rebuild));
        fault.reason = Some("error at src/lib.rs:72".into());
        fault.patch = fault
            .patch
            .replace("1,3", "71,3")
            .replace(" }", " } // edited");
        fault
            .reached_by
            .iter_mut()
            .flatten()
            .for_each(|test| *test = 3 - *test);
        if fault.verdict == Verdict::Timeout {
            fault.verdict = Verdict::Killed;
        }
        for killer in fault.killers.iter_mut().flatten() {
            killer.test = 3 - killer.test;
            (killer.at, killer.message) = (None, Some("another message".into()));
            if killer.cause == Cause::Hang {
                killer.cause = Cause::Memory;
            }
        }
        fault
            .killers
            .iter_mut()
            .for_each(|killers| killers.reverse());
    }
    analyse(&mut other);
    assert_eq!(document(&other), document(&showcase()));
}

#[test]
fn odd_names_stay_text() {
    // Every element of the pages but their words and code.
    let structure = |name: &str| {
        let pages = document(&showcase_with(name));
        let events = pages.iter().flat_map(|(_, page)| events(page));
        Vec::from_iter(events.filter_map(|event| match event {
            Event::Text(_) | Event::Code(_) => None,
            Event::Start(Tag::Link { .. }) => Some("link".to_owned()),
            other => Some(format!("{other:?}")),
        }))
    };
    for name in [
        "`|<b>*x*</b>",
        "``` \\| [a](b) ~~c~~ &amp; #",
        "имя_名_ \\",
        "\n\n# a\n- b",
    ] {
        assert_eq!(structure(name), structure("x"), "{name}");
        let shown = String::from_iter(events(&document(&showcase_with(name))[0].1).filter_map(
            |event| match event {
                Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                _ => None,
            },
        ));
        let whole = format!("a sum subtracts{name}");
        assert!(name.contains('\n') || shown.contains(&whole), "{name}");
    }
}

/// Faults with 30 killers each among 300 tests; every `survivor_every`th has none.
fn large(faults: u32, files: u32, survivor_every: u32) -> Vec<(String, String)> {
    let tests =
        Vec::from_iter((0..300).map(|it| format!("groups::tests::a_removal_lowers_total_{it}")));
    let faults = (0..faults).map(|index| {
        let killers = Vec::from_iter((0..30).map(|step| (index * 13 + step * 7) % 300));
        let killers = if index % survivor_every == 0 {
            &[][..]
        } else {
            &killers
        };
        let name = format!("replace + with - in Group::apply_change_{index}");
        fault(&name).killed_by(killers).with(|it| {
            it.function = Some(format!("Group::apply_change_{}", index / 10));
            it.file = format!("src/part_{}.rs", index * files / faults);
        })
    });
    let mut large = evidence(&Vec::from_iter(tests.iter().map(String::as_str)), faults);
    analyse(&mut large);
    document(&large)
}

#[test]
fn two_thousand_faults_stay_small_enough_for_git() {
    let bytes: usize = large(2000, 10, 10).iter().map(|(_, page)| page.len()).sum();
    assert!(bytes < 700_000, "{bytes}");
}

#[test]
fn a_large_document_loses_no_fault_and_links_every_page() {
    for (faults, files) in [(4000, 1), (400, 400)] {
        let pages = large(faults, files, 2);
        let mut linked = BTreeSet::new();
        for (path, page) in &pages {
            assert!(page.len() < 450_000, "{path} has {} bytes", page.len());
            for event in events(page) {
                if let Event::Start(Tag::Link { dest_url, .. }) = event
                    && !dest_url.starts_with('#')
                {
                    let folder = if path == "evidence.md" {
                        ""
                    } else {
                        "evidence/"
                    };
                    linked.insert(format!("{folder}{dest_url}").replace("evidence/../", ""));
                }
            }
        }
        assert_eq!(linked, pages.iter().map(|(path, _)| path.clone()).collect());
        let all = String::from_iter(pages.into_iter().map(|(_, page)| page));
        assert_eq!(all.matches(" | classic | ").count(), faults as usize);
        assert_eq!(all.matches("```diff").count(), faults as usize / 2);
    }
}

#[test]
fn files_with_like_names_get_pages_of_their_own() {
    let files = [
        "src/a/b.rs",
        "src/a-b.rs",
        "src/A/b.rs",
        "../src/a/b.rs",
        "src/名.rs",
    ];
    let faults = files.map(|file| fault(file).with(|it| it.file = file.into()));
    let pages = document(&evidence(&["t"], faults));
    let paths = BTreeSet::from_iter(pages.iter().map(|(path, _)| path.to_lowercase()));
    let of_files = paths.iter().filter(|it| it.starts_with("evidence/in-"));
    assert_eq!(of_files.count(), files.len());
    assert!(paths.iter().all(|path| path.matches('/').count() <= 1));
}
