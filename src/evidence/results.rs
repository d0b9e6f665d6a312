//! The lab's results, held in memory as they arrive.

use crate::lab::{Known, Ledger};
use crate::model::{Fault, Judgement, Suite};
use anyhow::Result;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub struct Results {
    suite: Mutex<Suite>,
    judgements: Mutex<HashMap<String, Judgement>>,
}

impl Results {
    /// The suite, and each judgement by its fault's id.
    pub fn into_parts(self) -> (Suite, HashMap<String, Judgement>) {
        let suite = self
            .suite
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        (
            suite,
            self.judgements
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner),
        )
    }
}

impl Ledger for Results {
    fn known(&self, _: &Fault) -> Known {
        Known::Cells(Vec::new())
    }

    fn record_suite(&self, suite: Suite) -> Result<()> {
        *self.suite.lock().unwrap_or_else(PoisonError::into_inner) = suite;
        Ok(())
    }

    fn record(&self, fault: &Fault, judgement: Judgement) -> Result<()> {
        self.judgements
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(fault.id.clone(), judgement);
        Ok(())
    }
}
