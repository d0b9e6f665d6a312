//! Where every fault stands in the instrumented build, and the sources that follow from that.

use super::constants::{self, Preview};
use super::foresight;
use super::guards::{Site, Writer};
use super::placement::{self, BodyCopy, Placement};
use super::probes::{Probes, Unit};
use super::slots::Slots;
use super::splice::{Insert, Owner, Sources};
use super::survey::Survey;
use super::withdrawals::Withdrawal;
use crate::lab::Job;
use crate::lab::build::CompileError;
use crate::model::{Compiled, Edit, Fault, SourceFile, Span};
use crate::model::{Outcome, Trial};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Copies grow with the square of a function's size. Past this many bytes of them in one function,
/// faults that merely prefer a copy get a guard; past the second limit, the rest are rebuilt.
const PREFERRED_COPY_BYTES: usize = 128 << 10;
const MAX_COPY_BYTES: usize = 2 << 20;

#[derive(Clone)]
pub struct Plan<'a> {
    pub job: &'a Job<'a>,
    pub survey: &'a Survey<'a>,
    pub probes: Probes,
    /// By fault.
    pub placements: Vec<Placement>,
    /// By fault. One is compiled in while its fault is bound for a rebuild.
    previews: BTreeMap<usize, Preview>,
    /// By fault, the bits in which its preview differed from the real value.
    differences: BTreeMap<usize, u64>,
    pub(super) withdrawals: Vec<Withdrawal>,
    slots: Slots,
}

