//! Faults, tests and rules, each with all that it refers to spelled out.

use crate::analysis::{NearestTests, survival};
use crate::evidence::{
    Evidence, FORMAT, FaultEntry, Killer, RuleEntry, RuleStatus, SuggestedTest, Survival,
};
use crate::faults::Operator;
use crate::model::{Cause, Rule, UnknownTag, Verdict};
use crate::report::phrases::{limits, weaknesses, why_it_survived};
use schemars::JsonSchema;
use serde::Serialize;

/// What `explain --json` prints: everything that has the name which was asked for.
#[derive(Default, Serialize, JsonSchema)]
pub struct Explanation<'a> {
    pub format: u32,
    pub faults: Vec<FaultRecord<'a>>,
    pub tests: Vec<TestRecord<'a>>,
    pub rules: Vec<RuleRecord<'a>>,
    pub operators: Vec<OperatorRecord>,
}

/// What `specs --json` prints.
#[derive(Serialize, JsonSchema)]
pub struct SpecsRecord<'a> {
    format: u32,
    rules: Vec<RuleRecord<'a>>,
    unknown_tags: &'a [UnknownTag],
    /// A sentence for each way in which the run measured less than the whole matrix.
    limits: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct FaultRecord<'a> {
    id: &'a str,
    name: &'a str,
    family: &'a str,
    operator: &'a str,
    function: Option<&'a str>,
    /// Relative to the workspace root.
    file: &'a str,
    line: u32,
    column: u32,
    end_line: u32,
    /// Exclusive.
    end_column: u32,
    /// A unified diff that `git apply` takes at the workspace root.
    patch: &'a str,
    /// What must hold to get here, outermost first.
    conditions: &'a [String],
    /// `null` if no run has judged it.
    verdict: Option<Verdict>,
    /// Why it is excluded, or the compiler's error if it is unviable.
    reason: Option<&'a str>,
    /// `null` unless it survived.
    why: Option<Survival>,
    /// The same in words, with what was seen.
    seen: Option<String>,
    /// Why it is likely noise, should it survive.
    noise: Option<&'a str>,
    /// The test from which one that kills it is best begun. `null` unless it survived.
    nearest_test: Option<TestPlace<'a>>,
    /// What that test showed of it, such as "comes closest, with `9 < 10`".
    sighting: Option<&'a str>,
    /// What the last `suggest` found for it.
    suggestion: Option<&'a SuggestedTest>,
    /// `null` where that could not be seen.
    reached_by: Option<Vec<TestPlace<'a>>>,
    /// The tests in which it changes a value. `null` where that could not be seen.
    differs_in: Option<Vec<TestPlace<'a>>>,
    killers: Option<Vec<KillerRecord<'a>>>,
    /// No other test can be a killer.
    killers_complete: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
struct TestPlace<'a> {
    /// What libtest or rustdoc prints.
    name: &'a str,
    package: &'a str,
    /// The cargo target's name.
    binary: &'a str,
    /// `null` if a macro makes the test.
    file: Option<&'a str>,
    line: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct KillerRecord<'a> {
    test: TestPlace<'a>,
    cause: Cause,
    /// `file:line`.
    at: Option<&'a str>,
    message: Option<&'a str>,
    /// The source of the check that failed.
    assertion: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
pub struct TestRecord<'a> {
    #[serde(flatten)]
    place: TestPlace<'a>,
    seconds: f64,
    flaky: bool,
    /// Such as `has no check`.
    weaknesses: Vec<&'static str>,
    /// The ids of the faults that it was seen to kill.
    kills: Vec<&'a str>,
    /// Those of them that no other test kills. `null` if faults stopped at a first kill.
    sole_kills: Option<Vec<&'a str>>,
    /// The ids of the survivors that it reaches.
    survivors: Vec<&'a str>,
}

#[derive(Serialize, JsonSchema)]
pub struct RuleRecord<'a> {
    #[serde(flatten)]
    rule: &'a Rule,
    /// `null` where the run left out what would decide it.
    status: Option<RuleStatus>,
    /// The faults that decide its status.
    faults: Vec<FaultRecord<'a>>,
    /// Tests that say they cover it, and kill none of its faults.
    overclaims: Option<Vec<TestPlace<'a>>>,
    /// Tests whose own check catches one of its faults, and that do not say so.
    unclaimed: Option<Vec<TestPlace<'a>>>,
}

#[derive(Serialize, JsonSchema)]
pub struct OperatorRecord {
    family: &'static str,
    name: &'static str,
    about: &'static str,
    before: &'static str,
    after: &'static str,
}

