//! Lets the lab's threads share a store.

use super::{Cache, Store};
use crate::lab::{Ledger, Notes};
use crate::model::{Fault, Judgement, Known, Suite, Untouched};
use anyhow::Result;
use std::sync::Mutex;

impl Ledger for Mutex<Store<'_>> {
    fn known(&self, fault: &Fault) -> Known {
        self.lock().unwrap().known(fault)
    }

    fn record_suite(&self, suite: Suite) -> Result<()> {
        self.lock().unwrap().record_suite(suite)
    }

    fn record(&self, fault: &Fault, judgement: Judgement) -> Result<()> {
        self.lock().unwrap().record(fault, judgement)
    }

    fn has_advanced(&self) -> bool {
        let reuse = self.lock().unwrap().reuse();
        reuse.faults > reuse.reused_faults
    }

    fn notes(&self) -> Option<Notes> {
        let store = self.lock().unwrap();
        store.path.as_ref().map(|path| Notes {
            withdrawals: Cache::Withdrawals.beside(path),
            baseline: Cache::Baseline.beside(path),
        })
    }

    fn untouched(&self) -> Untouched {
        self.lock().unwrap().untouched()
    }
}

/// The lab still reads and writes the caches by their paths.
#[allow(dead_code)]
const _: () = {
    let _ = (Store::keeps_caches, Store::load::<()>, Store::save::<()>);
};