impl<'a> Plan<'a> {
    pub fn new(job: &'a Job<'a>, survey: &'a Survey<'a>) -> Plan<'a> {
        let first_choice = |fault: &Fault| {
            // Parsed text stays on its thread until it is let go.
            proc_macro2::extra::invalidate_current_thread_spans();
            placement::first_choice(survey, fault)
        };
        let placements = job
            .faults
            .par_iter()
            .map(|fault| first_choice(fault))
            .collect();
        let preview = |(index, fault): (usize, &&Fault)| Some((index, Preview::of(survey, fault)?));
        let previews = job
            .faults
            .par_iter()
            .enumerate()
            .filter_map(preview)
            .collect();
        let mut probes = Probes::new(survey, job.checks);
        if job.options.tests.no_assertion_coverage {
            probes.checks.fill(false);
        }
        let mut plan = Plan {
            job,
            survey,
            probes,
            placements,
            previews,
            differences: BTreeMap::new(),
            withdrawals: Vec::new(),
            slots: Slots::default(),
        };
        plan.share_out_copies();
        let (slots, crowded) = Slots::share_out(&plan.placements, plan.probes.slots());
        plan.slots = slots;
        crowded.into_iter().for_each(|fault| plan.escalate(fault));
        plan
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
                    *placement = Placement::Rebuild;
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
        let faults = self
            .placements
            .par_iter_mut()
            .zip(self.job.faults)
            .zip(chosen);
        faults
            .filter(|(_, is_chosen)| *is_chosen)
            .for_each(|((placement, fault), _)| {
                proc_macro2::extra::invalidate_current_thread_spans();
                *placement = placement::copies(self.survey, fault);
            });
    }

    pub fn slot(&self, fault: usize) -> u32 {
        self.slots.of(fault)
    }

    pub fn slot_count(&self) -> u32 {
        self.slots.count()
    }

    pub fn fault_in(&self, slot: u32) -> Option<usize> {
        self.slots.fault_in(slot)
    }

    /// The functions that hold a fault's guard or copies.
    pub fn functions_of(&self, fault: usize) -> Vec<usize> {
        match &self.placements[fault] {
            Placement::Guard(guard) => vec![guard.function],
            Placement::Copies(copies) => copies.iter().map(|copy| copy.function).collect(),
            Placement::Rebuild | Placement::Settled(_) => Vec::new(),
        }
    }

    /// Moves a fault one step towards the rebuild engine.
    pub fn escalate(&mut self, fault: usize) {
        self.placements[fault] = match &self.placements[fault] {
            Placement::Guard(_) => placement::copies(self.survey, self.job.faults[fault]),
            Placement::Copies(_) => Placement::Rebuild,
            Placement::Rebuild | Placement::Settled(_) => {
                return drop(self.previews.remove(&fault));
            }
        };
    }

    /// Takes in what needs no build to be known. The oracle does without.
    pub fn foresee(&mut self) {
        foresight::settle_ambiguous(self);
    }

    /// Reads the previews of a build that passed. A fault that leaves its constant as it is survives.
    pub fn read_previews(&mut self, sources: &Sources, warnings: &[CompileError]) {
        self.differences = constants::differences(sources, warnings);
        for (&fault, _) in self.differences.iter().filter(|(_, bits)| **bits == 0) {
            self.placements[fault] = Placement::Settled(Outcome::Ran(Trial {
                complete: true,
                ..Trial::default()
            }));
        }
    }

    /// Faults with the same answer make the same program, and are judged in the same way.
    pub fn program_of(&self, fault: usize) -> Option<(usize, usize, u64)> {
        let preview = self
            .previews
            .get(&fault)
            .filter(|_| self.job.faults[fault].claims.is_none())?;
        Some((
            preview.file,
            preview.span.start,
            *self.differences.get(&fault)?,
        ))
    }

    /// Leaves functions or checks as the user wrote them. Their faults go to the rebuild engine.
    pub fn leave_alone(&mut self, units: &[Unit]) {
        units.iter().for_each(|&unit| self.probes.turn_off(unit));
        for fault in 0..self.placements.len() {
            if self
                .functions_of(fault)
                .iter()
                .any(|&function| !self.probes.functions[function])
            {
                self.placements[fault] = Placement::Rebuild;
            }
        }
    }

    /// The name that shows in rustc's dependency file if a fault's guard or copy is compiled.
    pub fn witness(&self, fault: usize) -> Option<String> {
        let (function, offset) = match &self.placements[fault] {
            _ if self.job.faults[fault].compiled != Compiled::Maybe => return None,
            Placement::Guard(guard) => (guard.function, guard.span.start),
            Placement::Copies(copies) => (copies[0].function, 0),
            Placement::Rebuild | Placement::Settled(_) => return None,
        };
        let (file, function) = self.survey.function(function);
        // Dependency files of earlier builds stay around, so the name stands for all that decides the answer.
        let identity = format!(
            "{:?}{}{}{offset}",
            self.job.project.cargo_arguments, file.path, function.body.start
        );
        let hash = blake3::Hasher::new()
            .update(identity.as_bytes())
            .update(file.text[function.item].as_bytes())
            .finalize();
        Some(format!("TOUCHSTONE_COMPILED_{}", &hash.to_hex()[..16]))
    }

    /// The sources with every guard, copy and probe.
    pub fn guarded(&self) -> Sources {
        let mut writers = Writers::new(self);
        let mut copies: Vec<Vec<(usize, u32, &BodyCopy)>> =
            vec![Vec::new(); self.survey.functions.len()];
        for (fault, placement) in self.placements.iter().enumerate() {
            if let Placement::Copies(parts) = placement {
                parts
                    .iter()
                    .for_each(|copy| copies[copy.function].push((fault, self.slot(fault), copy)));
            }
        }
        for (index, (file, function)) in self
            .survey
            .functions
            .iter()
            .enumerate()
            .filter(|(index, _)| self.probes.functions[*index])
        {
            let witness = copies[index]
                .iter()
                .find_map(|&(fault, ..)| self.witness(fault));
            writers
                .of(*file)
                .function(index, function, &copies[index], witness.as_deref());
            function
                .loop_heads
                .iter()
                .for_each(|&head| writers.of(*file).loop_head(index, function, head));
        }
        for sharing in &self.slots.sites {
            let guard = |&fault: &usize| {
                if let Placement::Guard(guard) = &self.placements[fault] {
                    Some((fault, guard))
                } else {
                    None
                }
            };
            let faults: Vec<_> = sharing.iter().map(guard).collect();
            if let Some(&(fault, guard)) = faults.iter().flatten().next() {
                let (file, function) = &self.survey.functions[guard.function];
                let site = Site {
                    first: self.slot(sharing[0]),
                    witness: self.witness(fault),
                    faults,
                };
                writers.of(*file).site(&site, function);
            }
        }
        writers.checks(|_, _| true);
        if !self.probes.units().is_empty() {
            writers.previews();
        }
        writers.finish()
    }

    /// The sources with one fault's plain patch, and with the probes that are clear of it if `probed`.
    pub fn patched(&self, index: usize, probed: bool) -> Sources {
        self.with_edits(index, probed, &self.job.faults[index].edits)
    }

    /// The same with other edits in place of the fault's own.
    pub fn with_edits(&self, index: usize, probed: bool, edits: &[Edit]) -> Sources {
        let mut writers = Writers::new(self);

        let is_clear = |file: &SourceFile, span: Span| probed && is_clear_of(edits, file, span);
        for (slot, (file, function)) in self.survey.functions.iter().enumerate() {
            let source = &self.survey.files[*file];
            if probed && self.keeps_its_probe(slot, edits) {
                writers.of(*file).function(slot, function, &[], None);
                let heads = function
                    .loop_heads
                    .iter()
                    .filter(|&&head| is_clear(source, Span::at(head)));
                heads.for_each(|&head| writers.of(*file).loop_head(slot, function, head));
            }
        }
        writers.checks(is_clear);
        for edit in edits {
            if let Some(file) = self.survey.file_index(&edit.file) {
                writers.of(file).splices.replace(
                    edit.span,
                    Insert::of(Owner::Fault(index), &edit.replacement),
                );
            }
        }
        writers.finish()
    }

    /// The suite's functions that may run unseen under a fault's plain patch. Sorted.
    pub fn unseen_under(&self, fault: usize) -> Vec<u32> {
        let slots = 0..self.survey.functions.len();
        let unseen = slots.filter(|&it| !self.keeps_its_probe(it, &self.job.faults[fault].edits));
        unseen.filter_map(|it| self.probes.listed(it)).collect()
    }

    /// A patch may have the compiler evaluate any `const fn`, or make a function one.
    fn keeps_its_probe(&self, slot: usize, edits: &[Edit]) -> bool {
        let (file, function) = self.survey.function(slot);
        let edges = [
            Span::new(function.item.start, function.body.start),
            Span::at(function.body.end),
        ];
        self.probes.functions[slot]
            && !function.is_const
            && edges.iter().all(|&edge| is_clear_of(edits, file, edge))
    }
}

