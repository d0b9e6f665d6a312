//! The checks on rules and on the tags that name them.

use super::GateDetail;
use super::finding::{Finding, also, is_reduced};
use crate::analysis::{Review, RuleCounts, proof_by, rule_shortfall};
use crate::evidence::{Evidence, RuleEntry, RuleStatus};

pub fn rules(evidence: &Evidence, review: &Review) -> Finding {
    let counts = RuleCounts::of(&evidence.rules);
    let mut excused = 0;
    let mut details = Vec::new();
    for entry in &evidence.rules {
        if entry.is_enforced() || (entry.status.is_none() && is_reduced(evidence)) {
            continue;
        }
        if is_excused(evidence, entry, review) {
            excused += 1;
            continue;
        }
        let (id, status) = (&entry.rule.id, entry.status_word());
        let why = rule_shortfall(evidence, entry).unwrap_or_default();
        let text = format!("{id} is {status}: {why}");
        details.push(detail(text, &entry.rule.file, entry.rule.line));
    }
    let passes = details.is_empty();
    Finding {
        passes: (!passes || counts.unknown == 0).then_some(passes),
        summary: format!(
            "{counts}{}",
            also(excused, "inert only through accepted survivors")
        ),
        details,
    }
}

/// It would be enforced but for survivors that are accepted, or for faults that do not bind yet.
fn is_excused(evidence: &Evidence, entry: &RuleEntry, review: &Review) -> bool {
    let faults = entry.faults.iter();
    let faults = faults.map(|&index| &evidence.faults[index as usize]);
    let rest: Vec<_> = faults
        .filter(|fault| !review.accepts(fault) && !review.does_not_bind(fault))
        .collect();
    // With none left, nothing shows that a test would notice the rule being broken.
    matches!(
        entry.status,
        Some(RuleStatus::Inert | RuleStatus::Incidental)
    ) && (!rest.is_empty() || is_reduced(evidence))
        && rest.iter().all(|fault| match proof_by(fault) {
            Some(proof) => proof == RuleStatus::Enforced,
            None => is_reduced(evidence),
        })
}

pub fn overclaims(evidence: &Evidence) -> Finding {
    let mut details = Vec::new();
    let mut unsure = 0;
    for entry in &evidence.rules {
        let could_be_judged = entry.status.is_none() || !entry.faults.is_empty();
        unsure += usize::from(entry.overclaims.is_none() && could_be_judged);
        for &test in entry.overclaims.iter().flatten() {
            let (test, id) = (&evidence.tests[test as usize], &entry.rule.id);
            let name = &test.stable_name;
            details.push(GateDetail {
                text: format!("{name} says it covers {id}, and kills none of its faults"),
                at: test.file.clone().zip(test.line),
                fault: None,
            });
        }
    }
    let passes = details.is_empty() && unsure == 0;
    let is_known = !details.is_empty() || unsure == 0 || !is_reduced(evidence);
    let unchecked = "of the rules unchecked, for want of all their faults and killers";
    Finding {
        passes: is_known.then_some(passes),
        summary: format!("{} found{}", details.len(), also(unsure, unchecked)),
        details,
    }
}

pub fn tags(evidence: &Evidence) -> Finding {
    let unknown = evidence.specs.unknown_tags.iter();
    let details: Vec<_> = unknown
        .map(|tag| detail(tag.to_string(), &tag.file, tag.line))
        .collect();
    Finding {
        passes: Some(details.is_empty()),
        summary: format!("{} for rules that do not exist", details.len()),
        details,
    }
}

fn detail(text: String, file: &str, line: u32) -> GateDetail {
    GateDetail {
        text,
        at: Some((file.to_owned(), line)),
        fault: None,
    }
}
