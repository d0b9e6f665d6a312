//! The slots that tell which functions and checks a cell ran. Functions come first, then checks.

use super::survey::{Survey, can_instrument};
use crate::model::{Check, CheckSyntax, Function};

#[derive(Clone, Debug, Default)]
pub struct Probes {
    /// Whether each of the survey's functions is instrumented at all.
    pub functions: Vec<bool>,
    pub checks: Vec<bool>,
    /// Each function's index in the suite's list, which leaves out those that a rebuild does not observe.
    listed_as: Vec<Option<u32>>,
}

/// What has a probe, and can be left alone if instrumenting it does harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probed {
    Function(usize),
    Check(usize),
}

impl Probes {
    pub fn new(survey: &Survey, checks: &[Check]) -> Probes {
        let can_watch = |check: &Check| {
            check.syntax != CheckSyntax::Opaque
                && survey
                    .file_index(&check.file)
                    .is_some_and(|file| can_instrument(&survey.files[file]))
        };
        Probes {
            functions: vec![true; survey.functions.len()],
            checks: checks.iter().map(can_watch).collect(),
            listed_as: Vec::new(),
        }
    }

    pub fn count(&self) -> u32 {
        self.check_slot(self.checks.len())
    }

    pub fn check_slot(&self, check: usize) -> u32 {
        (self.functions.len() + check) as u32
    }

    pub fn check_in(&self, slot: u32) -> Option<u32> {
        (self.check_slot(0)..self.count())
            .contains(&slot)
            .then(|| slot - self.check_slot(0))
    }

    pub fn probed_in(&self, slot: u32) -> Option<Probed> {
        let function = (slot < self.check_slot(0)).then_some(Probed::Function(slot as usize));
        function.or(self
            .check_in(slot)
            .map(|check| Probed::Check(check as usize)))
    }

    /// Those that are on.
    pub fn on(&self) -> Vec<Probed> {
        let all = (0..self.count()).filter_map(|slot| self.probed_in(slot));
        all.filter(|&probed| self.is_on(probed)).collect()
    }

    pub fn is_on(&self, probed: Probed) -> bool {
        match probed {
            Probed::Function(function) => self.functions[function],
            Probed::Check(check) => self.checks[check],
        }
    }

    pub fn turn_off(&mut self, probed: Probed) {
        match probed {
            Probed::Function(function) => self.functions[function] = false,
            Probed::Check(check) => self.checks[check] = false,
        }
    }

    pub fn watches_checks(&self) -> bool {
        self.checks.contains(&true)
    }

    /// Fixes the suite's list of functions, once no more probes will be turned off.
    pub fn list_functions(&mut self, survey: &Survey) -> Vec<Function> {
        let mut listed = Vec::new();
        let list = |index: usize| {
            let (file, function) = survey.function(index);
            (self.functions[index] && !function.is_const).then(|| {
                listed.push(Function {
                    file: file.path.clone(),
                    start: function.body.start,
                    end: function.body.end,
                });
                listed.len() as u32 - 1
            })
        };
        self.listed_as = (0..self.functions.len()).map(list).collect();
        listed
    }

    /// A function's index in the suite's list.
    pub fn listed(&self, function: usize) -> Option<u32> {
        *self.listed_as.get(function)?
    }

    pub fn functions_in(&self, marks: &[(u32, u8)]) -> impl Iterator<Item = u32> {
        marks
            .iter()
            .filter_map(|&(slot, _)| self.listed(slot as usize))
    }
}
