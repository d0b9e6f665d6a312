//! Stored evidence may have been edited or damaged, and the analysis follows its indexes.

use crate::evidence::Evidence;
use anyhow::{Result, bail};

/// Fails if a measured index points at nothing. What `analyse` derives is not looked at.
pub fn check_indexes(evidence: &Evidence) -> Result<()> {
    let (tests, checks) = (evidence.tests.len(), evidence.assertions.len());
    for test in &evidence.tests {
        let named = test.assertions.iter().flatten();
        all_below(checks, named, ("test", &test.name), "assertion")?;
    }
    for fault in &evidence.faults {
        let owner = ("fault", fault.id.as_str());
        let lists = [
            &fault.reached_by,
            &fault.differs_in,
            &fault.unstable,
            &fault.undecided,
        ];
        let killers = fault.kills().iter().map(|killer| &killer.test);
        let named = lists.into_iter().flatten().flatten().chain(killers);
        let named = named.chain(fault.sighting.iter().map(|it| &it.test));
        all_below(tests, named, owner, "test")?;
        for killer in fault.kills() {
            let named = killer.also_fails.iter().flatten().chain(&killer.assertion);
            all_below(checks, named, owner, "assertion")?;
        }
    }
    Ok(())
}

fn all_below<'a>(
    length: usize,
    mut indexes: impl Iterator<Item = &'a u32>,
    (kind, owner): (&str, &str),
    what: &str,
) -> Result<()> {
    match indexes.find(|&&index| index as usize >= length) {
        Some(index) => bail!("{kind} {owner:?} names {what} {index}, but there are {length}"),
        None => Ok(()),
    }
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
