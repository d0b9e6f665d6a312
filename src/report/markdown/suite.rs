//! What each test is worth, and the checks that do no work.

use super::book::Block;
use super::escape::code;
use super::generated::Marks;
use super::parts::{codes, name, prose, row, table_head};
use crate::evidence::{AssertionStatus, Evidence, FaultEntry, Ranking};
use crate::report::phrases::{assertion_counts, assertions_with, weak_tests, weaknesses};
use crate::report::test_names::TestNames;
use crate::report::words::count;
use itertools::{Itertools, chain};

/// Beyond these, a test's generated sole kills are left to the pages of their files.
const MAX_SOLE_KILLS: usize = 5;

pub fn tests(evidence: &Evidence, names: &TestNames, marks: &Marks) -> Vec<Block> {
    let mut named = vec![Vec::new(); evidence.tests.len()];
    let is_listed = |it: &&FaultEntry| it.claims.is_some() && it.faced_every_test();
    for fault in evidence.faults.iter().filter(is_listed) {
        for killer in fault.kills().iter().filter(|_| !fault.is_equivalent()) {
            named[killer.test as usize].push(fault);
        }
    }
    let mut twin = vec![None; evidence.tests.len()];
    for group in evidence.findings.ranking.iter().flat_map(|it| &it.equal) {
        let group = names.sorted(group.iter().copied());
        for &test in &group {
            twin[test as usize] = group.iter().copied().find(|&other| other != test);
        }
    }

    let block = |test: u32| {
        let mut text = format!("### {}\n\n", code(names.get(test)));
        let doc = evidence.tests[test as usize].doc.as_deref();
        if let Some(doc) = doc.map(prose).filter(|doc| !doc.is_empty()) {
            text += &format!("> {doc}\n\n");
        }
        let named = &named[test as usize];
        let mut facts = Vec::new();
        if !named.is_empty() {
            let faults = count(named.len(), "named fault");
            facts.push(format!("It fails on {faults}:{}", listed(named)));
        }
        if let Some(ranking) = &evidence.findings.ranking {
            let worth = &ranking.tests[test as usize];
            let generated = worth.kills as usize - named.len();
            if generated > 0 {
                let (faults, mark) = (count(generated, "generated fault"), marks.get(test));
                facts.push(format!("It fails on {faults}, under the mark `{mark}`."));
            }
            facts.extend(sole_kills(evidence, ranking, test));
            let known = |other: u32| code(names.get(other));
            facts.extend(match (worth.subsumed_by, twin[test as usize]) {
                (Some(other), _) => Some(format!("{} kills all of these, and more.", known(other))),
                (None, Some(other)) => Some(format!("{} kills the same faults.", known(other))),
                (None, None) => None,
            });
        }
        let weaknesses = weaknesses(evidence, test).into_iter();
        facts.extend(weaknesses.map(|weakness| format!("**It {weakness}.**")));
        text.extend(facts.iter().map(|fact| format!("- {fact}\n")));
        Block::new(text)
    };
    let all = names.sorted(0..evidence.tests.len() as u32);
    let introduction = Block::new(
        "What each test guards, in the words of its doc comment, and what it was seen to catch. \
         The pages of generated faults show a test by its name or its mark.",
    );
    chain([introduction], all.into_iter().map(block)).collect()
}

fn listed(faults: &[&FaultEntry]) -> String {
    // Generated faults can share a name.
    let item = |fault: &&FaultEntry| match fault.claims {
        Some(_) => format!("\n  - {}", name(fault)),
        None => format!("\n  - {} ({})", name(fault), code(&fault.id)),
    };
    String::from_iter(faults.iter().map(item))
}

fn sole_kills(evidence: &Evidence, ranking: &Ranking, test: u32) -> Option<String> {
    let sole = ranking.tests[test as usize].sole_kills.iter();
    let sole = Vec::from_iter(sole.map(|&fault| &evidence.faults[fault as usize]));
    let named = sole.iter().filter(|fault| fault.claims.is_some()).count();
    let (shown, rest) = sole.split_at(sole.len().min(named + MAX_SOLE_KILLS));
    let more = match rest.len() {
        0 => String::new(),
        more => format!("\n  - and {more} more"),
    };
    (!shown.is_empty()).then(|| format!("**Only it catches:**{}{more}", listed(shown)))
}

pub fn weak_spots(evidence: &Evidence, names: &TestNames) -> Vec<Block> {
    let counts = assertion_counts(evidence);
    let mut blocks = vec![Block::new(format!("Assertions in the suite: {counts}."))];
    let head = "### Functions that run but are not checked\n\n\
                The whole body of each can be replaced, and nothing fails.\n\n";
    for unchecked in evidence.findings.unchecked_functions.iter().flatten() {
        let (function, file) = (code(&unchecked.function), code(&unchecked.file));
        blocks.push(Block::under(head, format!("- {function} in {file}\n")));
    }
    for (title, tests) in weak_tests(evidence) {
        for test in names.sorted(tests.iter().copied()) {
            let item = format!("- {}\n", code(names.get(test)));
            blocks.push(Block::under(format!("### {title}\n\n"), item));
        }
    }
    let statuses = [
        (
            AssertionStatus::NeverRan,
            "Assertions that never ran",
            "No test gets to them.",
        ),
        (
            AssertionStatus::Inert,
            "Inert assertions",
            "They run, and no fault makes them fail.",
        ),
        (
            AssertionStatus::Masked,
            "Masked assertions",
            "They would fail too, but an earlier one always does first.",
        ),
    ];
    for (status, title, meaning) in statuses {
        let columns = table_head(&["Assertion", "In"], 2);
        let head = format!("### {title}\n\n{meaning}\n\n{columns}");
        let rows = assertions_with(evidence, status).into_iter().map(|check| {
            let place = codes(check.function.iter().chain([&check.file]));
            (code(&check.text), place)
        });
        for (times, (mut text, place)) in rows.dedup_with_count() {
            if times > 1 {
                text += &format!(" ({times} times)");
            }
            blocks.push(Block::under(&head, row([text, place])));
        }
    }
    blocks
}
