//! What the reports call each test.

use crate::evidence::{Evidence, TestEntry};
use crate::model::TestKind;
use itertools::Itertools;

/// Names that hold no line number and differ from each other.
pub struct TestNames(Vec<String>);

impl TestNames {
    pub fn of(evidence: &Evidence) -> TestNames {
        let in_binary = |test: &TestEntry| format!("{}::{}", test.binary, test.stable_name);
        let short = |test: &TestEntry| match test.kind {
            TestKind::Integration if test.name != test.binary => in_binary(test),
            _ => test.stable_name.clone(),
        };
        let in_package = |test: &TestEntry| {
            let (package, kind) = (&test.package, &test.target_kind);
            format!("{} ({package} {kind})", in_binary(test))
        };
        let mut names = Vec::from_iter(evidence.tests.iter().map(short));
        lengthen_twins(&mut names, |test| in_binary(&evidence.tests[test]));
        lengthen_twins(&mut names, |test| in_package(&evidence.tests[test]));
        TestNames(names)
    }

    pub fn get(&self, test: u32) -> &str {
        &self.0[test as usize]
    }

    /// By name, since doctests change places in cargo's order when their lines move.
    pub fn sorted(&self, tests: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut tests = Vec::from_iter(tests);
        tests.sort_by_key(|&test| self.get(test));
        tests
    }
}

/// Replaces each name that occurs more than once.
pub fn lengthen_twins(names: &mut [String], longer: impl Fn(usize) -> String) {
    let uses = names.iter().cloned().counts();
    for (index, name) in names.iter_mut().enumerate() {
        if uses[name] > 1 {
            *name = longer(index);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::evidence;

    #[test]
    fn a_name_is_as_long_as_it_needs_to_be() {
        let mut evidence = evidence(&["alone", "flow", "t", "t", "t"], []);
        evidence.tests[1].kind = TestKind::Integration;
        evidence.tests[2].binary = "other".into();
        evidence.tests[3].target_kind = "bin".into();
        let expected = [
            "alone",
            "demo::flow",
            "other::t",
            "demo::t (demo bin)",
            "demo::t (demo lib)",
        ];
        assert_eq!(TestNames::of(&evidence).0, expected);
    }
}
