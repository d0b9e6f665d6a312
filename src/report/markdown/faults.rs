//! The faults that are shown in full: survivors, campaigns and equivalent faults.

use super::book::Block;
use super::escape::{code, text};
use super::overview::suite;
use super::parts::{codes, name, outcome, patch, place, prose, row, table_head};
use crate::analysis::{Tally, survival};
use crate::evidence::{Evidence, FaultEntry};
use crate::model::{Cause, Verdict};
use crate::report::Gated;
use crate::report::phrases::{MACRO_BODY, by_function, why_it_survived};
use crate::report::test_names::TestNames;
use crate::report::words::count;
use itertools::Itertools;

pub fn survivors(run: &Gated, faults: Vec<&FaultEntry>) -> Vec<Block> {
    let mut blocks = Vec::new();
    for fault in by_function(faults).into_iter().flatten() {
        let noise = fault.noise.as_ref().map_or("", |_| "Likely noise: ");
        let head = format!("### {noise}{}\n\n", place(fault));
        let mut body = format!("{} ({}): {}.", name(fault), code(&fault.id), fate(fault));
        if !fault.conditions.is_empty() {
            body += &format!(" It lies under {}.", codes(&fault.conditions));
        }
        if let Some(noise) = &fault.noise {
            body += &format!(" Likely noise: {}.", prose(noise.trim_end_matches('.')));
        }
        if let Some(how) = run.acceptance(fault) {
            body += &format!(" Accepted {}.", prose(how.trim_end_matches('.')));
        }
        body += &macro_note(fault);
        blocks.push(Block::under(head, format!("{body}\n\n{}\n", patch(fault))));
    }
    blocks
}

/// What became of a fault, killers aside.
pub fn fate(fault: &FaultEntry) -> String {
    if let Some(why) = survival(fault) {
        return prose(&why_it_survived(fault, why));
    }
    match (fault.verdict, &fault.reason) {
        (Verdict::Flaky, _) => "only unstable tests fail on it".to_owned(),
        (Verdict::Unviable, _) => "it does not build".to_owned(),
        (Verdict::NotCompiled, _) => "it is off under this configuration".to_owned(),
        (Verdict::Excluded, Some(reason)) => format!("excluded ({})", prose(reason)),
        (Verdict::Excluded, None) => "excluded".to_owned(),
        _ => "caught".to_owned(),
    }
}

fn macro_note(fault: &FaultEntry) -> String {
    match fault.in_macro_body {
        true => format!(" Note that {MACRO_BODY}."),
        false => String::new(),
    }
}

pub fn campaigns(evidence: &Evidence, names: &TestNames) -> Vec<Block> {
    let named = evidence.faults.iter().filter(|it| !it.is_equivalent());
    let named = named.filter_map(|it| Some((it.claims.as_ref()?.campaign.as_ref(), it)));
    let named = named.collect_vec();
    let mut campaigns = named.iter().copied().into_group_map();
    let declared = evidence.campaigns.iter().map(|it| &it.name);
    let order = declared.chain(named.iter().filter_map(|&(name, _)| name));
    let order = order.map(Some).chain([None]);

    let suite = suite(evidence);
    let mut blocks = Vec::new();
    for (campaign, faults) in order.filter_map(|name| campaigns.remove_entry(&name)) {
        let title = campaign.map_or("Faults in no campaign".to_owned(), |name| text(name));
        let head = format!("### {title}\n\n");
        let mut declared = evidence.campaigns.iter();
        let about = declared.find(|it| Some(&it.name) == campaign);
        let about = about.map_or(String::new(), |it| prose(&it.about) + "\n\n");
        let tally = Tally::of(faults.iter().copied());
        let method = format!(
            "{about}**{} of {} caught.** Each patch below was injected alone, into a copy of the \
             sources, and judged by {suite}, with each test in a process of its own.\n\n",
            tally.caught(),
            count(faults.len(), "fault"),
        );
        blocks.push(Block::under(&head, method));
        for fault in faults {
            let (name, rest) = (name(fault), in_full(evidence, names, fault));
            blocks.push(Block::under(&head, format!("#### {name}\n\n{rest}")));
        }
    }
    blocks
}

pub fn equivalents(evidence: &Evidence, names: &TestNames) -> Vec<Block> {
    let blocks = evidence.faults.iter().filter_map(|fault| {
        let argument = prose(fault.claims.as_ref()?.equivalent.as_ref()?);
        let refuted = match fault.verdict.is_caught() {
            true => "**The argument is wrong: a test tells the difference.**\n\n",
            false => "",
        };
        let (name, rest) = (name(fault), in_full(evidence, names, fault));
        let head = "No test can tell these from the real code, by the argument given with each. \
                    They count in no score.\n\n";
        let body = format!("### {name}\n\n> {argument}\n\n{refuted}{rest}");
        Some(Block::under(head, body))
    });
    blocks.collect()
}

/// A named fault's place, its patch and every test that kills it.
fn in_full(evidence: &Evidence, names: &TestNames, fault: &FaultEntry) -> String {
    let mut about = format!("{} ({}).", place(fault), code(&fault.id));
    if let Some(claims) = &fault.claims {
        let lists = [
            ("It breaks", &claims.breaks),
            ("It must be killed by", &claims.killed_by),
            ("It must spare", &claims.spares),
        ];
        for (words, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            about += &format!(" {words} {}.", codes(list));
        }
    }
    let result = match fault.verdict {
        verdict if verdict.is_caught() => killers(evidence, names, fault),
        verdict if verdict.is_survivor() && fault.is_equivalent() => "No test fails.\n".to_owned(),
        _ => format!("**Not caught:** {}.\n", fate(fault)),
    };
    about += &macro_note(fault);
    format!("{about}\n\n{}\n{result}\n", patch(fault))
}

fn killers(evidence: &Evidence, names: &TestNames, fault: &FaultEntry) -> String {
    if !fault.faced_every_test() {
        // Which test gets there first depends on what each costs.
        return "Caught. The run stopped at its first killer.\n".to_owned();
    }
    let mut killers = Vec::from_iter(fault.kills());
    killers.sort_by_key(|killer| names.get(killer.test));
    let title = format!("Killed by {}", count(killers.len(), "test"));
    let rows = killers.iter().map(|killer| {
        let how = match (killer.cause, killer.assertion) {
            (Cause::Assertion, Some(check)) => code(&evidence.assertions[check as usize].text),
            (cause, _) => outcome(cause).to_owned(),
        };
        row([code(names.get(killer.test)), how])
    });
    table_head(&[&title, "How it fails"], 2) + &String::from_iter(rows)
}
