//! Stored evidence may have been edited or damaged, and the analysis follows its indexes.

use crate::evidence::Evidence;
use anyhow::{Result, bail};

/// Fails if a measured index points at nothing. What `analyse` derives is not looked at.
pub fn check_indexes(evidence: &Evidence) -> Result<()> {
    let (tests, checks) = (evidence.tests.len(), evidence.assertions.len());
    let beyond = |index: &&u32, length| **index as usize >= length;
    for test in &evidence.tests {
        if let Some(check) = test
            .assertions
            .iter()
            .flatten()
            .find(|it| beyond(it, checks))
        {
            bail!(
                "test {:?} names assertion {check}, but there are {checks}",
                test.name
            );
        }
    }
    for fault in &evidence.faults {
        let lists = [&fault.reached_by, &fault.differs_in, &fault.unstable];
        let killers = fault.kills().iter().map(|killer| &killer.test);
        let mut named = lists.into_iter().flatten().flatten().chain(killers);
        if let Some(test) = named.find(|it| beyond(it, tests)) {
            bail!(
                "fault {:?} names test {test}, but there are {tests}",
                fault.id
            );
        }
        for killer in fault.kills() {
            let mut named = killer.also_fails.iter().flatten().chain(&killer.assertion);
            if let Some(check) = named.find(|it| beyond(it, checks)) {
                bail!(
                    "fault {:?} names assertion {check}, but there are {checks}",
                    fault.id
                );
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::sample::{evidence, fault};

    fn complaint(change: fn(&mut Evidence)) -> Option<String> {
        let mut evidence = evidence(&["t"], [fault("f").killed_by(&[0])]);
        evidence.faults[0].id = "f".into();
        change(&mut evidence);
        check_indexes(&evidence).err().map(|it| it.to_string())
    }

    #[test]
    fn an_index_that_points_at_nothing_is_named() {
        assert_eq!(complaint(|_| {}), None);
        assert_eq!(
            complaint(|it| it.faults[0].unstable = Some(vec![1])).unwrap(),
            r#"fault "f" names test 1, but there are 1"#
        );
        assert_eq!(
            complaint(|it| it.faults[0].killers.as_mut().unwrap()[0].assertion = Some(0)).unwrap(),
            r#"fault "f" names assertion 0, but there are 0"#
        );
        assert_eq!(
            complaint(|it| it.tests[0].assertions = Some(vec![3])).unwrap(),
            r#"test "t" names assertion 3, but there are 0"#
        );
    }
}