impl OperatorRecord {
    pub fn of((family, operator): (&'static str, &Operator)) -> OperatorRecord {
        OperatorRecord {
            family,
            name: operator.name,
            about: operator.about,
            before: operator.before,
            after: operator.after,
        }
    }
}

/// Makes the records of one run.
pub struct Records<'a> {
    evidence: &'a Evidence,
    nearest: NearestTests<'a>,
}

impl<'a> Records<'a> {
    pub fn of(evidence: &'a Evidence) -> Records<'a> {
        let nearest = NearestTests::of(evidence);
        Records { evidence, nearest }
    }

    /// `fault` is one of the evidence's.
    pub fn fault(&self, fault: &'a FaultEntry) -> FaultRecord<'a> {
        let why = survival(fault);
        let killers = |all: &'a Vec<Killer>| all.iter().map(|it| self.killer(it)).collect();
        FaultRecord {
            verdict: Some(fault.verdict),
            why,
            seen: why.map(|why| why_it_survived(fault, why)),
            nearest_test: why.and_then(|_| Some(self.place(self.nearest.to(fault)?))),
            sighting: fault.sighting.as_ref().map(|it| &*it.text),
            reached_by: self.places(&fault.reached_by),
            differs_in: self.places(&fault.differs_in),
            killers: fault.killers.as_ref().map(killers),
            killers_complete: fault.killers_complete,
            ..Records::unjudged_fault(fault)
        }
    }

    pub fn unjudged_fault(fault: &'a FaultEntry) -> FaultRecord<'a> {
        let needs_no_run = matches!(fault.verdict, Verdict::Excluded | Verdict::NotCompiled);
        FaultRecord {
            id: &fault.id,
            name: &fault.name,
            family: &fault.family,
            operator: &fault.operator,
            function: fault.function.as_deref(),
            file: &fault.file,
            line: fault.line,
            column: fault.column,
            end_line: fault.end_line,
            end_column: fault.end_column,
            patch: &fault.patch,
            conditions: &fault.conditions,
            verdict: needs_no_run.then_some(fault.verdict),
            reason: fault.reason.as_deref(),
            why: None,
            seen: None,
            noise: fault.noise.as_deref(),
            nearest_test: None,
            sighting: None,
            suggestion: fault.suggestion.as_ref(),
            reached_by: None,
            differs_in: None,
            killers: None,
            killers_complete: None,
        }
    }

    pub fn test(&self, index: u32) -> TestRecord<'a> {
        let evidence = self.evidence;
        let test = &evidence.tests[index as usize];
        let ids = |holds: &dyn Fn(&FaultEntry) -> bool| {
            let faults = evidence.faults.iter().filter(|it| holds(it));
            faults.map(|it| it.id.as_str()).collect()
        };
        let sole_kills = evidence.findings.ranking.as_ref().map(|ranking| {
            let sole = ranking.tests[index as usize].sole_kills.iter();
            sole.map(|&it| &*evidence.faults[it as usize].id).collect()
        });
        TestRecord {
            place: self.place(index),
            seconds: test.seconds,
            flaky: test.flaky,
            weaknesses: weaknesses(evidence, index),
            kills: ids(&|it| it.kills().iter().any(|kill| kill.test == index)),
            sole_kills,
            survivors: ids(&|it| it.survives_in(index)),
        }
    }

    pub fn rule(&self, entry: &'a RuleEntry) -> RuleRecord<'a> {
        let fault = |&index: &u32| self.fault(&self.evidence.faults[index as usize]);
        RuleRecord {
            rule: &entry.rule,
            status: entry.status,
            faults: entry.faults.iter().map(fault).collect(),
            overclaims: self.places(&entry.overclaims),
            unclaimed: self.places(&entry.unclaimed),
        }
    }

    pub fn specs(&self) -> SpecsRecord<'a> {
        SpecsRecord {
            format: FORMAT,
            rules: self.evidence.rules.iter().map(|it| self.rule(it)).collect(),
            unknown_tags: &self.evidence.specs.unknown_tags,
            limits: limits(self.evidence),
        }
    }

    fn killer(&self, killer: &'a Killer) -> KillerRecord<'a> {
        let checks = &self.evidence.assertions;
        KillerRecord {
            test: self.place(killer.test),
            cause: killer.cause,
            at: killer.at.as_deref(),
            message: killer.message.as_deref(),
            assertion: killer.assertion.map(|it| &*checks[it as usize].text),
        }
    }

    fn places(&self, tests: &Option<Vec<u32>>) -> Option<Vec<TestPlace<'a>>> {
        Some(tests.as_ref()?.iter().map(|&it| self.place(it)).collect())
    }

    fn place(&self, test: u32) -> TestPlace<'a> {
        let test = &self.evidence.tests[test as usize];
        TestPlace {
            name: &test.name,
            package: &test.package,
            binary: &test.binary,
            file: test.file.as_deref(),
            line: test.line,
        }
    }
}
