//! What follows for the build and the tests from the expansions that one fault changes.

use super::compilation::{Compilation, Effect, Kind};
use super::expansions::{Expansions, Uses};
use camino::{Utf8Path, Utf8PathBuf};
use std::ops::Range;

/// The compilations that differ, and how.
type Differing<'a> = Vec<(&'a Compilation, Effect)>;

pub struct Changes<'a> {
    built: Differing<'a>,
    doctests: Differing<'a>,
    nested: Differing<'a>,
}

impl<'a> Changes<'a> {
    /// For the fault that these candidates stand for.
    pub fn of(seen: &'a Expansions, candidates: Range<usize>) -> Changes<'a> {
        let effect = |it: &'a Compilation| {
            let worst = it.effects[candidates.clone()].iter().max()?;
            (*worst != Effect::Same).then_some((it, *worst))
        };
        let differing = |all: &'a [Compilation]| all.iter().filter_map(effect).collect();
        Changes {
            built: differing(&seen.built),
            doctests: differing(&seen.doctests),
            nested: differing(&seen.nested),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    pub fn is_unknown(&self) -> bool {
        self.all().any(|it| it.1 == Effect::Unknown)
    }

    /// A panic was seen with all else as it is with no fault, so nothing that its compilation reads may differ.
    pub fn fail_the_build(&self) -> bool {
        let (panics, others): (Differing, Differing) =
            self.built.iter().partition(|it| it.1 == Effect::Panics);
        panics.iter().any(|(it, _)| {
            (others.iter())
                .all(|(other, _)| other.kind != Kind::Library && other.output != it.output)
        })
    }

    /// What cargo's own build must compile again.
    pub fn built_outputs(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.built.iter().map(|(it, _)| &it.output)
    }

    /// What any cargo must compile again. Sorted.
    pub fn outputs(&self) -> Vec<Utf8PathBuf> {
        let nested = self.nested.iter().map(|(it, _)| &it.output);
        let mut outputs = Vec::from_iter(self.built_outputs().chain(nested).cloned());
        outputs.sort_unstable();
        outputs.dedup();
        outputs
    }

    /// Whether they may show in a test. A doctest has no `own` among the `programs` that hold tests.
    pub fn reach(&self, own: Option<&Utf8Path>, uses: Uses, programs: &[&Utf8Path]) -> bool {
        let is_used = |(it, _): &(&Compilation, Effect)| match it.kind {
            Kind::Tests if programs.contains(&&*it.output) => {
                own == Some(&it.output) || uses.programs
            }
            Kind::Example => uses.examples,
            Kind::Binary => uses.programs,
            Kind::Tests | Kind::Library => true,
        };
        self.built.iter().any(is_used)
            || own.is_none() && !self.doctests.is_empty()
            || uses.compilers && !self.nested.is_empty()
    }

    fn all(&self) -> impl Iterator<Item = &(&'a Compilation, Effect)> {
        self.built.iter().chain(&self.doctests).chain(&self.nested)
    }
}
