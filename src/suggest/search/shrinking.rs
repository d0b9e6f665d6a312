//! Makes a case as simple as it can be while it still shows the same thing.

use crate::schedule::Port;
use crate::suggest::grammar::Case;
use anyhow::Result;
use itertools::Itertools;
use std::cmp::Reverse;

const MAX_ROUNDS: usize = 24;

/// `holding` gives the places of those cases that still show it.
pub async fn shrink<'a, F: Future<Output = Result<Vec<usize>>>>(
    port: &Port,
    mut case: Case<'a>,
    holding: impl Fn(Vec<Case<'a>>) -> F,
) -> Result<Case<'a>> {
    for _ in 0..MAX_ROUNDS {
        let changes = case.simpler();
        let singles = changes
            .iter()
            .map(|(place, part)| case.with(*place, part.clone()));
        let good = holding(singles.collect()).await?;
        // Changes in different places mostly go together, which saves a round for each.
        let mut best = Vec::from_iter(good.iter().map(|&it| &changes[it]).unique_by(|it| it.0));
        // One of the whole case goes with no other.
        if best.first().is_some_and(|it| it.0 == 0) {
            best.truncate(1);
        }
        best.dedup_by(|later, _| later.0 == 0);
        let counts =
            std::iter::successors(Some(best.len()), |it| Some(it / 2)).take_while(|it| *it > 0);
        let combine = |count: usize| {
            let last_first = best[..count].iter().sorted_by_key(|it| Reverse(it.0));
            last_first.fold(case.clone(), |case, (place, part)| {
                case.with(*place, part.clone())
            })
        };
        let mut combined = Vec::from_iter(counts.map(combine));
        let Some(single) = combined.pop() else {
            break;
        };
        let first = holding(combined.clone()).await?.into_iter().next();
        case = first.map_or(single, |it| combined.swap_remove(it));
        if port.is_out_of_time() {
            break;
        }
    }
    Ok(case)
}
