//! What rustc is sure to reject, and might say only after other errors are gone. Knowing it spares a build.

use super::instrumentation::Instrumentation;
use super::placement::Placement;
use super::probes::Probed;
use crate::model::{Compiled, Fault, Form, Item, ItemKind, SourceFile, words};
use regex::Regex;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

/// rustc reports one ambiguity in a function, and none while it has other errors.
const AMBIGUOUS: &str = "NonNull::from(Default::default())";

static CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\.\s*)?(?:(\w+)::)?(\w+)\(").expect("a valid pattern"));
static STANDARD_POINTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^use (?:core|std)::ptr::(?:\{[\w\s,]*\bNonNull\s*[,}]|NonNull;)")
        .expect("a valid pattern")
});

pub fn settle_ambiguous(plan: &mut Instrumentation) {
    for (index, fault) in plan.faults.iter().enumerate() {
        let file = plan.project.file(&fault.file);
        if matches!(plan.placements[index], Placement::Copies(_))
            && file.is_some_and(|file| is_ambiguous(file, fault))
        {
            let reason = format!("no type can be inferred for the argument in `{AMBIGUOUS}`");
            plan.placements[index] = Placement::Rejected(reason);
        }
    }
}

/// The guarded `const fn`s that the compiler will evaluate, once their bodies have no errors.
pub fn evaluated(plan: &Instrumentation) -> Vec<Probed> {
    let survey = plan.survey;
    let slot = |(file, offset): (usize, usize)| survey.item_around(file, offset);
    let evaluated = called_by_constants(survey.files)
        .into_iter()
        .filter_map(slot);
    let is_guarded = |&it: &usize| survey.function(it).1.is_const && plan.probes.functions[it];
    evaluated.filter(is_guarded).map(Probed::Function).collect()
}

fn is_ambiguous(file: &SourceFile, fault: &Fault) -> bool {
    let is_in_a_module =
        |item: &Item| item.kind == ItemKind::Module && item.span.encloses(fault.span);
    let is_a_namesake = |item: &Item| item.path.last().is_some_and(|name| name == "NonNull");
    matches!(&fault.form, Form::Body { value } if value.contains(AMBIGUOUS))
        && fault.claims.is_none()
        && fault.compiled == Compiled::Yes
        && STANDARD_POINTER.is_match(file.text.as_str())
        && !(file.items.iter()).any(|item| is_in_a_module(item) || is_a_namesake(item))
}

/// The file and the start of the body of each function that a constant calls on every path.
fn called_by_constants(files: &[SourceFile]) -> BTreeSet<(usize, usize)> {
    let (mut waiting, mut functions) = (Vec::new(), HashMap::<&str, Vec<_>>::new());
    for (index, file) in files.iter().enumerate() {
        for item in &file.items {
            let compiled = file.compiled_at(item.span.start);
            match (item.kind, item.path.last()) {
                (ItemKind::Constant, _) if compiled == Compiled::Yes => waiting.push((index, item)),
                (ItemKind::Function, Some(name)) if compiled != Compiled::No => {
                    functions.entry(name).or_default().push((index, item));
                }
                _ => {}
            }
        }
    }
    let owner = |item: &Item| {
        let owner = item.path.iter().nth_back(1);
        owner
            .filter(|it| it.starts_with(char::is_uppercase))
            .cloned()
    };
    let mut called = BTreeSet::new();
    while let Some((file, caller)) = waiting.pop() {
        let text = caller.body.map_or("", |body| &files[file].text[body]);
        let branches = |word| ["if", "match", "while", "loop", "fn"].contains(&word);
        if words(text).any(branches) || ["|", "&&", "//"].iter().any(|it| text.contains(it)) {
            continue;
        }
        for call in CALL.captures_iter(text).filter(|it| it.get(1).is_none()) {
            let wanted = match call.get(2).map(|it| it.as_str()) {
                Some("Self") => owner(caller),
                named => named.map(str::to_owned),
            };
            let namesakes = functions.get(&call[3]).into_iter().flatten();
            let fitting = Vec::from_iter(namesakes.filter(|(_, item)| owner(item) == wanted));
            if let [&(file, item)] = fitting[..]
                && item.body.is_some_and(|it| called.insert((file, it.start)))
            {
                waiting.push((file, item));
            }
        }
    }
    called
}
