//! What a rule's id looks like, and which ids exist.

use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;

/// `K9`, `AM-7`, `AM-1b`, `GR-R03`, `REQ-1.2`, `REQ_4`.
const USUAL: &str = r"\p{Lu}+(?:[-_]\p{Lu}+)*[-_]?[0-9]+(?:[-.][0-9]+)*[a-z]?";

/// Names with the usual shape, which a spec is far more likely to cite than to define.
static STANDARD: LazyLock<Regex> = LazyLock::new(|| {
    let names = "UTF-?(8|16|32)|UCS-?[24]|SHA-?(1|2|3|224|256|384|512)|MD5|CRC-?(16|32|64)\
                 |AES-?(128|192|256)|(ISO|IEC|IEEE|RFC)-?[1-9][0-9]{2}.*|CVE-[0-9]{4}-.*";
    Regex::new(&format!("^(?:{names})$")).expect("the pattern is valid")
});

/// How many ids on each side of a mistyped one, in sorted order, are compared with it.
const NEIGHBOURS: usize = 200;

pub struct IdPattern {
    anywhere: Regex,
    at_start: Regex,
    is_usual: bool,
}

impl IdPattern {
    pub fn usual() -> IdPattern {
        IdPattern {
            is_usual: true,
            ..IdPattern::custom(USUAL).expect("the pattern is valid")
        }
    }

    pub fn custom(written: &str) -> Result<IdPattern, String> {
        // An id is always matched whole, and anchors would hide it in the middle of a line.
        let bare = written.strip_prefix('^').unwrap_or(written);
        let bare = (bare.strip_suffix('$').filter(|rest| !rest.ends_with('\\'))).unwrap_or(bare);
        let compile = |pattern: &str| {
            Regex::new(pattern).map_err(|error| {
                let error = error.to_string();
                let cause = error.lines().last().unwrap_or_default();
                cause.trim_start_matches("error: ").to_owned()
            })
        };
        let anywhere = compile(bare)?;
        if anywhere.is_match("") {
            return Err("it matches empty text".to_owned());
        }
        Ok(IdPattern {
            anywhere,
            at_start: compile(&format!("^(?:{bare})"))?,
            is_usual: false,
        })
    }

    /// The whole id that `text` starts with.
    pub fn at_start<'t>(&self, text: &'t str) -> Option<&'t str> {
        let id = self.at_start.find(text)?.as_str();
        let is_standard = self.is_usual && STANDARD.is_match(id);
        (!id.is_empty() && ends_id(&text[id.len()..]) && !is_standard).then_some(id)
    }
}

/// The ids of the rules, in their order.
pub struct Ids<'a> {
    pub pattern: &'a IdPattern,
    indexes: HashMap<String, usize>,
    sorted: Vec<String>,
    /// Some came from `r[auth.login]` markers, and the pattern does not find them.
    pub has_words: bool,
}

impl<'a> Ids<'a> {
    pub fn new(pattern: &'a IdPattern, ids: impl Iterator<Item = String>) -> Ids<'a> {
        let mut sorted: Vec<String> = ids.collect();
        let indexes = sorted.iter().cloned().zip(0..).collect();
        sorted.sort();
        Ids {
            has_words: sorted.iter().any(|id| pattern.at_start(id) != Some(id)),
            pattern,
            indexes,
            sorted,
        }
    }

    pub fn index(&self, id: &str) -> Option<usize> {
        self.indexes.get(id).copied()
    }

    pub fn nearest(&self, id: &str) -> Option<&str> {
        let upper = id.to_uppercase();
        let id = if self.has_words { id } else { &upper };
        let place = self.sorted.partition_point(|known| known.as_str() < id);
        let near = place.saturating_sub(NEIGHBOURS)..self.sorted.len().min(place + NEIGHBOURS);
        // Of ids that are equally near, the last is the likeliest: rules are added at the end.
        crate::model::nearest(id, self.sorted[near].iter().rev().map(String::as_str))
    }

    /// Every id of a rule that stands alone in `text`, with its offset.
    pub fn within<'t>(&self, text: &'t str) -> Vec<(usize, &'t str)> {
        static DOTTED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[\w-]+(?:\.[\w-]+)+").expect("the pattern is valid"));
        let mut matches: Vec<_> = self.pattern.anywhere.find_iter(text).collect();
        if self.has_words {
            matches.extend(DOTTED.find_iter(text));
        }
        let is_named = |found: &regex::Match| {
            self.indexes.contains_key(found.as_str())
                && starts_id(&text[..found.start()])
                && ends_id(&text[found.end()..])
        };
        let named = matches.into_iter().filter(is_named);
        named.map(|found| (found.start(), found.as_str())).collect()
    }
}

/// Scripts with no capitals are left out: many put no space between an id and the next word.
pub fn is_id_char(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase() || c.is_numeric() || c == '_'
}

/// `K1` is not the start of `K18`, `K1b` or `K1.2`.
fn ends_id(after: &str) -> bool {
    let mut chars = after.chars();
    match chars.next() {
        Some('.' | '-') => !chars.next().is_some_and(char::is_numeric),
        next => !next.is_some_and(is_id_char),
    }
}

/// `R03` is not the end of `GR-R03`, though `K3` is the end of the range `K1-K3`.
fn starts_id(before: &str) -> bool {
    let mut chars = before.chars();
    match chars.next_back() {
        Some('-') => !chars.next_back().is_some_and(char::is_uppercase),
        previous => !previous.is_some_and(is_id_char),
    }
}

/// Whether a word would be an id if the config gave no pattern.
pub fn has_usual_shape(word: &str) -> bool {
    static PATTERN: LazyLock<IdPattern> = LazyLock::new(IdPattern::usual);
    PATTERN.at_start(word) == Some(word)
}
