//! Which tests a `covers:` tag speaks for, and whether they live up to it.

use super::meant_kills;
use crate::evidence::{FaultEntry, TestEntry};
use crate::model::{Mention, MentionKind, Rule};
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap};

pub struct Claimants<'a> {
    tests: &'a [TestEntry],
    by_file: HashMap<&'a str, Vec<u32>>,
    /// Tests that a macro makes have no place, so they are found by each part of their path.
    by_segment: HashMap<&'a str, Vec<u32>>,
}

impl<'a> Claimants<'a> {
    pub fn new(tests: &'a [TestEntry]) -> Claimants<'a> {
        let mut by_file: HashMap<&str, Vec<u32>> = HashMap::new();
        let mut by_segment: HashMap<&str, Vec<u32>> = HashMap::new();
        for (test, index) in tests.iter().zip(0..) {
            match &test.file {
                Some(file) => by_file.entry(file).or_default().push(index),
                None => {
                    for segment in test.stable_name.split("::").collect::<BTreeSet<_>>() {
                        by_segment.entry(segment).or_default().push(index);
                    }
                }
            }
        }
        Claimants {
            tests,
            by_file,
            by_segment,
        }
    }

    /// The tests inside the item or file that a mention stands on.
    pub fn of(&self, mention: &Mention) -> Vec<u32> {
        let in_file = self.by_file.get(mention.file.as_str());
        let mut inside = in_file.cloned().unwrap_or_default();
        let Some(item) = &mention.item else {
            return inside;
        };
        let test = |index: u32| &self.tests[index as usize];
        let lines = item.line..=item.end_line;
        inside.retain(|&index| test(index).line.is_some_and(|line| lines.contains(&line)));

        let path = format!("::{}::", item.path);
        let name = item.path.rsplit("::").next().unwrap_or_default();
        let unplaced = self.by_segment.get(name).into_iter().flatten().copied();
        let unplaced = unplaced.filter(|&index| {
            let whole = format!("::{}::", test(index).stable_name);
            // Every file may have a module `tests`: the file's own name must tell them apart.
            whole.contains(&path) && (name != "tests" || is_of_file(test(index), &mention.file))
        });
        inside.extend(unplaced);
        inside
    }

    /// A tag on a module or a file is true if any of its tests kills a fault.
    pub(super) fn overclaims(&self, rule: &Rule, faults: &[&FaultEntry]) -> Vec<u32> {
        let killers = faults.iter().flat_map(|fault| fault.kills());
        let mut killers: BTreeSet<u32> = killers.map(|killer| killer.test).collect();
        // An undecided test is not known to kill nothing.
        killers.extend(faults.iter().flat_map(|fault| fault.undecided()));
        let idle = |group: &Vec<u32>| !group.iter().any(|test| killers.contains(test));
        let tests = self.groups(rule).filter(idle).flatten();
        tests.sorted().dedup().collect()
    }

    pub(super) fn unclaimed(&self, rule: &Rule, faults: &[&FaultEntry]) -> Vec<u32> {
        let enforcing = faults.iter().flat_map(|fault| meant_kills(fault));
        let enforcing: BTreeSet<u32> = enforcing.map(|killer| killer.test).collect();
        let claiming: BTreeSet<u32> = self.groups(rule).flatten().collect();
        enforcing.difference(&claiming).copied().collect()
    }

    fn groups(&self, rule: &Rule) -> impl Iterator<Item = Vec<u32>> {
        let tags = rule.mentions.iter();
        let tags = tags.filter(|mention| mention.kind == MentionKind::Covers);
        tags.map(|mention| self.of(mention))
    }
}

fn is_of_file(test: &TestEntry, file: &str) -> bool {
    let file = file.trim_end_matches(".rs").trim_end_matches("/mod");
    let stem = file.rsplit('/').next().unwrap_or(file);
    match test.stable_name.split_once("tests::") {
        Some(("", _)) => matches!(stem, "lib" | "main") || stem == test.binary,
        Some((module, _)) => module.rsplit("::").nth(1) == Some(stem),
        None => false,
    }
}
