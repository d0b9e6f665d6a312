//! The account of branches: which faults stand for each block and arm.

use super::layers::Layers;
use crate::model::{Branch, BranchKind, BranchSyntax, Compiled, Fault, Form, SourceFile};
use std::collections::HashMap;

/// A file's faults by their places.
pub struct FaultsByPlace<'a> {
    /// Sorted by their starts.
    faults: Vec<&'a Fault>,
    /// Those that stand outside the branch that they keep control out of, by the start of its body.
    by_body: HashMap<usize, Vec<&'a Fault>>,
}

impl<'a> FaultsByPlace<'a> {
    pub fn new(faults: impl Iterator<Item = &'a Fault>) -> FaultsByPlace<'a> {
        let (mut faults, mut by_body) = (Vec::from_iter(faults), HashMap::<_, Vec<_>>::new());
        faults.sort_by_key(|fault| fault.span.start);
        for &fault in &faults {
            if let Form::Branch { body } = fault.form
                && !body.encloses(fault.span)
            {
                by_body.entry(body.start).or_default().push(fault);
            }
        }
        FaultsByPlace { faults, by_body }
    }

    /// Those that lie in a branch, or keep control out of it.
    pub fn of(&self, branch: &BranchSyntax) -> impl Iterator<Item = &'a Fault> {
        let within = |span: crate::model::Span| {
            let first = self.faults.partition_point(|it| it.span.start < span.start);
            let begun = self.faults[first..].iter().copied();
            let begun = begun.take_while(move |it| it.span.start < span.end);
            begun.filter(move |it| span.encloses(it.span))
        };
        let inside = within(branch.span)
            .filter(|it| branch.body.encloses(it.span) || matches!(it.form, Form::DropArm { .. }));
        let closing = branch.closed_by.into_iter().flat_map(move |(span, value)| {
            within(span).filter(move |it| it.form == Form::Condition { span, value })
        });
        let skipping = self.by_body.get(&branch.body.start).into_iter().flatten();
        closing.chain(skipping.copied()).chain(inside)
    }
}

/// All that a file has, outer before inner.
pub fn branches_of(file: &SourceFile) -> Vec<&BranchSyntax> {
    let functions = file.bodies.functions.iter();
    let mut all = Vec::from_iter(functions.flat_map(|function| &function.branches));
    all.sort_by_key(|branch| branch.span.start);
    all
}

/// The branches that may be compiled, outside test code.
pub fn account<'a>(
    file: &SourceFile,
    faults: impl Iterator<Item = &'a Fault>,
    is_tests_own: impl Fn(usize) -> bool,
    skips: &Layers<String>,
) -> Vec<Branch> {
    let by_place = FaultsByPlace::new(faults);
    let mut all = branches_of(file);
    all.retain(|it| {
        let start = it.body.start;
        !file.is_test_at(start) && !is_tests_own(start) && file.compiled_at(start) != Compiled::No
    });
    let branch = |syntax: &BranchSyntax| Branch {
        file: file.path.clone(),
        kind: syntax.kind,
        span: syntax.span,
        start: syntax.body.start,
        function: holder(file, syntax),
        faults: by_place.of(syntax).map(|it| it.id.clone()).collect(),
        is_skipped: skips.at(syntax.body.start).is_some(),
    };
    all.into_iter().map(branch).collect()
}

fn holder(file: &SourceFile, branch: &BranchSyntax) -> Option<String> {
    let item = file.item_at(branch.body.start)?;
    let is_named = item.body.is_some() || branch.kind == BranchKind::Function;
    is_named.then(|| item.path.join("::"))
}
