//! The differential harness: two backends get the same edits and must give the same answers.

use target_crate::{Backend, Edit, Key};

use super::key;

/// An edit, and the keys that are watched from then on.
pub struct Step {
    pub edit: Edit,
    pub probes: Vec<Key>,
}

pub fn step(edit: Edit, probes: &[&str]) -> Step {
    let probes = probes.iter().map(|words| key(words)).collect();
    Step { edit, probes }
}

/// How much was compared. Tests assert this, since comparing nothing also finds no difference.
#[derive(Debug, Default, PartialEq)]
pub struct Compared {
    pub steps: usize,
    pub probes: usize,
}

/// The first difference, with the index of the step that brought it out.
#[derive(Debug, PartialEq)]
pub enum Divergence {
    Outcome(usize),
    Read(usize, Key),
    Occupancy(usize, Key),
}

/// Applies each step to both backends, and then compares every probe named so far.
pub fn compare(
    mut oracle: impl Backend,
    mut subject: impl Backend,
    steps: &[Step],
) -> Result<Compared, Divergence> {
    let mut compared = Compared::default();
    let mut probes = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        if oracle.apply(&step.edit) != subject.apply(&step.edit) {
            return Err(Divergence::Outcome(index));
        }
        probes.extend(&step.probes);
        for &probe in &probes {
            if oracle.read(probe) != subject.read(probe) {
                return Err(Divergence::Read(index, probe.clone()));
            }
            if oracle.occupancy(probe) != subject.occupancy(probe) {
                return Err(Divergence::Occupancy(index, probe.clone()));
            }
            compared.probes += 1;
        }
        compared.steps += 1;
    }
    Ok(compared)
}
