//! What there is to say about one rule, as an outline that the terminal and Markdown both draw.

use crate::analysis::{Claimants, meant_kills, proof_by};
use crate::evidence::{Evidence, FaultEntry, Killer, RuleEntry, RuleStatus};
use crate::model::{Cause, Mention, MentionKind, Verdict};
use crate::report::words::count;
use itertools::Itertools;

/// A file and a line.
type Place<'a> = (&'a str, u32);

/// One line of the outline: a thing, a remark on it, and the check that failed.
pub struct Point<'a> {
    pub depth: usize,
    pub subject: Subject<'a>,
    pub place: Option<Place<'a>>,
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
        let unclaimed = unclaimed.map(|&test| self.test(1, test, ""));
        let mut outline = Vec::new();
        let mut section = |title: &str, points: Vec<Point<'a>>| {
            if !points.is_empty() {
                outline.push(Point::new(0, Subject::Heading(title.to_owned()), None, ""));
                outline.extend(points);
            }
        };
        section("Implemented by", mentions(MentionKind::Implements));
        section(&title, proofs);
        section("Said to be covered by", mentions(MentionKind::Covers));
        section("Enforced without saying so by", unclaimed.collect());
        section("Also named in", mentions(MentionKind::Bare));
        outline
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
        Point::new(1, Subject::Code(name), place, remark)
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
        let own = Point::new(1, Subject::Fault(fault), place, remark);
        let killers = fault.kills().iter().map(|killer| self.killer(killer));
        std::iter::once(own).chain(killers).collect()
    }

    /// There may be hundreds, so those that are caught are counted by test and check.
    fn generated(&self, faults: &[&'a FaultEntry]) -> Vec<Point<'a>> {
        let (proved, others): (Vec<&FaultEntry>, Vec<&FaultEntry>) =
            (faults.iter()).partition(|fault| proof_by(fault) == Some(RuleStatus::Enforced));
        let kills = proved.into_iter().flat_map(meant_kills);
        let catches = kills.counts_by(|killer| (killer.test, killer.assertion));
        let catches = catches.into_iter().sorted().map(|((test, check), caught)| {
            self.with_check(self.test(1, test, &format!("catches {caught}")), check)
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
        self.with_check(self.test(2, killer.test, remark), check)
    }

    fn test(&self, depth: usize, test: u32, remark: &str) -> Point<'a> {
        let test = &self.evidence.tests[test as usize];
        let place = test.file.as_deref().zip(test.line);
        Point::new(depth, Subject::Code(&test.stable_name), place, remark)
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
pub fn doubts(evidence: &Evidence) -> Vec<(String, Option<Place<'_>>)> {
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

impl<'a> Point<'a> {
    fn new(depth: usize, subject: Subject<'a>, place: Option<Place<'a>>, remark: &str) -> Self {
        Point {
            depth,
            subject,
            place,
            remark: remark.to_owned(),
            check: None,
        }
    }
}
