//! The functions of the whole project, numbered. A constant's value counts as one, and so does a fragment.

use super::hazards::Hazards;
use crate::model::{
    Branch, BranchSyntax, Compiled, FunctionSyntax, MacroInput, Role, SourceFile, Span,
};
use crate::runtime::CAN_WATCH_MACROS;
use camino::Utf8Path;
use std::ops::Range;

pub struct Survey<'a> {
    pub files: &'a [SourceFile],
    /// Those that may hold guards and probes, by file and place.
    pub functions: Vec<(usize, &'a FunctionSyntax)>,
    /// Each with its function, in the order of those.
    pub branches: Vec<(usize, &'a BranchSyntax)>,
    pub hazards: Hazards<'a>,
}

impl<'a> Survey<'a> {
    pub fn new(files: &'a [SourceFile]) -> Survey<'a> {
        let hazards = Hazards::find(files);
        let mut functions = Vec::new();
        for (index, file) in files
            .iter()
            .enumerate()
            .filter(|(_, it)| can_instrument(it))
        {
            let safe = file.bodies.functions.iter().filter(|function| {
                let is_macro_code = function.is_in_rules || function.fragment.is_some();
                file.compiled_at(function.body.start) != Compiled::No
                    && !(is_macro_code && file.is_test_at(function.body.start))
                    && !hazards.shows_in_doctest_builds(file, function)
            });
            functions.extend(safe.map(|function| (index, function)));
        }
        let with_index = |(&(file, function), index): (&(usize, &'a FunctionSyntax), usize)| {
            let is_code = !files[file].is_test_at(function.body.start);
            (function.branches.iter().filter(move |_| is_code)).map(move |it| (index, it))
        };
        Survey {
            branches: functions.iter().zip(0..).flat_map(with_index).collect(),
            files,
            functions,
            hazards,
        }
    }

    pub fn file_index(&self, path: &Utf8Path) -> Option<usize> {
        self.files
            .binary_search_by(|file| file.path.as_path().cmp(path))
            .ok()
    }

    pub fn function(&self, function: usize) -> (&'a SourceFile, &'a FunctionSyntax) {
        let (file, function) = self.functions[function];
        (&self.files[file], function)
    }

    /// Where a function's probe stands. That is below its signature if it can be, since rustc quotes
    /// that line in errors which a test may compare. Code that may ask for its column is not moved.
    pub fn entry_of(&self, index: usize) -> usize {
        let (file, &FunctionSyntax { body, .. }) = self.function(index);
        let stays = file.is_test_at(body.start)
            || self.functions[index].1.constant.is_some()
            || (self.hazards).depends_on_its_place(self.functions[index].0, body);
        match file.text[body].split_once('\n') {
            Some((line, _)) if line.trim_end() == "{" && !stays => body.start + line.len() + 1,
            _ => body.start,
        }
    }

    pub fn functions_of(&self, file: usize) -> Range<usize> {
        let before = |file| self.functions.partition_point(|(other, _)| *other < file);
        before(file)..before(file + 1)
    }

    /// Each with its function.
    pub fn macro_inputs(&self) -> impl Iterator<Item = (usize, &'a MacroInput)> {
        let functions = self.functions.iter().enumerate();
        functions.flat_map(|(index, &(_, it))| it.macro_inputs.iter().map(move |it| (index, it)))
    }

    pub fn branch_index(&self, branch: &Branch) -> Option<usize> {
        let functions = self.functions_of(self.file_index(&branch.file)?);
        let around = functions
            .rev()
            .filter(|&it| self.functions[it].1.body.holds(branch.start));
        let mut near = around.flat_map(|it| self.branches_of(it));
        near.find(|&it| self.branches[it].1.body.start == branch.start)
    }

    pub fn branches_of(&self, function: usize) -> Range<usize> {
        let before = |function| self.branches.partition_point(|(it, _)| *it < function);
        before(function)..before(function + 1)
    }

    /// The innermost function whose body holds all of a span.
    pub fn function_around(&self, file: usize, span: Span) -> Option<usize> {
        let begun = self.functions.partition_point(|(other, function)| {
            (*other, function.body.start) <= (file, span.start)
        });
        let strictly_inside = |body: Span| {
            body.encloses(span)
                && !(span.is_empty() && [body.start, body.end].contains(&span.start))
        };
        (self.functions_of(file).start..begun)
            .rfind(|&index| strictly_inside(self.functions[index].1.body))
    }

    /// The innermost function that a span starts in, counting its signature and attributes.
    pub fn item_around(&self, file: usize, offset: usize) -> Option<usize> {
        self.functions_of(file)
            .rfind(|&index| self.functions[index].1.item.holds(offset))
    }
}

/// Code that the compiler also runs has killers that no switch shows. Only a proc macro can be watched there.
pub fn can_instrument(file: &SourceFile) -> bool {
    matches!(file.role, Role::Code | Role::Test)
        && file.compiled != Compiled::No
        && (!file.runs_in_compiler || file.is_in_macro && CAN_WATCH_MACROS)
}
