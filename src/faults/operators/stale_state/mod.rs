//! Faults that leave old state in use after what it came from has changed.

mod cache_always_hits;
mod insert_keeps_old;
mod skipped_overwrite;
mod skipped_refresh;
mod unset_dirty_mark;

use crate::faults::Operator;
use crate::faults::clues::has_word;

const FAMILY: &str = "stale-state";

pub const OPERATORS: &[Operator] = &[
    skipped_refresh::OPERATOR,
    unset_dirty_mark::OPERATOR,
    cache_always_hits::OPERATOR,
    insert_keeps_old::OPERATOR,
    skipped_overwrite::OPERATOR,
];

// The words by which code names the parts of a cache.
const CACHES: &str = "cache cached caches memo memoized memoised";
const DIRTY: &str = "dirty stale outdated invalidated expired modified changed";
const FRESH: &str = "valid fresh clean cached computed uptodate";
const VERSIONS: &str = "version generation epoch revision stamp";
const REFRESHES: &str = "recompute recalculate recalc reevaluate refresh invalidate clear reset rebuild \
                         reindex rehash reload redraw update sync flush expire purge touch promote";

fn says_dirty(name: &str) -> bool {
    has_word(name, DIRTY) || has_word(name, "need needs should must") && has_word(name, REFRESHES)
}
