//! Which rules the faults prove, and which tests claim more or less than they do.

mod claims;
mod counts;
mod proof;
#[cfg(test)]
mod tests;

pub use claims::Claimants;
pub use counts::RuleCounts;
pub use proof::{meant_kills, proof_by};

use super::{has_every_fault, has_whole_families};
use crate::evidence::{Evidence, FaultEntry, RuleEntry, RuleStatus};
use crate::model::{MentionKind, Rule, Rulebook};
use std::collections::{BTreeSet, HashMap};

/// Puts the rules into the evidence, each with its status.
pub fn link(evidence: &mut Evidence, rulebook: &Rulebook) {
    evidence.specs = rulebook.specs.clone();
    let entry = |rule: &Rule| RuleEntry {
        rule: rule.clone(),
        ..RuleEntry::default()
    };
    evidence.rules = rulebook.rules.iter().map(entry).collect();
    relink(evidence);
}

/// Judges the rules that the evidence already holds afresh, as after a merge.
pub fn relink(evidence: &mut Evidence) {
    let linker = Linker::new(evidence);
    let entries = evidence.rules.iter();
    evidence.rules = entries.map(|entry| linker.entry(&entry.rule)).collect();
}

/// Why a rule is not enforced.
pub fn rule_shortfall(evidence: &Evidence, entry: &RuleEntry) -> Option<String> {
    let culprits = |what: &str| {
        let faults = entry.faults.iter();
        let faults = faults.map(|&index| &evidence.faults[index as usize]);
        let culprits: Vec<_> = faults
            .filter(|fault| proof_by(fault) == entry.status)
            .collect();
        let (some, all) = (culprits.len(), entry.faults.len());
        match culprits[..] {
            _ if entry.by_generated => format!("{what} {some} of its {all} generated faults"),
            [fault] => format!("{what} \"{}\"", fault.name),
            _ => format!("{what} {some} of its {all} named faults"),
        }
    };
    Some(match entry.status {
        Some(RuleStatus::Enforced) => return None,
        Some(RuleStatus::Absent) => "no code or test names it".to_owned(),
        Some(RuleStatus::Named) if entry.rule.broken_by.is_empty() => {
            "no fault tries to break it".to_owned()
        }
        Some(RuleStatus::Named) => "no fault that breaks it is viable here".to_owned(),
        Some(RuleStatus::Inert) => culprits("no test catches"),
        Some(RuleStatus::Incidental) => culprits("no test's own check catches"),
        None => "this run left out faults or killers that would decide it".to_owned(),
    })
}

struct Linker<'a> {
    evidence: &'a Evidence,
    named_by_rule: HashMap<&'a str, Vec<u32>>,
    generated_by_file: HashMap<&'a str, Vec<u32>>,
    claimants: Claimants<'a>,
}

impl<'a> Linker<'a> {
    fn new(evidence: &'a Evidence) -> Linker<'a> {
        let mut named_by_rule: HashMap<&str, Vec<u32>> = HashMap::new();
        let mut generated_by_file: HashMap<&str, Vec<u32>> = HashMap::new();
        for (fault, index) in evidence.faults.iter().zip(0..) {
            match &fault.claims {
                Some(_) if fault.is_equivalent() => {}
                Some(claims) => {
                    for id in claims.breaks.iter().collect::<BTreeSet<_>>() {
                        named_by_rule.entry(id).or_default().push(index);
                    }
                }
                None => generated_by_file
                    .entry(&fault.file)
                    .or_default()
                    .push(index),
            }
        }
        Linker {
            evidence,
            named_by_rule,
            generated_by_file,
            claimants: Claimants::new(&evidence.tests),
        }
    }

    fn entry(&self, rule: &Rule) -> RuleEntry {
        let named = self.named_by_rule.get(rule.id.as_str());
        let has_named = named.is_some() || !rule.broken_by.is_empty();
        let mut mentions = rule.mentions.iter();
        let by_generated = !has_named && mentions.any(|at| at.kind == MentionKind::Implements);
        let (mut indexes, is_whole) = if by_generated {
            (self.generated_in(rule), has_every_fault(self.evidence))
        } else {
            let named = named.cloned().unwrap_or_default();
            let is_whole = self.holds_all_named(rule, &named);
            (named, is_whole)
        };
        indexes.retain(|&index| self.fault(index).verdict.is_viable());
        let faults: Vec<_> = indexes.iter().map(|&index| self.fault(index)).collect();

        let proofs: Vec<_> = faults.iter().map(|fault| proof_by(fault)).collect();
        let status = if proofs.contains(&Some(RuleStatus::Inert)) {
            Some(RuleStatus::Inert)
        } else if !is_whole {
            None
        } else if proofs.contains(&Some(RuleStatus::Incidental)) {
            Some(RuleStatus::Incidental)
        } else if !faults.is_empty() {
            (!proofs.contains(&None)).then_some(RuleStatus::Enforced)
        } else if has_named || !rule.mentions.is_empty() {
            Some(RuleStatus::Named)
        } else {
            Some(RuleStatus::Absent)
        };
        let is_measured =
            is_whole && !faults.is_empty() && faults.iter().all(|it| it.faced_every_test());
        RuleEntry {
            rule: rule.clone(),
            status,
            by_generated,
            overclaims: is_measured.then(|| self.claimants.overclaims(rule, &faults)),
            unclaimed: is_measured.then(|| self.claimants.unclaimed(rule, &faults)),
            faults: indexes,
        }
    }

    fn fault(&self, index: u32) -> &'a FaultEntry {
        &self.evidence.faults[index as usize]
    }

    fn holds_all_named(&self, rule: &Rule, named: &[u32]) -> bool {
        if has_whole_families(self.evidence) {
            // The config's own `families` can leave the named faults out of a full run.
            return rule.broken_by.is_empty() || !named.is_empty();
        }
        // The faults of `each = true` have longer names, and nothing says how many there are.
        let is_held = |name: &String| named.iter().any(|&index| self.fault(index).name == *name);
        rule.broken_by.iter().all(is_held)
    }

    fn generated_in(&self, rule: &Rule) -> Vec<u32> {
        let mut inside = BTreeSet::new();
        let mentions = rule.mentions.iter();
        for mention in mentions.filter(|mention| mention.kind == MentionKind::Implements) {
            let lines = mention.item.as_ref().map(|item| item.line..=item.end_line);
            let lines = lines.unwrap_or(0..=u32::MAX);
            let in_file = self.generated_by_file.get(mention.file.as_str());
            let in_file = in_file.into_iter().flatten().copied();
            inside.extend(in_file.filter(|&index| lines.contains(&self.fault(index).line)));
        }
        inside.into_iter().collect()
    }
}
