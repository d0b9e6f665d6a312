//! Which units differ between two states of the sources, and where the others went.

use super::units::Unit;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// Units go by their indexes in the two lists that were compared. A changed one is both gone and fresh.
pub struct ChangeSet {
    /// By old unit: its new index, unless it is gone.
    kept: Vec<Option<u32>>,
    fresh: Vec<u32>,
    /// By file and old line: its new line, if it has exactly one.
    lines: HashMap<Utf8PathBuf, HashMap<u32, Option<u32>>>,
}

impl ChangeSet {
    pub fn between(old: &[Unit], new: &[Unit]) -> ChangeSet {
        fn identity(unit: &Unit) -> impl Hash + Eq {
            (
                &unit.file,
                &unit.name,
                unit.kind,
                unit.is_local,
                unit.digest,
            )
        }
        let (kept, fresh) = pair_up(old.iter().map(identity), new.iter().map(identity));
        let mut lines: HashMap<_, HashMap<_, _>> = HashMap::new();
        for (unit, now) in old.iter().zip(&kept) {
            let moves = lines.entry(unit.file.clone()).or_default();
            let new_lines = now.iter().flat_map(|&now| &new[now as usize].lines);
            for (&from, &to) in unit.lines.iter().zip(new_lines) {
                let known = moves.entry(from).or_insert(Some(to));
                *known = known.filter(|&known| known == to);
            }
        }
        ChangeSet { kept, fresh, lines }
    }

    /// The old units that were changed or removed, in order.
    pub fn gone(&self) -> impl Iterator<Item = u32> {
        (0..self.kept.len() as u32).filter(|&unit| self.now(unit).is_none())
    }

    /// The new units that were changed or added, in order.
    pub fn fresh(&self) -> impl Iterator<Item = u32> {
        self.fresh.iter().copied()
    }

    /// Nothing but comments and places differ.
    pub fn is_empty(&self) -> bool {
        self.fresh.is_empty() && self.gone().next().is_none()
    }

    /// An old unit's new index, unless it is gone.
    pub fn now(&self, unit: u32) -> Option<u32> {
        self.kept[unit as usize]
    }

    pub fn had_file(&self, file: &Utf8Path) -> bool {
        self.lines.contains_key(file)
    }

    /// Where an old line stands now, unless its unit is gone.
    pub fn line_now(&self, file: &Utf8Path, line: u32) -> Option<u32> {
        *self.lines.get(file)?.get(&line)?
    }
}

/// Pairs equal keys off in order. Gives each old key's index among the new ones, and the new
/// indexes that are left over.
pub fn pair_up<Key: Hash + Eq>(
    old: impl Iterator<Item = Key>,
    new: impl Iterator<Item = Key>,
) -> (Vec<Option<u32>>, Vec<u32>) {
    let mut unpaired: HashMap<Key, VecDeque<u32>> = HashMap::new();
    for (key, index) in new.zip(0..) {
        unpaired.entry(key).or_default().push_back(index);
    }
    let pairs = old.map(|key| unpaired.get_mut(&key)?.pop_front()).collect();
    let mut left_over = Vec::from_iter(unpaired.into_values().flatten());
    left_over.sort_unstable();
    (pairs, left_over)
}
