//! Where every fault stands in the instrumented build.

use super::choice;
use super::constants::Constants;
use super::placement::{BodyCopy, Placement};
use super::previews::{self, Preview};
use super::probes::{Probed, Probes};
use super::slots::Slots;
use super::splice::{Sources, WITNESS};
use super::survey::Survey;
use crate::model::{Branch, Check, CompileError, Compiled, Edit, Fault, ItemKind, Span};
use crate::project::Project;
use camino::Utf8PathBuf;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;
use tracing::debug;

/// Copies grow with the square of a function's size. Past this many bytes of them in one function,
/// faults that merely prefer a copy get a guard; past the second limit, the rest are rebuilt.
const PREFERRED_COPY_BYTES: usize = 128 << 10;
const MAX_COPY_BYTES: usize = 2 << 20;

#[derive(Clone)]
pub struct Instrumentation<'a> {
    pub project: &'a Project,
    pub faults: &'a [&'a Fault],
    pub checks: &'a [Check],
    /// Those that the run asks about.
    pub branches: &'a [Branch],
    pub survey: &'a Survey<'a>,
    /// Empty if no fault lies in a constant or a `const fn`.
    pub constants: Arc<Constants<'a>>,
    pub probes: Probes,
    /// By fault.
    pub placements: Vec<Placement>,
    /// By fault. One is compiled in while its fault is bound for a rebuild.
    pub(super) previews: BTreeMap<usize, Preview>,
    /// By fault, the bits in which its preview differed from the real value.
    differences: BTreeMap<usize, u64>,
    pub(super) withdrawn: Vec<Withdrawal>,
    pub slots: Slots,
    /// Test code that every build gets. Beside guards, each may only insert.
    pub additions: Vec<Edit>,
    /// By function, whether it starts with the self-check's guard.
    pub(super) hosts: Vec<bool>,
}

#[derive(Clone, Debug)]
pub(super) enum Withdrawal {
    /// With the compiler's complaint.
    Unviable(usize, String),
    Escalate(usize),
    LeaveAlone(Vec<Probed>),
    /// A macro call in this function is to get its input as it is written.
    Close(usize, Span),
}

