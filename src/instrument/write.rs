//! The sources that follow from an instrumentation: with every guard, or with one plain patch.

use super::built_in;
use super::guards::{Site, Writer};
use super::instrumentation::Instrumentation;
use super::macros;
use super::placement::{BodyCopy, Placement};
use super::probes::Probed;
use super::splice::{Insert, Owner, Sources};
use super::survey::can_instrument;
use crate::model::{Edit, ItemKind, SourceFile, Span};
use camino::Utf8Path;
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::BTreeMap;

impl Instrumentation<'_> {
    /// The sources with every guard, copy and probe.
    pub fn guarded(&self) -> Sources {
        self.guarded_with(|_| None)
    }

    /// The sources with guards in proc macros alone, which follow the orders in a folder.
    pub fn watched(&self, folder: &Utf8Path) -> Sources {
        let plan = self.for_macros();
        plan.write_guards(Writers::new(&plan, Some(folder)), |_| None)
    }

    /// `more` gives what goes before a function's copies and its own body.
    pub(super) fn guarded_with<'t>(&self, more: impl Fn(usize) -> Option<&'t str>) -> Sources {
        self.write_guards(Writers::new(self, None), more)
    }

    fn write_guards<'t>(
        &self,
        mut writers: Writers,
        more: impl Fn(usize) -> Option<&'t str>,
    ) -> Sources {
        let mut copies: Vec<Vec<(usize, u32, Cow<BodyCopy>)>> =
            vec![Vec::new(); self.survey.functions.len()];
        for (fault, placement) in self.placements.iter().enumerate() {
            if let Placement::Copies(parts) = placement {
                parts.iter().for_each(|copy| {
                    copies[copy.function].push((fault, self.slots.of(fault), Cow::Borrowed(copy)))
                });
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
            let writer = writers.of(*file);
            let slot = self.probes.slot(Probed::Function(index));
            if let Some(constant) = &function.constant {
                writer.late(index, slot, function, constant);
            }
            if self.needs_extension(index) {
                writer.extend(index, function.body);
                for (.., copy) in &mut copies[index] {
                    copy.to_mut().body = copy.body.clone().between(&writer.extension(), ")");
                }
            }
            let mut entry = writer.witness(witness.as_deref());
            let mut probed = Vec::new();
            for branch in self
                .survey
                .branches_of(index)
                .filter(|&it| self.probes.branches[it])
            {
                let (slot, witness) = (
                    self.probes.slot(Probed::Branch(branch)),
                    self.branch_witness(branch),
                );
                match self.survey.branches[branch].1.probe {
                    Some(probe) => {
                        writer.branch(branch, slot, function, probe, witness.as_deref());
                        probed.push(probe.start());
                    }
                    None => entry += &writer.witness(witness.as_deref()),
                }
            }
            // A branch's probe counts a step too.
            for &head in function.loop_heads.iter().filter(|it| !probed.contains(it)) {
                writer.loop_head(index, function, head);
            }
            for start in self.marked_statements(index) {
                writer.statement(index, slot, function, start);
            }
            if function.fragment.is_some() {
                continue;
            }
            if self.hosts_built_in_faults(index) {
                entry +=
                    &built_in::statement(self.survey.files[*file].edition, self.slots.built_in());
            }
            writer.function(
                index,
                slot,
                self.survey.entry_of(index),
                function,
                &copies[index],
                &(entry + more(index).unwrap_or_default()),
            );
        }
        for sharing in &self.slots.sites {
            let guard = |&fault: &usize| Some((fault, self.placements[fault].guard()?));
            let faults: Vec<_> = sharing.iter().map(guard).collect();
            if let Some(&(fault, guard)) = faults.iter().flatten().next() {
                let (file, function) = &self.survey.functions[guard.function];
                let site = Site {
                    first: self.slots.of(sharing[0]),
                    witness: self.witness(fault),
                    faults,
                };
                writers.of(*file).site(&site, function);
            }
        }
        writers.checks(|_, _| true);
        if self.is_guarded() {
            writers.previews();
            writers.macros();
        }
        let has_late_constants = !self.late_constants().is_empty();
        // A file may use one and have no probe.
        for (index, file) in self.survey.files.iter().enumerate() {
            if has_late_constants && can_instrument(file) {
                writers.of(index);
            }
        }
        writers.finish(has_late_constants)
    }

    /// The sources with plain `edits`, and with the probes that are clear of them if `probed`.
    pub fn patched(&self, index: usize, probed: bool, edits: &[Edit]) -> Sources {
        let mut writers = Writers::new(self, None);
        let is_clear = |file: &SourceFile, span: Span| probed && is_clear_of(edits, file, span);
        for (number, (file, function)) in self.survey.functions.iter().enumerate() {
            let source = &self.survey.files[*file];
            if probed && self.keeps_its_probe(number, edits) {
                let slot = self.probes.slot(Probed::Function(number));
                let entry = self.survey.entry_of(number);
                writers
                    .of(*file)
                    .function(number, slot, entry, function, &[], "");
                let heads = function
                    .loop_heads
                    .iter()
                    .filter(|&&head| is_clear(source, Span::at(head)));
                heads.for_each(|&head| writers.of(*file).loop_head(number, function, head));
                let starts = self
                    .marked_statements(number)
                    .filter(|&it| is_clear(source, Span::at(it)));
                starts.for_each(|start| writers.of(*file).statement(number, slot, function, start));
            }
        }
        writers.checks(is_clear);
        if probed {
            writers.macros();
        }
        for edit in edits {
            if let Some(file) = self.survey.file_index(&edit.file) {
                writers.of(file).splices.replace(
                    edit.span,
                    Insert::of(Owner::Fault(index), &edit.replacement),
                );
            }
        }
        writers.finish(false)
    }

    /// Where a test's statements start, if a test crate may fail it and tell no place. A macro may make any function a test.
    fn marked_statements(&self, index: usize) -> impl Iterator<Item = usize> {
        let (file, function) = self.survey.function(index);
        let is_a_test = || {
            let item = file
                .item_at(function.body.start)
                .filter(|it| it.body == Some(function.body));
            item.is_some_and(|it| {
                function.is_in_a_declaration || matches!(it.kind, ItemKind::Test { .. })
            })
        };
        let is_marked = self.project.test_crates.are_used_in(&file.path)
            && !function.is_const
            && file.is_test_at(function.body.start)
            && is_a_test();
        let blocks = function.blocks.iter().filter(move |_| is_marked);
        let starts = blocks.flat_map(|it| &it.statements).map(|it| it.span.start);
        // Any macro may show its input.
        let first = file
            .bodies
            .macro_calls
            .partition_point(|it| it.path.start < function.body.start);
        let calls = move || {
            file.bodies.macro_calls[first..]
                .iter()
                .take_while(|it| it.path.start < function.body.end)
        };
        let is_in_a_macro = move |start: usize| {
            calls().any(|it| it.input.holds(start))
                || function
                    .macro_inputs
                    .iter()
                    .any(|it| it.call.start < start && start < it.call.end)
        };
        starts.filter(move |&start| !is_in_a_macro(start))
    }

    /// The suite's functions that may run unseen under a fault's plain patch. Sorted.
    pub fn unseen_under(&self, fault: usize) -> Vec<u32> {
        let functions = 0..self.survey.functions.len();
        let unseen = functions.filter(|&it| !self.keeps_its_probe(it, &self.faults[fault].edits));
        unseen.filter_map(|it| self.probes.listed(it)).collect()
    }

    /// A patch may have the compiler evaluate any `const fn`, or make a function one.
    fn keeps_its_probe(&self, index: usize, edits: &[Edit]) -> bool {
        let (file, function) = self.survey.function(index);
        let head_end = function.body.start.max(self.survey.entry_of(index) - 1);
        let edges = [
            Span::new(function.item.start, head_end),
            Span::at(function.body.end),
        ];
        self.probes.functions[index]
            && !function.is_const
            && function.fragment.is_none()
            && edges.iter().all(|&edge| is_clear_of(edits, file, edge))
    }
}

