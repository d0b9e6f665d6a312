//! Decides from rustc's errors which faults to withdraw from the instrumented build.

use super::instrumentation::{Instrumentation, Withdrawal};
use super::placement::{Placement, Shape};
use super::previews::free_constant_at;
use super::probes::Probed;
use super::splice::{Owner, Sources};
use crate::model::{CompileError, Form, Returns, SourceFile, Span};
use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};

/// Errors that a replacement would have anywhere: no such name, method or operator.
const ERRORS_ANYWHERE: [&str; 7] = [
    "E0368", "E0369", "E0412", "E0425", "E0433", "E0599", "E0600",
];
/// A call where only a constant will do, a move or a change of a place, and a borrow that does not live for ever.
const ERRORS_OF_LATENESS: [&str; 8] = [
    "E0015", "E0507", "E0508", "E0596", "E0515", "E0521", "E0597", "E0716",
];
const TRAIT_NOT_IMPLEMENTED: &str = "E0277";
const OTHER_ITEMS: &str = "E0271";
const MISMATCHED_TYPES: &str = "E0308";
const CONSTANT_FAILED: &str = "E0080";

#[derive(Default)]
struct Remedies {
    unviable: BTreeMap<usize, String>,
    escalate: BTreeMap<usize, String>,
    leave_alone: BTreeSet<Probed>,
    /// Macro calls, each with its function.
    close: BTreeSet<(usize, Span)>,
}

impl Remedies {
    fn escalate(&mut self, faults: Vec<usize>, error: &CompileError) {
        for fault in faults {
            self.escalate
                .entry(fault)
                .or_insert_with(|| error.summary());
        }
    }
}

/// Returns false if the errors point at nothing that could be withdrawn.
pub fn withdraw(plan: &mut Instrumentation, sources: &Sources, errors: &[CompileError]) -> bool {
    let mut by_function: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for fault in 0..plan.placements.len() {
        plan.functions_of(fault)
            .into_iter()
            .for_each(|function| by_function.entry(function).or_default().push(fault));
    }
    let mut blame = Blame {
        plan,
        sources,
        by_function,
        remedies: Remedies::default(),
    };
    let (direct, vague): (Vec<_>, Vec<_>) = errors
        .iter()
        .partition(|error| blame.culprit(error).is_some());
    // What the original body is also blamed for is no fault of its copies.
    let identity = |error: &CompileError| {
        (
            error.message.clone(),
            error
                .primary
                .iter()
                .find_map(|place| blame.function_at(place)),
        )
    };
    let in_originals: BTreeSet<_> = vague.iter().map(|error| identity(error)).collect();
    let direct: Vec<_> = direct
        .into_iter()
        .filter(|error| !in_originals.contains(&identity(error)))
        .collect();
    direct.into_iter().for_each(|error| blame.direct(error));
    // A vague error may follow from a direct one in the same function.
    let faults = blame
        .remedies
        .unviable
        .keys()
        .chain(blame.remedies.escalate.keys());
    let mended: BTreeSet<usize> = faults
        .flat_map(|&fault| blame.plan.functions_of(fault))
        .collect();
    vague
        .into_iter()
        .for_each(|error| blame.vague(error, &mended));

    let Remedies {
        unviable,
        escalate,
        leave_alone,
        close,
    } = blame.remedies;
    let found = unviable.len() + escalate.len() + leave_alone.len() + close.len() > 0;
    for (fault, error) in unviable {
        plan.withdraw(Withdrawal::Unviable(fault, error), "");
    }
    for (fault, error) in escalate {
        plan.withdraw(Withdrawal::Escalate(fault), &error);
    }
    for (function, call) in close {
        plan.withdraw(
            Withdrawal::Close(function, call),
            "its macro rejects a guard or a probe",
        );
    }
    let probed = Vec::from_iter(leave_alone);
    plan.withdraw(
        Withdrawal::LeaveAlone(probed),
        "rustc rejects it with guards",
    );
    // No sooner, so that one build has told which of their faults are unviable.
    if found {
        let evaluated = plan.evaluated();
        plan.withdraw(Withdrawal::LeaveAlone(evaluated), "a constant calls it");
    }
    found
}