impl<'a> Instrumentation<'a> {
    pub fn new(
        project: &'a Project,
        survey: &'a Survey<'a>,
        faults: &'a [&'a Fault],
        checks: &'a [Check],
        branches: &'a [Branch],
    ) -> Instrumentation<'a> {
        let first_choice = |fault: &&Fault| {
            // Parsed text stays on its thread until it is let go.
            proc_macro2::extra::invalidate_current_thread_spans();
            choice::first_choice(survey, fault)
        };
        let preview = |(index, fault): (usize, &&Fault)| Some((index, Preview::of(survey, fault)?));
        let mut plan = Instrumentation {
            project,
            faults,
            checks,
            branches,
            survey,
            constants: Arc::default(),
            probes: Probes::new(survey, checks),
            placements: faults.par_iter().map(first_choice).collect(),
            previews: faults.par_iter().enumerate().filter_map(preview).collect(),
            differences: BTreeMap::new(),
            withdrawn: Vec::new(),
            slots: Slots::default(),
            additions: Vec::new(),
            hosts: hosts(survey),
        };
        plan.watch_branches();
        plan.choose_late_constants();
        plan.close_telling_macros();
        plan.share_out_copies();
        let (slots, crowded) = Slots::share_out(&plan.placements, plan.probes.room());
        plan.slots = slots;
        for fault in crowded {
            plan.escalate(fault, "its site has no room for more faults");
        }
        plan
    }

    /// The compiler rejects a probe that it has to evaluate, so constants and `const fn`s get one only for a fault.
    fn choose_late_constants(&mut self) {
        let survey = self.survey;
        let holders = (0..self.faults.len()).flat_map(|it| self.functions_of(it));
        let mut holders = BTreeSet::from_iter(holders.filter(|&it| survey.function(it).1.is_const));
        if !holders.is_empty() {
            self.constants = Arc::new(Constants::find(survey));
        }
        let (constants, is_constant) = (self.constants.clone(), |it: &usize| {
            survey.function(*it).1.constant.is_some()
        });
        for (index, (_, function)) in survey.functions.iter().enumerate() {
            self.probes.functions[index] &= !function.is_const || holders.contains(&index);
        }
        let fixed = BTreeSet::from_iter(constants.fixed());
        holders.retain(|it| !fixed.contains(it));
        for index in (0..survey.functions.len()).filter(is_constant) {
            let needs_a_fault = !constants.perhaps_needed_by([index]).is_disjoint(&holders);
            self.probes.functions[index] = needs_a_fault && !fixed.contains(&index);
        }
        self.leave_alone(&[], "the compiler needs its value");
    }

    /// A run with no fault marks one of these if it gets to a switched fault.
    pub fn slots_that_show(&self, fault: usize) -> Vec<u32> {
        let own = self.slots.of(fault);
        let of_copy = |copy: &BodyCopy| match copy.probe {
            Some(_) => own,
            None => self.probes.slot(Probed::Function(copy.function)),
        };
        match &self.placements[fault] {
            Placement::Copies(copies) => copies.iter().map(of_copy).collect(),
            _ => vec![own],
        }
    }

    /// The guarded `const fn`s that the compiler will evaluate, once their bodies have no errors.
    pub(super) fn evaluated(&self) -> Vec<Probed> {
        let needed = self
            .constants
            .needed_by(self.constants.fixed().chain(self.early_constants()));
        let guarded = needed.into_iter().filter(|&it| self.probes.functions[it]);
        guarded.map(Probed::Function).collect()
    }

    fn early_constants(&self) -> impl Iterator<Item = usize> {
        let is_early =
            |&it: &usize| self.survey.function(it).1.constant.is_some() && !self.is_late(it);
        (0..self.survey.functions.len()).filter(is_early)
    }

    fn share_out_copies(&mut self) {
        let mut bytes = vec![0; self.survey.functions.len()];
        for placement in &mut self.placements {
            if let Placement::Copies(copies) = placement {
                copies
                    .iter()
                    .for_each(|copy| bytes[copy.function] += copy.body.text.len());
                if copies
                    .iter()
                    .any(|copy| bytes[copy.function] > MAX_COPY_BYTES)
                {
                    *placement = Placement::Rebuild("its function has too many copies");
                }
            }
        }
        let affordable = |placement: &Placement| {
            let Placement::Guard(guard) = placement else {
                return false;
            };
            let size = self.survey.function(guard.function).1.body.len();
            let is_affordable =
                guard.prefers_copy && bytes[guard.function] + size <= PREFERRED_COPY_BYTES;
            bytes[guard.function] += size * usize::from(is_affordable);
            is_affordable
        };
        let chosen: Vec<bool> = self.placements.iter().map(affordable).collect();
        let faults = self.placements.par_iter_mut().zip(self.faults).zip(chosen);
        faults
            .filter(|(_, is_chosen)| *is_chosen)
            .for_each(|((placement, fault), _)| {
                proc_macro2::extra::invalidate_current_thread_spans();
                *placement = choice::copies(self.survey, fault);
            });
    }

    /// The functions that hold a fault's guard or copies.
    pub fn functions_of(&self, fault: usize) -> Vec<usize> {
        match &self.placements[fault] {
            Placement::Guard(guard) => vec![guard.function],
            Placement::Copies(copies) => copies.iter().map(|copy| copy.function).collect(),
            _ => Vec::new(),
        }
    }

    /// Those of all functions in the files that hold faults. A test that enters none of them is unlikely
    /// to reach a fault in another run. `None` if some fault may face every test.
    pub fn slots_near_faults(&self) -> Option<BTreeSet<u32>> {
        let holders = (0..self.faults.len()).flat_map(|it| self.functions_of(it));
        let files = BTreeSet::from_iter(holders.map(|it| self.survey.functions[it].0));
        let near = files
            .into_iter()
            .flat_map(|it| self.survey.functions_of(it));
        let slots = near.map(|it| self.probes.slot(Probed::Function(it)));
        // A fragment has no entry.
        let slots = slots.chain((0..self.faults.len()).map(|it| self.slots.of(it)));
        let is_wide = |it: usize| self.placements[it].is_rebuild() || self.is_in_macro(it);
        let is_narrow = self.is_guarded() && !(0..self.faults.len()).any(is_wide);
        is_narrow.then(|| slots.collect())
    }

    /// Whether the sources call the runtime at all.
    pub fn is_guarded(&self) -> bool {
        self.probes.functions.contains(&true) || self.probes.watches_checks()
    }

    pub fn hosts_built_in_faults(&self, function: usize) -> bool {
        self.hosts.get(function) == Some(&true)
    }

    /// Does what rustc's errors ask for, and remembers it for the next run.
    pub(super) fn withdraw(&mut self, withdrawal: Withdrawal, reason: &str) {
        match &withdrawal {
            Withdrawal::Unviable(fault, error) => {
                debug!(fault = %self.faults[*fault].id, "is unviable: {error}");
                self.placements[*fault] = Placement::Rejected(error.clone());
            }
            Withdrawal::Escalate(fault) => self.escalate(*fault, reason),
            Withdrawal::LeaveAlone(probed) => self.leave_alone(probed, reason),
            &Withdrawal::Close(function, call) => self.close(function, call, reason),
        }
        self.withdrawn.push(withdrawal);
    }

    /// Moves a fault one step towards the rebuild engine.
    pub fn escalate(&mut self, fault: usize, reason: &str) {
        let (placement, loses) = match &self.placements[fault] {
            Placement::Guard(_) => (choice::copies(self.survey, self.faults[fault]), "guard"),
            Placement::Copies(_) => (Placement::Rebuild("its copy does not compile"), "copy"),
            other => {
                self.previews.remove(&fault);
                (other.clone(), "preview")
            }
        };
        debug!(fault = %self.faults[fault].id, reason, "loses its {loses}");
        self.placements[fault] = placement;
    }

    /// Leaves functions or checks as the user wrote them. Their faults go to the rebuild engine.
    pub fn leave_alone(&mut self, probed: &[Probed], reason: &str) {
        probed.iter().for_each(|&it| self.probes.turn_off(it));
        for needed in self.constants.needed_by(self.early_constants()) {
            self.probes.functions[needed] &= !self.is_late(needed);
        }
        for (is_on, (function, _)) in self.probes.branches.iter_mut().zip(&self.survey.branches) {
            *is_on &= self.probes.functions[*function];
        }
        for fault in 0..self.placements.len() {
            let mut functions = self.functions_of(fault).into_iter();
            if let Some(function) = functions.find(|&it| !self.probes.functions[it]) {
                debug!(fault = %self.faults[fault].id, reason, "its function is left alone");
                self.placements[fault] =
                    Placement::Rebuild(match self.survey.function(function).1.is_const {
                        true => "the compiler must evaluate it",
                        false => "its function can hold no guards",
                    });
            }
        }
    }

    /// For faults that are in a build which passed, though their plain patches would not. They are never turned on.
    pub fn reject(&mut self, errors: &BTreeMap<usize, CompileError>) {
        for (&fault, error) in errors {
            self.withdraw(Withdrawal::Unviable(fault, error.summary()), "");
        }
    }

    /// For the faults with these ids, which an earlier run found not to compile.
    pub fn leave_out(&mut self, ids: &HashSet<&str>) {
        for (fault, placement) in self.faults.iter().zip(&mut self.placements) {
            if ids.contains(&*fault.id) {
                *placement = Placement::Rejected(String::new());
            }
        }
    }

    /// For files whose guards and probes never reach the compiler.
    pub fn leave_files_alone(&mut self, files: &BTreeSet<Utf8PathBuf>) {
        let mut probed = self.probes.on();
        probed.retain(|&probed| match probed {
            Probed::Function(function) => files.contains(&self.survey.function(function).0.path),
            Probed::Check(check) => files.contains(&self.checks[check].file),
            Probed::Branch(_) => false,
        });
        self.leave_alone(&probed, "a build script writes its file anew");
    }

    /// Reads the previews of a build that passed.
    pub fn read_previews(&mut self, sources: &Sources, warnings: &[CompileError]) {
        self.differences = previews::differences(sources, warnings);
        (self.differences).retain(|&fault, _| self.placements[fault].is_rebuild());
        for (&fault, _) in self.differences.iter().filter(|(_, bits)| **bits == 0) {
            self.placements[fault] = Placement::Unchanged;
        }
    }

    /// Faults with the same answer make the same program, and are judged in the same way.
    pub fn program_of(&self, fault: usize) -> Option<(usize, usize, u64)> {
        let preview = self
            .previews
            .get(&fault)
            .filter(|_| self.faults[fault].claims.is_none())?;
        Some((
            preview.file,
            preview.span.start,
            *self.differences.get(&fault)?,
        ))
    }

    /// The name that shows in rustc's dependency file if a fault's guard or copy is compiled.
    pub fn witness(&self, fault: usize) -> Option<String> {
        let (function, offset) = match &self.placements[fault] {
            _ if self.faults[fault].compiled != Compiled::Maybe => return None,
            Placement::Guard(guard) => (guard.function, guard.span.start),
            Placement::Copies(copies) => (copies[0].function, 0),
            _ => return None,
        };
        Some(self.witness_at(function, offset))
    }

    pub(super) fn witness_at(&self, function: usize, offset: usize) -> String {
        let (file, function) = self.survey.function(function);
        // Dependency files of earlier builds stay around, so the name stands for all that decides the answer.
        let identity = format!(
            "{:?}{}{}{offset}",
            Vec::from_iter(self.project.commands()),
            file.path,
            function.body.start
        );
        let hash = blake3::Hasher::new()
            .update(identity.as_bytes())
            .update(file.text[function.item].as_bytes())
            .finalize();
        format!("{WITNESS}{}", &hash.to_hex()[..16])
    }
}

/// Every test function, or every function of a project whose tests are all doctests or made by macros.
fn hosts(survey: &Survey) -> Vec<bool> {
    let functions = || (0..survey.functions.len()).map(|it| survey.function(it));
    let tests = Vec::from_iter(functions().map(|(file, function)| {
        let item = file.item_at(function.body.start);
        let is_its_own = function.facts.is_none() && function.fragment.is_none();
        item.is_some_and(|it| matches!(it.kind, ItemKind::Test { .. }))
            && !function.is_const
            && is_its_own
    }));
    match tests.contains(&true) {
        true => tests,
        false => functions()
            .map(|(_, it)| !it.is_const && it.fragment.is_none())
            .collect(),
    }
}