fn is_clear_of(edits: &[Edit], file: &SourceFile, span: Span) -> bool {
    !edits.iter().any(|edit| {
        edit.span.start <= span.end && span.start <= edit.span.end && edit.file == file.path
    })
}

struct Writers<'a> {
    plan: &'a Instrumentation<'a>,
    by_file: BTreeMap<usize, Writer<'a>>,
    /// Where proc macros report their expansions.
    reports: Option<&'a Utf8Path>,
}

impl<'a> Writers<'a> {
    fn new(plan: &'a Instrumentation<'a>, reports: Option<&'a Utf8Path>) -> Writers<'a> {
        Writers {
            plan,
            reports,
            by_file: BTreeMap::new(),
        }
    }

    fn of(&mut self, file: usize) -> &mut Writer<'a> {
        self.by_file.entry(file).or_insert_with(|| {
            let file = &self.plan.survey.files[file];
            Writer::new(&file.text, file.edition)
        })
    }

    fn checks(&mut self, is_clear: impl Fn(&SourceFile, Span) -> bool) {
        let Instrumentation {
            checks,
            survey,
            probes,
            ..
        } = self.plan;
        for (index, check) in checks
            .iter()
            .enumerate()
            .filter(|(index, _)| probes.checks[*index])
        {
            if let Some(file) = survey
                .file_index(&check.file)
                .filter(|&file| is_clear(&survey.files[file], check.span))
            {
                self.of(file)
                    .check(index, probes.slot(Probed::Check(index)), check);
            }
        }
    }

    fn previews(&mut self) {
        let mut by_constant: BTreeMap<(usize, Span), (usize, Insert)> = BTreeMap::new();
        for (&fault, preview) in &self.plan.previews {
            let constant = self.plan.survey.function_around(preview.file, preview.span);
            let is_late = constant.is_some_and(|it| self.plan.is_late(it));
            if self.plan.placements[fault].is_rebuild() && !is_late {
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

    fn macros(&mut self) {
        let (plan, reports) = (self.plan, self.reports);
        for root in plan.macro_roots().flatten() {
            macros::end_root(self.of(root), &plan.survey.files[root], reports);
        }
        for entry in plan.macro_entries().filter(|_| reports.is_some()) {
            let (file, function) = plan.survey.functions[entry];
            macros::wrap_entry(self.of(file), entry, function);
        }
    }

    fn finish(mut self, has_late_constants: bool) -> Sources {
        let (plan, files) = (self.plan, self.plan.survey.files);
        for (index, edit) in plan.additions.iter().enumerate() {
            if let Some(file) = plan.survey.file_index(&edit.file) {
                let text = Insert::of(Owner::Addition(index), &edit.replacement);
                self.of(file).splices.replace(edit.span, text);
            }
        }
        let apply = |(index, writer): (usize, Writer)| {
            let (file, spliced) = (&files[index], writer.splices);
            let spliced = spliced.apply(file.text.as_str());
            let spliced = match has_late_constants {
                true => plan.rewrite_uses(index, spliced),
                false => spliced,
            };
            (file.path.clone(), spliced)
        };
        Sources(self.by_file.into_par_iter().map(apply).collect())
    }
}
