//! Sorts the tests of a build into those that run and those that are left out.

use super::cell::Listed;
use super::event::Event;
use super::scheduler::Port;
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
}

impl Listing {
    pub fn new(port: &Port, found: Vec<Listed>, config: &TestsConfig) -> Listing {
        let skipped = config.skip.iter().map(|it| (it, "skip"));
        let serial = config.serial.iter().flatten();
        for (pattern, purpose) in skipped.chain(serial.map(|it| (it, "run in a serial group"))) {
            if !found.iter().any(|it| it.test.matches(pattern)) {
                let notice = format!("no test is named `{pattern}`, so there is none to {purpose}");
                port.emit(Event::Notice(notice));
            }
        }
        let mut listing = Listing::default();
        for listed in found {
            let (test, id) = (&listed.test, listing.tests.len());
            if test.is_doctest() {
                listing.doctests.push((test.clone(), listed.is_ignored));
            }
            if listed.is_ignored || config.skip.iter().any(|it| test.matches(it)) {
                let reason = if listed.is_ignored {
                    "ignored"
                } else {
                    "skipped"
                };
                listing
                    .left_out
                    .push((listed.test.stable_name, reason.into()));
            } else {
                listing.tests.push(SuiteTest::new(id, listed, config));
            }
        }
        listing
    }
}
