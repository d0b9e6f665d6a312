//! What there is to say about one rule, as an outline that the terminal and Markdown both draw.

use crate::analysis::{Claimants, is_meant, proof_by};
use crate::evidence::{Evidence, FaultEntry, Killer, RuleEntry, RuleStatus};
use crate::model::{Cause, Mention, MentionKind, Verdict};
use crate::report::words::count;
use std::collections::BTreeMap;

/// One line of the outline: a thing, a remark on it, and the check that failed.
pub struct Point<'a> {
    pub depth: usize,
    pub subject: Subject<'a>,
    pub place: Option<(&'a str, u32)>,
    pub remark: String,
    pub check: Option<&'a str>,
}

pub enum Subject<'a> {
    Heading(String),
    Code(&'a str),
    Fault(&'a FaultEntry),
}

pub struct Chain<'a> {
    evidence: &'a Evidence,
    claimants: Claimants<'a>,
}

impl<'a> Chain<'a> {
    pub fn new(evidence: &'a Evidence) -> Chain<'a> {
        Chain {
            evidence,
            claimants: Claimants::new(&evidence.tests),
        }
    }

    pub fn of(&self, entry: &'a RuleEntry) -> Vec<Point<'a>> {
        let mentions = |kind| {
            let all = entry.rule.mentions.iter();
            let mut own: Vec<_> = all.filter(|mention| mention.kind == kind).collect();
            own.dedup_by_key(|mention| (&mention.file, &mention.item));
            own.into_iter().map(|at| self.mention(entry, at)).collect()
        };
        let faults = entry.faults.iter();
        let faults: Vec<_> = faults
            .map(|&at| &self.evidence.faults[at as usize])
            .collect();
        let (title, proofs) = if entry.by_generated {
            let generated = count(faults.len(), "generated fault");
            let title =
                format!("No named fault breaks it, so it rests on {generated} in that code");
            (title, self.generated(&faults))
        } else {
            let proofs = faults.iter().flat_map(|fault| self.fault(fault));
            ("Broken by".to_owned(), proofs.collect())
        };
        let unclaimed = entry.unclaimed.iter().flatten();
        let unclaimed = unclaimed.map(|&test| self.test(1, test, String::new()));
        let sections: [(String, Vec<Point>); 5] = [
            ("Implemented by".into(), mentions(MentionKind::Implements)),
            (title, proofs),
            (
                "Said to be covered by".into(),
                mentions(MentionKind::Covers),
            ),
            ("Enforced without saying so by".into(), unclaimed.collect()),
            ("Also named in".into(), mentions(MentionKind::Bare)),
        ];
        let filled = sections
            .into_iter()
            .filter(|(_, points)| !points.is_empty());
        let section = |(title, points)| {
            let heading = point(0, Subject::Heading(title), None, String::new());
            std::iter::once(heading).chain(points)
        };
        filled.flat_map(section).collect()
    }

    fn mention(&self, entry: &RuleEntry, mention: &'a Mention) -> Point<'a> {
        let item = mention.item.as_ref();
        let mut remark = "";
        if item.is_some_and(|item| item.only_tests_use) {
            remark = "only tests use it";
        } else if mention.kind == MentionKind::Covers {
            let tests = self.claimants.of(mention);
            let overclaims = entry.overclaims.as_deref().unwrap_or_default();
            if tests.is_empty() {
                remark = "not tied to a test that ran";
            } else if tests.iter().all(|test| overclaims.contains(test)) {
                remark = "an overclaim, since it kills none of the rule's faults";
            }
        }
        let name = item.map_or(&mention.file, |item| &item.path);
        let place = Some((mention.file.as_str(), mention.line));
        point(1, Subject::Code(name), place, remark.to_owned())
    }

    fn fault(&self, fault: &'a FaultEntry) -> Vec<Point<'a>> {
        let remark = match (proof_by(fault), fault.verdict) {
            (Some(RuleStatus::Enforced), _) => "",
            (Some(RuleStatus::Incidental), _) => "caught, but by no test's own check",
            (None, _) => "caught, and stopped at its first killer",
            (_, Verdict::Flaky) => "only unstable tests stand against it",
            (_, Verdict::Unreached) => "survives, since no test runs it",
            _ => "survives",
        };
        let place = Some((fault.file.as_str(), fault.line));
        let own = point(1, Subject::Fault(fault), place, remark.to_owned());
        let killers = fault.kills().iter().map(|killer| self.killer(killer));
        std::iter::once(own).chain(killers).collect()
    }

    /// There may be hundreds, so those that are caught are counted by test and check.
    fn generated(&self, faults: &[&'a FaultEntry]) -> Vec<Point<'a>> {
        let (proved, others): (Vec<&FaultEntry>, Vec<&FaultEntry>) =
            (faults.iter()).partition(|fault| proof_by(fault) == Some(RuleStatus::Enforced));
        let mut catches: BTreeMap<(u32, Option<u32>), usize> = BTreeMap::new();
        for fault in proved {
            for killer in fault
                .kills()
                .iter()
                .filter(|killer| is_meant(fault, killer))
            {
                *catches.entry((killer.test, killer.assertion)).or_default() += 1;
            }
        }
        let catches = catches.into_iter().map(|((test, check), caught)| {
            self.with_check(self.test(1, test, format!("catches {caught}")), check)
        });
        let others = others.into_iter().flat_map(|fault| self.fault(fault));
        others.chain(catches).collect()
    }

    fn killer(&self, killer: &Killer) -> Point<'a> {
        let remark = match killer.cause {
            Cause::Assertion => "fails",
            Cause::Panic => "the code panics",
            Cause::Crash | Cause::Hang | Cause::Memory => "does not finish",
            Cause::Build => "compiles where it should not, or the reverse",
        };
        let check = killer
            .assertion
            .filter(|_| killer.cause == Cause::Assertion);
        self.with_check(self.test(2, killer.test, remark.to_owned()), check)
    }

    fn test(&self, depth: usize, test: u32, remark: String) -> Point<'a> {
        let test = &self.evidence.tests[test as usize];
        let place = test.file.as_deref().zip(test.line);
        point(depth, Subject::Code(&test.stable_name), place, remark)
    }

    fn with_check(&self, mut point: Point<'a>, check: Option<u32>) -> Point<'a> {
        if let Some(check) = check.map(|check| &self.evidence.assertions[check as usize]) {
            point.place = Some((&check.file, check.line));
            point.check = Some(&check.text);
        }
        point
    }
}

/// Overclaims, items that only tests use, and tags for no rule: each with its file and line.
pub fn doubts(evidence: &Evidence) -> Vec<(String, Option<(&str, u32)>)> {
    let mut doubts = Vec::new();
    for entry in &evidence.rules {
        let id = &entry.rule.id;
        for &test in entry.overclaims.iter().flatten() {
            let test = &evidence.tests[test as usize];
            let name = &test.stable_name;
            let doubt = format!("{name} says it covers {id}, and kills none of its faults");
            doubts.push((doubt, test.file.as_deref().zip(test.line)));
        }
        for mention in &entry.rule.mentions {
            if let Some(item) = mention.item.as_ref().filter(|item| item.only_tests_use) {
                let doubt = format!("{} implements {id}, but only tests use it", item.path);
                doubts.push((doubt, Some((mention.file.as_str(), mention.line))));
            }
        }
    }
    let tags = evidence.specs.unknown_tags.iter();
    doubts.extend(tags.map(|tag| (tag.to_string(), Some((tag.file.as_str(), tag.line)))));
    doubts
}

fn point<'a>(
    depth: usize,
    subject: Subject<'a>,
    place: Option<(&'a str, u32)>,
    remark: String,
) -> Point<'a> {
    Point {
        depth,
        subject,
        place,
        remark,
        check: None,
    }
}