/// The functions in which errors lie.
pub fn functions_with(
    plan: &Instrumentation,
    sources: &Sources,
    errors: &[CompileError],
) -> Vec<usize> {
    let places = errors.iter().flat_map(|it| &it.primary);
    places
        .filter_map(|it| function_at(plan, sources, it))
        .collect()
}

fn function_at(
    plan: &Instrumentation,
    sources: &Sources,
    (file, span): &(Utf8PathBuf, Span),
) -> Option<usize> {
    let origin = sources.get(file)?.origin_of(span.start);
    (plan.survey).item_around(plan.survey.file_index(file)?, origin)
}

/// Leaves alone each late constant that a doctest uses, each `const fn` that it had the compiler evaluate,
/// and the rules of each macro whose expansion it failed in. Tells whether there was one.
pub fn withdraw_from_doctests(
    plan: &mut Instrumentation,
    sources: &Sources,
    complaints: &[&str],
) -> bool {
    if complaints.is_empty() {
        return false;
    }
    let arrow = Regex::new(r"(?m)^ *--> (.+):(\d+):(\d+)$").expect("a valid pattern");
    let survey = plan.survey;
    let evaluated = |place: regex::Captures| {
        let is_meant = |file: &&SourceFile| Utf8Path::new(&place[1]).ends_with(&file.path);
        let file = survey
            .files
            .iter()
            .filter(is_meant)
            .max_by_key(|it| it.path.as_str().len())?;
        let line = place[2]
            .parse()
            .ok()
            .filter(|&it| it <= file.text.line_of(file.text.as_str().len()))?;
        let offset = sources.original_offset(file, line, place[3].parse().ok()?);
        let function = survey.item_around(survey.file_index(&file.path)?, offset)?;
        (survey.function(function).1.is_const && plan.probes.functions[function])
            .then_some(Probed::Function(function))
    };
    let late = complaints.iter().flat_map(|it| plan.late_constants_in(it));
    let failed = complaints.iter().filter(|it| it.contains(CONSTANT_FAILED));
    let origin =
        Regex::new(r"originates in the macro `(?:[^`]*::)?(\w+)`").expect("a valid pattern");
    let names = complaints.iter().flat_map(|it| origin.captures_iter(it));
    let names = BTreeSet::from_iter(names.map(|it| it[1].to_owned()));
    let expanded = (0..survey.functions.len()).filter(|&index| {
        let (file, function) = survey.function(index);
        let is_named = || {
            file.item_at(function.body.start)
                .is_some_and(|it| names.contains(it.name()))
        };
        function.is_in_rules && plan.probes.functions[index] && is_named()
    });
    let probed = Vec::from_iter(
        failed
            .flat_map(|it| arrow.captures_iter(it))
            .filter_map(evaluated)
            .chain(late.chain(expanded).map(Probed::Function)),
    );
    let found = !probed.is_empty();
    plan.withdraw(
        Withdrawal::LeaveAlone(probed),
        "a doctest does not compile with its guards",
    );
    found
}

struct Blame<'a> {
    plan: &'a Instrumentation<'a>,
    sources: &'a Sources,
    by_function: BTreeMap<usize, Vec<usize>>,
    remedies: Remedies,
}

