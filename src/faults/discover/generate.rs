//! One file's generated faults: proposed, merged, given ids, and marked where they are skipped.

use super::families::Families;
use super::last_resorts;
use crate::faults::filters::NO_OP;
use crate::faults::identity::ids;
use crate::faults::layers::Layers;
use crate::faults::operator::Proposer;
use crate::faults::operators::catalogue;
use crate::faults::pattern::UserPattern;
use crate::faults::skips::skip_comments;
use crate::faults::surroundings::Surroundings;
use crate::faults::tests_own_macros::TestsOwnMacros;
use crate::faults::token_index::{Digest, TokenIndex};
use crate::faults::walk::{Candidate, walk};
use crate::model::config::GenerateConfig;
use crate::model::{Fault, Form, Problems, Role, SourceFile, Span};
use crate::syntax::parse;
use std::collections::{HashMap, HashSet};

pub const SKIP_ATTRIBUTE: &str = "marked `#[mutants::skip]`";

pub struct Generator<'a> {
    pub config: &'a GenerateConfig,
    pub families: &'a Families,
    pub named: &'a [Fault],
    pub patterns: &'a [UserPattern<'a>],
    pub tests_own: &'a TestsOwnMacros<'a>,
}

#[derive(Default)]
pub struct Generated {
    pub faults: Vec<Fault>,
    /// Indexes of named faults, each with the generated fault that has the same patch.
    pub same_as_named: Vec<(usize, Twin)>,
    /// Modules that are skipped with their files, by their path within this file, and why.
    pub skipped_modules: Vec<(Vec<String>, String)>,
    pub lines_in_macros: Option<u32>,
    /// The skipped stretches, and why. Present if the file was walked.
    pub skips: Option<Layers<String>>,
}

#[derive(Clone)]
pub struct Twin {
    fault: Fault,
    /// The selected families that give it.
    families: Vec<String>,
}

impl Twin {
    /// Gives a named fault all that is known of its patch, so that naming a fault loses no evidence.
    pub fn inform(self, named: &mut Fault) {
        named.also_in = self.families;
        named.noise = self.fault.noise;
        named.conditions = self.fault.conditions;
        if self.fault.form != Form::Other {
            (named.form, named.span) = (self.fault.form, self.fault.span);
        }
    }
}

