//! The words by which code names the parts of a cache.

use crate::faults::clues::has_word;

pub const CACHES: &str = "cache cached caches memo memoized memoised";
const DIRTY: &str = "dirty stale outdated invalidated expired modified changed";
pub const FRESH: &str = "valid fresh clean cached computed uptodate";
pub const VERSIONS: &str = "version generation epoch revision stamp";
pub const REFRESHES: &str = "recompute recalculate recalc reevaluate refresh invalidate clear reset rebuild \
                             reindex rehash reload redraw update sync flush expire purge touch promote";

pub fn says_dirty(name: &str) -> bool {
    has_word(name, DIRTY) || has_word(name, "need needs should must") && has_word(name, REFRESHES)
}
