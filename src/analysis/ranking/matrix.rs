//! The kill matrix as sparse rows and columns.

use crate::evidence::{Evidence, FaultEntry};

/// Only caught faults have rows, so these fault numbers are not those of the evidence.
pub struct Kills {
    /// Each fault's killers.
    pub by_fault: Vec<Vec<u32>>,
    /// Each test's faults, sorted.
    pub by_test: Vec<Vec<u32>>,
}

impl Kills {
    pub fn of(evidence: &Evidence) -> Kills {
        let killers = |fault: &FaultEntry| Vec::from_iter(fault.kills().iter().map(|it| it.test));
        let counted = |fault: &&FaultEntry| fault.verdict.is_caught() && !fault.is_equivalent();
        let by_fault = Vec::from_iter(evidence.faults.iter().filter(counted).map(killers));
        let mut by_test = vec![Vec::new(); evidence.tests.len()];
        for (fault, killers) in (0..).zip(&by_fault) {
            for &test in killers {
                by_test[test as usize].push(fault);
            }
        }
        Kills { by_fault, by_test }
    }

    pub fn faults_of(&self, test: u32) -> &[u32] {
        &self.by_test[test as usize]
    }

    pub fn killers_of(&self, fault: u32) -> &[u32] {
        &self.by_fault[fault as usize]
    }
}