fn is_clear_of(edits: &[Edit], file: &SourceFile, span: Span) -> bool {
    !edits.iter().any(|edit| {
        edit.span.start <= span.end && span.start <= edit.span.end && edit.file == file.path
    })
}

struct Writers<'a> {
    plan: &'a Plan<'a>,
    by_file: BTreeMap<usize, Writer<'a>>,
}

impl<'a> Writers<'a> {
    fn new(plan: &'a Plan<'a>) -> Writers<'a> {
        Writers {
            plan,
            by_file: BTreeMap::new(),
        }
    }

    fn of(&mut self, file: usize) -> &mut Writer<'a> {
        self.by_file
            .entry(file)
            .or_insert_with(|| Writer::new(&self.plan.survey.files[file]))
    }

    fn checks(&mut self, is_clear: impl Fn(&SourceFile, Span) -> bool) {
        let Plan {
            job,
            survey,
            probes,
            ..
        } = self.plan;
        for (index, check) in job
            .checks
            .iter()
            .enumerate()
            .filter(|(index, _)| probes.checks[*index])
        {
            if let Some(file) = survey
                .file_index(&check.file)
                .filter(|&file| is_clear(&survey.files[file], check.span))
            {
                self.of(file).check(index, probes.check_slot(index), check);
            }
        }
    }

    fn previews(&mut self) {
        let mut by_constant: BTreeMap<(usize, Span), (usize, Insert)> = BTreeMap::new();
        for (&fault, preview) in &self.plan.previews {
            if matches!(self.plan.placements[fault], Placement::Rebuild) {
                let opening = || (fault, Insert::of(Owner::Preview(fault), "{ "));
                let (_, text) = by_constant
                    .entry((preview.file, preview.span))
                    .or_insert_with(opening);
                *text = preview.write(fault, std::mem::take(text));
            }
        }
        for ((file, span), (first, before)) in by_constant {
            let after = Insert::of(Owner::Preview(first), " }");
            self.of(file).splices.wrap(span, 0, before, after);
        }
    }

    fn finish(self) -> Sources {
        let files = self.plan.survey.files;
        let apply = |(file, writer): (usize, Writer)| {
            (
                files[file].path.clone(),
                writer.splices.apply(files[file].text.as_str()),
            )
        };
        Sources(self.by_file.into_iter().map(apply).collect())
    }
}
