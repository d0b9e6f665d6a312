//! What is added to a proc macro, so that it tells whether a fault changes its expansions.

use super::guards::Writer;
use super::instrumentation::Instrumentation;
use super::placement::Placement;
use super::splice::{Insert, Owner};
use super::survey::can_instrument;
use crate::model::{Compiled, FunctionSyntax, SourceFile};
use camino::Utf8Path;

const ENTRIES: [&str; 3] = ["proc_macro", "proc_macro_attribute", "proc_macro_derive"];
/// Outside the function's probe and its copies.
const ENTRY_RANK: u8 = 0;

impl Instrumentation<'_> {
    /// Whether a fault's guard or copy is a part of a proc macro.
    pub fn is_in_macro(&self, fault: usize) -> bool {
        let functions = self.functions_of(fault);
        (functions.iter()).any(|&it| self.survey.function(it).0.is_in_macro)
    }

    /// Whether the watched sources hold it. A changed expansion may have the compiler evaluate any `const fn`.
    pub fn is_watched(&self, fault: usize) -> bool {
        let is_const = |&it: &usize| self.survey.function(it).1.is_const;
        self.is_in_macro(fault) && !self.functions_of(fault).iter().any(is_const)
    }

    /// With nothing but probes outside the macros, so that those get the input that a rebuild gives them.
    pub(super) fn for_macros(&self) -> Self {
        let mut plan = self.clone();
        for fault in (0..self.faults.len()).filter(|&it| !self.is_watched(it)) {
            plan.placements[fault] = Placement::Unchanged;
        }
        for (has_probe, (_, function)) in
            plan.probes.functions.iter_mut().zip(&self.survey.functions)
        {
            *has_probe &= !function.is_const;
        }
        plan.hosts.clear();
        plan.probes.branches.fill(false);
        plan
    }

    /// The root file of each proc macro that is built. `None` for one to which nothing can be added.
    pub fn macro_roots(&self) -> impl Iterator<Item = Option<usize>> {
        let (survey, packages) = (self.survey, &self.project.packages);
        let targets = packages.iter().flat_map(|it| &it.targets);
        let macros = targets.filter(|it| it.kind == "proc-macro");
        macros
            .map(|it| survey.file_index(&it.source))
            .filter(|root| root.is_none_or(|it| survey.files[it].compiled != Compiled::No))
            .map(|root| root.filter(|&it| can_instrument(&survey.files[it])))
    }

    /// The functions that the compiler calls. The runtime notices any that is not found here.
    pub(super) fn macro_entries(&self) -> impl Iterator<Item = usize> {
        (0..self.survey.functions.len()).filter(|&index| {
            let (file, function) = self.survey.function(index);
            let item = file.item_at(function.body.start).into_iter();
            let mut attributes = item.flat_map(|it| &it.facts.attributes);
            file.is_in_macro && attributes.any(|it| ENTRIES.contains(&it.as_str()))
        })
    }
}

/// Tells the runtime that it is in a compiler, and where any reports go.
pub fn end_root(writer: &mut Writer, root: &SourceFile, reports: Option<&Utf8Path>) {
    let folder = reports.map_or(String::new(), |it| format!("{:?}", it.as_str()));
    let item = format!("\n{}::in_a_macro!({folder});\n", writer.runtime);
    let end = root.text.as_str().len();
    writer
        .splices
        .insert(end, Insert::of(Owner::Original, item));
}

pub fn wrap_entry(writer: &mut Writer, index: usize, function: &FunctionSyntax) {
    let text = |text: &str| Insert::of(Owner::Function(index), text);
    let before = text(&format!("{{ {}::expansion!()(|| ", writer.runtime));
    (writer.splices).wrap(function.body, ENTRY_RANK, before, text(") }"));
}
