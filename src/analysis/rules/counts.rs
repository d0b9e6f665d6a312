//! How many rules are named, and how many are enforced.

use crate::evidence::{Evidence, RuleEntry};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleCounts {
    pub total: usize,
    /// Some code or test names them. This is all that a tracing tool would ask.
    pub named: usize,
    pub enforced: usize,
    /// The run left out what would decide them.
    pub unknown: usize,
}

impl RuleCounts {
    pub fn of<'a>(rules: impl IntoIterator<Item = &'a RuleEntry>) -> RuleCounts {
        let mut counts = RuleCounts::default();
        rules.into_iter().for_each(|entry| counts.add(entry));
        counts
    }

    /// Sorted by the spec's path.
    pub fn by_spec(evidence: &Evidence) -> BTreeMap<&str, RuleCounts> {
        let mut specs: BTreeMap<&str, RuleCounts> = BTreeMap::new();
        for entry in &evidence.rules {
            specs.entry(&entry.rule.file).or_default().add(entry);
        }
        specs
    }

    fn add(&mut self, entry: &RuleEntry) {
        self.total += 1;
        self.named += usize::from(!entry.rule.mentions.is_empty());
        self.enforced += usize::from(entry.is_enforced());
        self.unknown += usize::from(entry.status.is_none());
    }
}

impl std::fmt::Display for RuleCounts {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (named, enforced, total) = (self.named, self.enforced, self.total);
        write!(
            out,
            "{named} of {total} named, {enforced} of {total} enforced"
        )?;
        if self.unknown > 0 {
            write!(out, ", {} unknown", self.unknown)?;
        }
        Ok(())
    }
}
