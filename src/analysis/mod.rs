//! What the matrix says about assertions, rules, tests and the gate. No I/O.

mod accept;
mod affected;
mod agreement;
mod analyse;
mod assertions;
mod branches;
mod compare;
mod extent;
mod gaps;
mod gate;
mod grouped;
mod integrity;
mod nearest_test;
mod ranking;
mod rules;
mod survivors;
mod tally;
mod weak_tests;

pub use accept::{Review, accept, accept_all, prune};
pub use affected::{Affected, Diff};
pub use agreement::{Answer, sample};
pub use analyse::analyse;
pub use branches::judge_branches;
pub use compare::{Comparison, compare};
pub use extent::{has_every_fault, has_every_killer, has_whole_families, has_whole_matrix};
pub use gaps::gaps;
pub use gate::*;
pub use grouped::grouped;
pub use integrity::check_indexes;
pub use nearest_test::NearestTests;
pub use ranking::{rank, sole_killer};
pub use rules::{Claimants, RuleCounts, link, meant_kills, proof_by, relink, rule_shortfall};
pub use survivors::survival;
pub use tally::Tally;
