//! The slots that tell which functions, checks and branches a cell ran.
//!
//! The numbers are part of the guarded text. Each file's have room to spare, so that a new function or
//! check leaves the text of every other file as it was, and rustc need not compile those again.

use super::survey::{Survey, can_instrument};
use crate::model::{Check, CheckSyntax, Function};
use itertools::Itertools;

/// The functions of a file take a multiple of these, and so do its checks.
const ROOM: usize = 32;
/// Edits add branches more often, so each function's have room to spare as well.
const ROOM_FOR_BRANCHES: (usize, usize) = (4, 64);

#[derive(Clone, Debug, Default)]
pub struct Probes {
    /// Whether each of the survey's functions is instrumented at all.
    pub functions: Vec<bool>,
    pub checks: Vec<bool>,
    /// Of the survey's branches, only those that the run asks about are on.
    pub branches: Vec<bool>,
    by_slot: Vec<Option<Probed>>,
    /// In the order of `all`.
    slots: Vec<u32>,
    /// Of each function: its file, and where its body starts.
    starts: Vec<(usize, usize)>,
    /// Each function's index in the suite's list, which leaves out those that a rebuild does not observe.
    listed_as: Vec<Option<u32>>,
}

/// What has a probe, and can be left alone if instrumenting it does harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probed {
    Function(usize),
    Check(usize),
    Branch(usize),
}

impl Probes {
    pub fn new(survey: &Survey, checks: &[Check]) -> Probes {
        let can_watch = |check: &Check| {
            check.syntax != CheckSyntax::Opaque
                && survey
                    .file_index(&check.file)
                    .is_some_and(|file| can_instrument(&survey.files[file]))
        };
        let mut probes = Probes {
            functions: vec![true; survey.functions.len()],
            checks: checks.iter().map(can_watch).collect(),
            branches: vec![false; survey.branches.len()],
            starts: survey
                .functions
                .iter()
                .map(|(file, it)| (*file, it.body.start))
                .collect(),
            ..Probes::default()
        };
        let file = |probed: &Probed| match *probed {
            Probed::Function(function) => (0, ROOM, &survey.function(function).0.path),
            Probed::Check(check) => (1, ROOM, &checks[check].file),
            Probed::Branch(it) => (
                2,
                ROOM_FOR_BRANCHES.1,
                &survey.function(survey.branches[it].0).0.path,
            ),
        };
        for ((_, room, _), together) in &probes.all().chunk_by(file) {
            for probed in together {
                if let Probed::Branch(it) = probed
                    && survey.branches_of(survey.branches[it].0).start == it
                {
                    probes.fill_up(ROOM_FOR_BRANCHES.0);
                }
                probes.slots.push(probes.room());
                probes.by_slot.push(Some(probed));
            }
            probes.fill_up(room);
        }
        probes
    }

    fn fill_up(&mut self, room: usize) {
        (self.by_slot).resize(self.by_slot.len().next_multiple_of(room), None);
    }

    /// The functions, then the checks, then the branches.
    pub fn all(&self) -> impl Iterator<Item = Probed> + use<> {
        let functions = (0..self.functions.len()).map(Probed::Function);
        let checks = (0..self.checks.len()).map(Probed::Check);
        functions
            .chain(checks)
            .chain((0..self.branches.len()).map(Probed::Branch))
    }

    /// How many slots they take.
    pub fn room(&self) -> u32 {
        self.by_slot.len() as u32
    }

    pub fn slot(&self, probed: Probed) -> u32 {
        match probed {
            Probed::Function(function) => self.slots[function],
            Probed::Check(check) => self.slots[self.functions.len() + check],
            Probed::Branch(it) => self.slots[self.functions.len() + self.checks.len() + it],
        }
    }

    pub fn start_of(&self, function: usize) -> (usize, usize) {
        self.starts[function]
    }

    pub fn probed_in(&self, slot: u32) -> Option<Probed> {
        *self.by_slot.get(slot as usize)?
    }

    pub fn function_in(&self, slot: u32) -> Option<usize> {
        match self.probed_in(slot)? {
            Probed::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn check_in(&self, slot: u32) -> Option<u32> {
        match self.probed_in(slot)? {
            Probed::Check(check) => Some(check as u32),
            _ => None,
        }
    }

    /// Those that are on.
    pub fn on(&self) -> Vec<Probed> {
        self.all().filter(|&probed| self.is_on(probed)).collect()
    }

    pub fn is_on(&self, probed: Probed) -> bool {
        match probed {
            Probed::Function(function) => self.functions[function],
            Probed::Check(check) => self.checks[check],
            Probed::Branch(branch) => self.branches[branch],
        }
    }

    pub fn turn_off(&mut self, probed: Probed) {
        match probed {
            Probed::Function(function) => self.functions[function] = false,
            Probed::Check(check) => self.checks[check] = false,
            Probed::Branch(branch) => self.branches[branch] = false,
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
            (self.functions[index] && !function.is_const && function.fragment.is_none()).then(
                || {
                    listed.push(Function {
                        file: file.path.clone(),
                        start: function.body.start,
                        end: function.body.end,
                    });
                    listed.len() as u32 - 1
                },
            )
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
            .filter_map(|&(slot, _)| self.listed(self.function_in(slot)?))
    }
}
