//! The last run's baseline, which stands for the tests that an edit cannot have reached.
//!
//! Such a test is not run with no fault until one of its cells is to run.

use super::cell::{Launch, Listed};
use super::listing::Listing;
use super::suite_test::{SuiteTest, TestBaseline};
use crate::instrument::{Instrumentation, SlotKeys};
use crate::model::{Test, Untouched};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

#[derive(Serialize, Deserialize)]
pub struct CachedBaseline {
    keys: SlotKeys,
    tests: Vec<TestBaseline>,
    /// Each with whether it is ignored.
    doctests: Vec<(Test, bool)>,
    /// How it stands to today's sources.
    #[serde(skip)]
    pub untouched: Untouched,
}

/// What of it holds for one build.
#[derive(Default)]
pub struct StillValid {
    /// By the test's key, with today's slots.
    tests: HashMap<String, TestBaseline>,
    /// Present if none of them need be compiled.
    pub doctests: Option<Vec<Listed>>,
}

impl CachedBaseline {
    /// Tests that share anything can be told only from runs beside each other, so then there is none.
    pub fn of(plan: &Instrumentation, listing: &Listing) -> Option<CachedBaseline> {
        let is_steady = |it: &&SuiteTest| {
            let baseline = &it.baseline;
            !(is_only_compiled(it) || baseline.needs.shares_a_process || baseline.varies)
        };
        let steady = listing.tests.iter().filter(is_steady);
        let is_shared = (listing.tests.iter()).any(|it| it.isolation().leaves_traces());
        (!is_shared).then(|| CachedBaseline {
            keys: SlotKeys::of(plan),
            tests: steady.map(SuiteTest::stored_baseline).collect(),
            doctests: listing.doctests.clone(),
            untouched: Untouched::default(),
        })
    }

    pub fn still_valid(&self, plan: &Instrumentation) -> StillValid {
        let Some(slots) = self.keys.slots_in(&SlotKeys::of(plan)) else {
            tracing::debug!("discards the cached baseline, since other code has no probes");
            return StillValid::default();
        };
        let names = &self.untouched.names;
        let carry = |then: &TestBaseline| {
            let now = then.clone().renumbered(|slot| *slots.get(slot as usize)?);
            let stands = names.contains_key(&now.key) && now.marks.len() == then.marks.len();
            stands.then(|| (now.key.clone(), now))
        };
        let tests: HashMap<_, _> = self.tests.iter().filter_map(carry).collect();
        let doctest = |(test, is_ignored): &(Test, bool)| {
            let (mut test, key) = (test.clone(), test.key());
            if !is_ignored {
                test.name = tests.get(&key).and(names.get(&key))?.clone();
            }
            Some(Listed {
                test,
                is_ignored: *is_ignored,
                launch: None,
            })
        };
        let doctests = self.doctests.iter().map(doctest).collect::<Option<_>>();
        StillValid {
            doctests: doctests.filter(|_| self.untouched.same_doctests),
            tests,
        }
    }
}

impl StillValid {
    pub fn apply(&self, test: &mut SuiteTest, may_defer: bool) {
        if let Some(baseline) = self.tests.get(&test.test.key())
            && !is_only_compiled(test)
            && (may_defer || !baseline.is_deferred)
        {
            test.set_baseline(baseline.clone());
            test.recheck = Some(Default::default());
        }
    }
}

/// All that such a doctest asks is whether it compiles, which no probe sees.
fn is_only_compiled(test: &SuiteTest) -> bool {
    matches!(test.launch, Some(Launch::Compiled(_)))
}
