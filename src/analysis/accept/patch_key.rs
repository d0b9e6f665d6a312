//! Names a fault within its function, in a way that outlasts a move, a rename or a reformat.

use crate::evidence::Evidence;
use itertools::Itertools;
use std::collections::HashMap;

/// By the ids of the generated faults: a hash of the change, and its number if it is not the
/// function's first of that kind.
pub fn patch_keys(evidence: &Evidence) -> HashMap<&str, String> {
    let generated = evidence.faults.iter().filter(|it| it.claims.is_none());
    let (mut seen, mut keys) = (HashMap::new(), HashMap::new());
    for fault in generated.sorted_by_key(|fault| (fault.line, fault.column)) {
        let hash = hash_of_change(&fault.patch);
        let function = (&fault.file, &fault.function, &fault.function_hash);
        let number = seen.entry((function, hash.clone())).or_insert(0);
        *number += 1;
        let change = match *number {
            1 => hash,
            number => format!("{hash}#{number}"),
        };
        keys.insert(fault.id.as_str(), change);
    }
    keys
}

/// Only what differs counts, since the rest of a line may hold the function's name.
fn hash_of_change(patch: &str) -> String {
    let side = |sign: char| -> Vec<char> {
        let hunks = patch.lines().skip_while(|line| !line.starts_with("@@"));
        let lines = hunks.filter_map(|line| line.strip_prefix([sign, ' ']));
        let chars = lines.flat_map(str::chars);
        chars.filter(|c| !c.is_whitespace()).collect()
    };
    let (old, new) = (side('-'), side('+'));
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let from_the_end = old.iter().rev().zip(new.iter().rev());
    let end = from_the_end.take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);
    let change: String = old.iter().chain(&['\n']).chain(new).collect();
    blake3::hash(change.as_bytes()).to_hex()[..8].to_owned()
}
