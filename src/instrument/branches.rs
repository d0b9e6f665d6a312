//! The probes that tell which branches the tests enter.

use super::instrumentation::Instrumentation;
use super::probes::Probed;
use crate::model::{Branch, BranchKind, Compiled, Entry};
use std::collections::HashSet;

impl Instrumentation<'_> {
    /// Tests enter a proc macro's code through the compiler, where no probe is read.
    pub(super) fn watch_branches(&mut self) {
        for index in self
            .branches
            .iter()
            .filter_map(|it| self.survey.branch_index(it))
        {
            let (function, branch) = self.survey.branches[index];
            let can_be_seen = branch.probe.is_some() || branch.kind == BranchKind::Function;
            self.probes.branches[index] =
                can_be_seen && !self.survey.function(function).0.is_in_macro;
        }
    }

    /// Of one of the survey's branches.
    pub(super) fn branch_witness(&self, index: usize) -> Option<String> {
        let (function, branch) = self.survey.branches[index];
        let compiled = self
            .survey
            .function(function)
            .0
            .compiled_at(branch.body.start);
        (compiled == Compiled::Maybe).then(|| self.witness_at(function, branch.body.start))
    }

    /// What follows from the slots that any test marked, and from the build's witnesses.
    pub fn entry(
        &self,
        branch: &Branch,
        marked: &HashSet<u32>,
        witnesses: &HashSet<String>,
    ) -> Entry {
        let index = self.survey.branch_index(branch);
        let Some(index) = index.filter(|&it| self.probes.branches[it]) else {
            return Entry::Unwatched;
        };
        let probed = match branch.kind {
            BranchKind::Function => Probed::Function(self.survey.branches[index].0),
            _ => Probed::Branch(index),
        };
        match self.branch_witness(index) {
            _ if marked.contains(&self.probes.slot(probed)) => Entry::Entered,
            Some(witness) if !witnesses.contains(&witness) => Entry::NotCompiled,
            _ => Entry::NotEntered,
        }
    }
}
