//! Another value for a function to return.

use crate::faults::clues::is_one_of;
use crate::faults::operators::function_body::values;
use crate::faults::site::Site;
use crate::model::words;
use crate::syntax::tokens;

const PLAIN_WORDS: &str = "true false Ok Some None String new xyzzy into vec 0 1";

/// A value that surely has the type which a `return` here gives, and is not written as `old` is.
pub fn plain_result(site: &Site, old: &str) -> Option<String> {
    let is_plain = |value: &String| words(value).all(|word| is_one_of(word, PLAIN_WORDS));
    // The first are the empty and zero values, of which `old` may be another spelling.
    other_results(site, old).rfind(is_plain)
}

/// A value that may have the type which a `return` here gives.
pub fn guessed_result(site: &Site, old: &str) -> Option<String> {
    other_results(site, old).next()
}

fn other_results(site: &Site, old: &str) -> impl DoubleEndedIterator<Item = String> {
    let all = site.result().map(|it| values(it, &[])).unwrap_or_default();
    all.into_iter().filter(|it| !tokens(it).eq(tokens(old)))
}
