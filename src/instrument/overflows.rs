//! Faults that leave a literal too large for its type. Plain cargo refuses those, but with lints capped
//! rustc only warns.

use super::splice::{Owner, Sources};
use crate::model::{CompileError, ItemKind, SourceFile};
use crate::project::Project;
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};

pub const OVERFLOW_LINT: &str = "overflowing_literals";

/// By fault, the error that its plain patch would get.
pub fn overflows(
    project: &Project,
    sources: &Sources,
    warnings: &[CompileError],
) -> BTreeMap<usize, CompileError> {
    let (mut suspects, mut tolerated) = (Vec::new(), BTreeSet::new());
    let is_overflow = |warning: &&CompileError| warning.code.as_deref() == Some(OVERFLOW_LINT);
    for warning in warnings.iter().filter(is_overflow) {
        let Some((path, span)) = warning.primary.first() else {
            continue;
        };
        let Some((file, spliced)) = project.file(path).zip(sources.get(path)) else {
            continue;
        };
        let origin = spliced.origin_of(span.start);
        let item = file.item_at(origin).map(|it| it.span.start);
        let identity = (path, item, &warning.message);
        let fault = spliced.owners_in(*span).find_map(|owner| match owner {
            Owner::Fault(fault) => Some(fault),
            _ => None,
        });
        match fault {
            Some(fault) => suspects.push((fault, file, origin, identity, warning)),
            // The project builds with it, so the lint is off there.
            None => drop(tolerated.insert(identity)),
        }
    }
    let allowances = match suspects.is_empty() {
        true => Vec::new(),
        false => allowances(project),
    };
    let mut found = BTreeMap::new();
    for (fault, file, origin, identity, warning) in suspects {
        let covers = |&(other, at): &(&SourceFile, usize)| match other.item_at(at) {
            Some(item) if item.kind != ItemKind::Module => {
                other.path == file.path && item.span.holds(origin)
            }
            _ => other.package == file.package,
        };
        if !tolerated.contains(&identity) && !allowances.iter().any(covers) {
            found.entry(fault).or_insert_with(|| warning.clone());
        }
    }
    found
}

/// Where an attribute makes the lint less than an error. A forced warning pays no heed to those.
fn allowances(project: &Project) -> Vec<(&SourceFile, usize)> {
    let pattern = format!(r"\b(?:allow|warn|expect)\s*\([^)]*\b{OVERFLOW_LINT}\b");
    let attribute = Regex::new(&pattern).expect("a valid pattern");
    let mut found = Vec::new();
    for file in &project.files {
        let places = attribute.find_iter(file.text.as_str());
        found.extend(places.map(|it| (file, it.start())));
    }
    found
}
