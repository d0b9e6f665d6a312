//! Sorts the tests of a build into those that run and those that are left out.

use super::cell::Listed;
use super::suite_test::SuiteTest;
use crate::model::Test;
use crate::model::config::TestsConfig;

#[derive(Default)]
pub struct Listing {
    pub tests: Vec<SuiteTest>,
    /// Names, with the reason.
    pub left_out: Vec<(String, String)>,
    /// All that rustdoc found, each with whether it is ignored.
    pub doctests: Vec<(Test, bool)>,
    /// Of names in the config that no test has.
    pub notices: Vec<String>,
}

impl Listing {
    pub fn new(found: Vec<Listed>, config: &TestsConfig) -> Listing {
        let mut listing = Listing::default();
        let skipped = config.skip.iter().map(|it| (it, "skip"));
        let serial = config.serial.iter().flatten();
        for (pattern, purpose) in skipped.chain(serial.map(|it| (it, "run in a serial group"))) {
            if !found.iter().any(|it| it.test.matches(pattern)) {
                let notice = format!("no test is named `{pattern}`, so there is none to {purpose}");
                listing.notices.push(notice);
            }
        }
        for listed in found {
            let (test, id) = (&listed.test, listing.tests.len());
            if test.is_doctest() {
                listing.doctests.push((test.clone(), listed.is_ignored));
            }
            let is_skipped = config.skip.iter().any(|it| test.matches(it));
            let reason =
                (listed.is_ignored.then_some("ignored")).or(is_skipped.then_some("skipped"));
            match reason {
                Some(reason) => (listing.left_out).push((listed.test.stable_name, reason.into())),
                None => listing.tests.push(SuiteTest::new(id, listed, config)),
            }
        }
        listing
    }
}