impl Generator<'_> {
    pub fn run(&self, file: &SourceFile) -> Result<Generated, Problems> {
        let mut generated = Generated::default();
        let is_wanted =
            self.families.has_generated() || self.named.iter().any(|it| it.file == file.path);
        if file.role != Role::Code || !file.selected || !is_wanted {
            return Ok(generated);
        }
        // Operators read whole trees, which cannot leave a thread or be stored in the index.
        let tree =
            parse(&file.text, file.edition).expect("a file that does not parse has another role");
        // Families that are not selected run too, so that ids do not depend on the selection.
        let mut proposers: Vec<(&str, &dyn Proposer)> = Vec::new();
        for family in catalogue() {
            proposers.extend(family.operators.iter().map(|it| (family.name, it as _)));
        }
        proposers.extend(self.patterns.iter().map(|it| (it.name(), it as _)));
        let mut found = walk(file, &tree, self.config, &proposers);
        let tests_own = self.tests_own.spans_in(file);
        let is_wanted = |offset: usize| !tests_own.iter().any(|it| it.holds(offset));
        found.candidates.retain(|it| is_wanted(it.anchor));
        found.opaque_macros.retain(|it| is_wanted(it.start));
        last_resorts::drop_needless(file, &mut found.candidates);

        let index = TokenIndex::of(&file.text);
        let by_attribute = found
            .skipped
            .iter()
            .map(|&span| (span, SKIP_ATTRIBUTE.to_owned()));
        let by_comment = skip_comments(file, &index, &found.skippable)?;
        let skips: Layers<String> = by_attribute.chain(by_comment).collect();
        let skipped_module = |(path, offset): (_, usize)| Some((path, skips.at(offset)?.clone()));
        generated.skipped_modules = found
            .modules
            .into_iter()
            .filter_map(skipped_module)
            .collect();
        generated.lines_in_macros = self
            .families
            .has_generated()
            .then(|| lines_of_code(file, &index, &found.opaque_macros));

        let named = self.named_by_digest(file, &index);
        let unchanged = index.digest(&[]);
        let patches = self.by_patch(found.candidates, &index);
        let groups = Vec::from_iter(patches.iter().map(|(_, candidates)| &candidates[..]));
        let ids = ids(&groups, &Surroundings::new(found.landmarks, &index), &index);
        for ((digest, mut candidates), (id, former_id)) in patches.into_iter().zip(ids) {
            if let Some(places) = named.get(&digest).filter(|_| digest != unchanged) {
                let twin = self.twin(candidates);
                generated
                    .same_as_named
                    .extend(places.iter().map(|&place| (place, twin.clone())));
                continue;
            }
            candidates.retain(|candidate| self.families.is_selected(&candidate.fault.family));
            let skip = candidates
                .first()
                .and_then(|candidate| skips.at(candidate.anchor));
            let Some(mut fault) = merge(candidates) else {
                continue;
            };
            (fault.id, fault.former_id) = (id, former_id);
            if digest == unchanged {
                fault.excluded = Some(NO_OP.to_owned());
            }
            fault.excluded = skip.cloned().or(fault.excluded);
            generated.faults.push(fault);
        }
        generated.faults.sort_by_key(|fault| fault.span.start);
        generated.skips = Some(skips);
        Ok(generated)
    }

    fn twin(&self, mut candidates: Vec<Candidate>) -> Twin {
        let mut families = Vec::from_iter(candidates.iter().map(|it| it.fault.family.clone()));
        families.retain(|family| self.families.is_selected(family));
        families.dedup();
        candidates.sort_by_key(|candidate| candidate.fault.form == Form::Other);
        let fault = merge(candidates).expect("a group has a candidate");
        Twin { fault, families }
    }

    /// Candidates that leave the same tokens, in source order, and within a group by family.
    fn by_patch(
        &self,
        mut candidates: Vec<Candidate>,
        index: &TokenIndex,
    ) -> Vec<(Digest, Vec<Candidate>)> {
        candidates.sort_by_cached_key(|candidate| candidate.fault.span.start);
        let unchanged = index.digest(&[]);
        let mut groups: Vec<(Digest, Vec<Candidate>)> = Vec::with_capacity(candidates.len());
        let mut places = HashMap::with_capacity(candidates.len());
        for candidate in candidates {
            let digest = index.digest(&candidate.fault.edits);
            let place = *places.entry(digest).or_insert(groups.len());
            match groups.get_mut(place) {
                Some((_, group)) if digest != unchanged => {
                    group.push(candidate);
                    group.sort_by_key(|candidate| self.families.rank(&candidate.fault.family));
                }
                _ => groups.push((digest, vec![candidate])),
            }
        }
        groups
    }

    fn named_by_digest(
        &self,
        file: &SourceFile,
        index: &TokenIndex,
    ) -> HashMap<Digest, Vec<usize>> {
        let mut named: HashMap<Digest, Vec<usize>> = HashMap::new();
        for (place, fault) in self.named.iter().enumerate() {
            if fault.edits.iter().all(|edit| edit.file == file.path) {
                named
                    .entry(index.digest_of_any(&fault.edits))
                    .or_default()
                    .push(place);
            }
        }
        named
    }
}

/// The first candidate names the fault. It is left out only if every family would leave it out.
fn merge(candidates: Vec<Candidate>) -> Option<Fault> {
    let faults = candidates.into_iter().map(|candidate| candidate.fault);
    faults.reduce(|mut fault, other| {
        if other.family != fault.family && !fault.also_in.contains(&other.family) {
            fault.also_in.push(other.family);
        }
        fault.excluded = other.excluded.and(fault.excluded);
        fault.noise = fault.noise.or(other.noise);
        fault.catalogue = fault.catalogue.min(other.catalogue);
        fault
    })
}

/// The lines that hold a token between the brackets of any of these macros.
fn lines_of_code(file: &SourceFile, index: &TokenIndex, macros: &[Span]) -> u32 {
    let inside = |span: &Span| index.within(span.inside());
    let tokens = macros.iter().flat_map(inside);
    let lines: HashSet<u32> = tokens.map(|it| file.text.line_of(it.start)).collect();
    lines.len() as u32
}
