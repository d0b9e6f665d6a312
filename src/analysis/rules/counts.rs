//! How many rules are named, and how many are enforced.

use crate::analysis::grouped;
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
        for entry in rules {
            counts.total += 1;
            counts.named += usize::from(!entry.rule.mentions.is_empty());
            counts.enforced += usize::from(entry.is_enforced());
            counts.unknown += usize::from(entry.status.is_none());
        }
        counts
    }

    /// Sorted by the spec's path.
    pub fn by_spec(evidence: &Evidence) -> BTreeMap<&str, RuleCounts> {
        let specs = grouped(evidence.rules.iter().map(|it| (it.rule.file.as_str(), it)));
        let count = |(spec, rules)| (spec, RuleCounts::of(rules));
        specs.into_iter().map(count).collect()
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
