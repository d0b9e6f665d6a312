//! What rustc made a plan give up. The next run starts from there, so that its first build passes.

use super::instrumentation::{Instrumentation, Withdrawal};
use super::placement::Placement;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

const REASON: &str = "rustc rejected it in the last run";

/// Keys cover the function concerned. The store drops all this when anything outside bodies changes.
#[derive(Default, Serialize, Deserialize)]
pub struct Withdrawals {
    /// Only faults that replace a whole body, which outlast an edit to it. The journal knows the others.
    unviable: HashMap<String, String>,
    /// How often each fault was escalated, or that something was left alone or closed.
    steps: HashMap<String, usize>,
}

impl Instrumentation<'_> {
    pub fn withdrawals(&self) -> Withdrawals {
        let mut stored = Withdrawals::default();
        for withdrawal in &self.withdrawn {
            match withdrawal {
                Withdrawal::Unviable(fault, error) => {
                    let key = self.body_key(*fault);
                    stored.unviable.extend(key.map(|key| (key, error.clone())));
                }
                Withdrawal::Escalate(fault) => {
                    *stored.steps.entry(self.fault_key(*fault)).or_default() += 1;
                }
                &Withdrawal::Close(function, call) => {
                    stored.steps.insert(self.key_within(function, call), 1);
                }
                Withdrawal::LeaveAlone(probed) => {
                    let keys = probed.iter().map(|&probed| (self.probed_key(probed), 1));
                    stored.steps.extend(keys);
                }
            }
        }
        stored
    }

    pub fn recall(&mut self, stored: &Withdrawals) {
        for fault in 0..self.placements.len() {
            for _ in 0..stored.steps.get(&self.fault_key(fault)).map_or(0, |it| *it) {
                self.withdraw(Withdrawal::Escalate(fault), REASON);
            }
            let key = self.body_key(fault);
            if let Some(error) = key.and_then(|key| stored.unviable.get(&key))
                && matches!(self.placements[fault], Placement::Copies(_))
            {
                self.withdraw(Withdrawal::Unviable(fault, error.clone()), REASON);
            }
        }
        for (function, input) in self
            .survey
            .macro_inputs()
            .filter(|_| !stored.steps.is_empty())
        {
            if stored
                .steps
                .contains_key(&self.key_within(function, input.call))
            {
                self.withdraw(Withdrawal::Close(function, input.call), REASON);
            }
        }
        let mut probed = self.probes.on();
        probed.retain(|&probed| stored.steps.contains_key(&self.probed_key(probed)));
        self.withdraw(Withdrawal::LeaveAlone(probed), REASON);
    }
}