impl Blame<'_> {
    /// The fault whose own code an error lies in.
    fn culprit(&self, error: &CompileError) -> Option<usize> {
        let in_one_fault = |(file, span): &(Utf8PathBuf, Span)| {
            let spliced = self.sources.get(file)?;
            let owner = spliced.owner_at(span.start);
            let Owner::Fault(fault) = owner else {
                return None;
            };
            spliced
                .owners_in(*span)
                .all(|other| other == owner)
                .then_some(fault)
        };
        error.primary.iter().find_map(in_one_fault)
    }

    fn direct(&mut self, error: &CompileError) {
        let Some(fault) = self.culprit(error) else {
            return;
        };
        let code = error.code.as_deref().unwrap_or_default();
        let has_named_result =
            |&function: &usize| self.plan.survey.function(function).1.returns == Returns::Named;
        let is_exact = self.plan.functions_of(fault).iter().all(has_named_result);
        let is_certain = ERRORS_ANYWHERE.contains(&code)
            || match &self.plan.placements[fault] {
                _ if code == CONSTANT_FAILED => self.fails_anyway(fault, error),
                Placement::Copies(_) => {
                    let replaces_body = matches!(self.plan.faults[fault].form, Form::Body { .. });
                    is_exact
                        || (code == TRAIT_NOT_IMPLEMENTED && error.message.contains("Default"))
                        || (code == OTHER_ITEMS && replaces_body)
                }
                Placement::Guard(guard) => {
                    matches!(
                        guard.shape,
                        Shape::Operator { .. }
                            | Shape::Statement(_)
                            | Shape::Block(_)
                            | Shape::Try { .. }
                    ) && code == TRAIT_NOT_IMPLEMENTED
                }
                // Its preview.
                Placement::Rebuild(_) => [TRAIT_NOT_IMPLEMENTED, MISMATCHED_TYPES].contains(&code),
                Placement::Rejected(_) | Placement::Unchanged => false,
            };
        if is_certain && self.late_culprits(error).is_empty() {
            self.remedies
                .unviable
                .entry(fault)
                .or_insert_with(|| error.summary());
        } else {
            self.remedies.escalate(vec![fault], error);
        }
    }

    /// Other constants may be evaluated only because guards stand beside them, or fail only on meeting one.
    fn fails_anyway(&self, fault: usize, error: &CompileError) -> bool {
        let survey = self.plan.survey;
        let is_in_a_free_constant = |(path, span): &(Utf8PathBuf, Span)| {
            let origin = self.sources.get(path)?.origin_of(span.start);
            free_constant_at(&survey.files[survey.file_index(path)?], origin)
        };
        let meets_a_guard = |place: &(Utf8PathBuf, Span)| {
            let owner = self
                .sources
                .get(&place.0)
                .map(|it| it.owner_at(place.1.start));
            matches!(
                owner,
                Some(Owner::Function(_) | Owner::Guard(..) | Owner::Check(_))
            )
        };
        // Only a preview's text is bound for a rebuild, and it is a free constant.
        (self.plan.placements[fault].is_rebuild()
            || error
                .primary
                .first()
                .and_then(is_in_a_free_constant)
                .is_some())
            && !error.places.iter().any(meets_a_guard)
    }

    fn vague(&mut self, error: &CompileError, mended: &BTreeSet<usize>) {
        let functions = |places: &[(Utf8PathBuf, Span)]| {
            places
                .iter()
                .filter_map(|place| self.function_at(place))
                .collect::<Vec<_>>()
        };
        let (own, mentioned) = (functions(&error.primary), functions(&error.places));
        if error.code.as_deref() == Some(CONSTANT_FAILED) {
            let evaluated: Vec<usize> = mentioned
                .iter()
                .copied()
                .filter(|&function| {
                    self.plan.survey.function(function).1.is_const
                        && self.plan.probes.functions[function]
                })
                .collect();
            if !evaluated.is_empty() {
                return self
                    .remedies
                    .leave_alone
                    .extend(evaluated.into_iter().map(Probed::Function));
            }
        }
        let late = self.late_culprits(error);
        if !late.is_empty() {
            return self
                .remedies
                .leave_alone
                .extend(late.into_iter().map(Probed::Function));
        }
        // A macro tells only of the first token that it does not expect, and such an error has no code.
        if error.code.is_none() && self.blame_macro(error) {
            return;
        }
        if own.iter().any(|function| mended.contains(function)) {
            return;
        }
        let starts = |places: &[(Utf8PathBuf, Span)]| -> Vec<Owner> {
            places
                .iter()
                .filter_map(|(file, span)| Some(self.sources.get(file)?.owner_at(span.start)))
                .collect()
        };
        let touched = error
            .places
            .iter()
            .filter_map(|(file, span)| Some(self.sources.get(file)?.owners_in(*span)))
            .flatten()
            .collect();
        for owners in [starts(&error.primary), starts(&error.places), touched] {
            if self.blame_owners(&owners, error) {
                return;
            }
        }
        if !self.blame_macro(error)
            && let Some(&function) = own.first().or(mentioned.first())
        {
            self.blame_function(function, error);
        }
    }

    /// Closes the innermost macro call around an error that has guards or probes in its input.
    fn blame_macro(&mut self, error: &CompileError) -> bool {
        let open_call = |place: &(Utf8PathBuf, Span)| {
            let origin = self.sources.get(&place.0)?.origin_of(place.1.start);
            let function = self.function_at(place)?;
            let inputs = self.plan.survey.function(function).1.macro_inputs.iter();
            let mut around = inputs.rev().filter(|it| it.call.holds(origin));
            Some((
                function,
                around.find(|it| self.plan.is_open(function, it.call))?.call,
            ))
        };
        let found = error.places.iter().find_map(open_call);
        self.remedies.close.extend(found);
        found.is_some()
    }

    /// The late constants without which there might be no such error.
    fn late_culprits(&self, error: &CompileError) -> Vec<usize> {
        let mut culprits = self.plan.late_constants_in(&error.rendered);
        let is_of_a_kind = error
            .code
            .as_deref()
            .is_none_or(|it| ERRORS_OF_LATENESS.contains(&it));
        if is_of_a_kind
            || ["__value", "__place"]
                .iter()
                .any(|it| error.message.contains(it))
        {
            for place @ (file, span) in &error.places {
                let spliced = self.sources.get(file).into_iter();
                culprits.extend(spliced.flat_map(|it| it.late_constants_in(*span)));
                culprits.extend(self.function_at(place).filter(|&it| self.plan.is_late(it)));
            }
        }
        culprits
    }

    fn blame_owners(&mut self, owners: &[Owner], error: &CompileError) -> bool {
        let is_guard = |fault: &usize| matches!(self.plan.placements[*fault], Placement::Guard(_));
        let faults: Vec<usize> = owners
            .iter()
            .flat_map(|&owner| match owner {
                Owner::Guard(first, count) => (first..first + count)
                    .filter_map(|slot| self.plan.slots.fault_in(slot))
                    .filter(is_guard)
                    .collect(),
                Owner::Fault(fault) | Owner::Preview(fault) => vec![fault],
                _ => Vec::new(),
            })
            .collect();
        let is_fragment = |it: usize| self.plan.survey.function(it).1.fragment.is_some();
        let probes = Vec::from_iter(owners.iter().filter_map(|&owner| match owner {
            Owner::Check(check) => Some(Probed::Check(check)),
            Owner::Branch(branch) => Some(Probed::Branch(branch)),
            // Its loops are in a constant.
            Owner::Function(function) if is_fragment(function) => Some(Probed::Function(function)),
            _ => None,
        }));
        let found = !faults.is_empty() || !probes.is_empty();
        self.remedies.escalate(faults, error);
        self.remedies.leave_alone.extend(probes);
        found
    }

    /// Gives up one kind of thing at a time, the likeliest first.
    fn blame_function(&mut self, index: usize, error: &CompileError) {
        let (file, function) = self.plan.survey.function(index);
        let faults = self.by_function.get(&index).map_or(&[][..], Vec::as_slice);
        let guards = |is_wanted: fn(&Shape) -> bool| -> Vec<usize> {
            faults.iter().copied().filter(|&fault| matches!(&self.plan.placements[fault], Placement::Guard(guard) if is_wanted(&guard.shape))).collect()
        };
        if let Some(suspects) = [guards(Shape::changes_flow), guards(|_| true)]
            .into_iter()
            .find(|suspects| !suspects.is_empty())
        {
            return self.remedies.escalate(suspects, error);
        }
        let checks = self.plan.checks.iter().enumerate();
        let inside = checks.filter(|(index, check)| {
            self.plan.probes.checks[*index]
                && check.file == file.path
                && function.body.encloses(check.span)
        });
        let branches = self
            .plan
            .survey
            .branches_of(index)
            .filter(|&it| self.plan.probes.branches[it]);
        let inside = inside.map(|(index, _)| Probed::Check(index));
        let inside = Vec::from_iter(inside.chain(branches.map(Probed::Branch)));
        if !inside.is_empty() {
            self.remedies.leave_alone.extend(inside);
        } else if self.plan.probes.functions[index] {
            self.remedies.leave_alone.insert(Probed::Function(index));
        }
    }

    fn function_at(&self, place: &(Utf8PathBuf, Span)) -> Option<usize> {
        function_at(self.plan, self.sources, place)
    }
}
