//! Finds the items that an `in` key names.

use super::tokens::{BondedToken, tokenise};
use crate::model::{Item, SourceFile, items_of};

/// The items of `files` whose path ends with `query`.
pub(super) fn named<'a>(files: &[&'a SourceFile], query: &str) -> Vec<(&'a SourceFile, &'a Item)> {
    let tokens = tokenise(query);
    let query: Vec<Segment> = split(&tokens, "::").into_iter().map(Segment::new).collect();
    // Each fault meets every item, and this spares nearly all of them from being split into tokens.
    let word = query.last().map_or("", Segment::last_word);
    let mut found: Vec<_> = items_of(files.iter().copied())
        .filter(|(_, item)| item.path.last().is_none_or(|name| name.contains(word)))
        .filter(|(file, item)| is_named(file, item, &query))
        .collect();

    // As in Rust, `Type::f` is the inherent function where there is one.
    let is_of_trait =
        |item: &Item| matches!(&item.path[..], [.., owner, _] if owner.starts_with('<'));
    if query.len() > 1 && found.iter().any(|(_, item)| !is_of_trait(item)) {
        found.retain(|(_, item)| !is_of_trait(item));
    }
    found
}

/// The path from the crate's root, as an `in` key could give it.
pub(super) fn full_path(file: &SourceFile, item: &Item) -> Vec<String> {
    let module = file.mounts.first().map_or(&[][..], |mount| &mount.module);
    [module, &item.path].concat()
}

/// The few paths that are most like a query which names nothing.
pub(super) fn nearest_paths(files: &[&SourceFile], query: &str) -> Vec<String> {
    let mut ranked = Vec::new();
    for file in files {
        for path in file.items.iter().map(|item| full_path(file, item)) {
            let ends = (0..path.len()).map(|start| path[start..].join("::"));
            let distance = ends
                .map(|end| strsim::damerau_levenshtein(query, &end))
                .min();
            let has_name = path.last().map(String::as_str) == query.rsplit("::").next();
            ranked.push((!has_name, distance, path.join("::")));
        }
    }
    ranked.sort();
    ranked.dedup();
    ranked.into_iter().take(3).map(|(.., path)| path).collect()
}

fn is_named(file: &SourceFile, item: &Item, query: &[Segment]) -> bool {
    let mut query = query.iter().rev();
    let mut inside_file = item.path.iter().rev().zip(query.by_ref());
    if !inside_file.all(|(actual, wanted)| wanted.fits(actual)) {
        return false;
    }
    let is_root = |wanted: &Segment, target: &str| {
        wanted.fits("crate") || wanted.fits(&target.replace('-', "_"))
    };
    query.len() == 0
        || file.mounts.iter().any(|mount| {
            let mut query = query.clone();
            let mut modules = mount.module.iter().rev().zip(query.by_ref());
            modules.all(|(actual, wanted)| wanted.fits(actual))
                && query.next().is_none_or(|root| is_root(root, &mount.target))
                && query.next().is_none()
        })
}

/// One step of a path: `name`, `Type<T>` or `<Type as Trait>`.
struct Segment<'a> {
    name: &'a [BondedToken<'a>],
    of_trait: Option<&'a [BondedToken<'a>]>,
}

impl<'a> Segment<'a> {
    fn new(tokens: &'a [BondedToken<'a>]) -> Segment<'a> {
        let parts = match tokens {
            [open, inside @ .., close] if (open.text, close.text) == ("<", ">") => {
                split(inside, "as")
            }
            _ => vec![tokens],
        };
        Segment {
            name: parts[0],
            of_trait: parts.get(1).copied(),
        }
    }

    /// The word that any name which fits must hold.
    fn last_word(&self) -> &'a str {
        let step = split(self.name, "::").pop().unwrap_or_default().iter();
        let words = step
            .take_while(|it| it.text != "<")
            .filter(|it| it.is_word());
        words
            .last()
            .map_or("", |it| it.text.trim_start_matches("r#"))
    }

    fn fits(&self, actual: &str) -> bool {
        let tokens = tokenise(actual);
        let actual = Segment::new(&tokens);
        let has_trait = |wanted| actual.of_trait.is_some_and(|it| name_fits(wanted, it));
        name_fits(self.name, actual.name) && self.of_trait.is_none_or(has_trait)
    }
}

/// Either side may leave out the modules before a name, and the query its generics.
fn name_fits(wanted: &[BondedToken], actual: &[BondedToken]) -> bool {
    let has_generics = wanted.iter().any(|token| token.text == "<");
    let steps = |tokens: &[BondedToken]| -> Vec<String> {
        let steps = split(tokens, "::").into_iter().rev();
        steps.map(|step| spelling(step, has_generics)).collect()
    };
    let mut pairs = steps(wanted).into_iter().zip(steps(actual));
    pairs.all(|(wanted, actual)| wanted == actual)
}

fn spelling(tokens: &[BondedToken], with_generics: bool) -> String {
    let words = tokens
        .iter()
        .map(|token| token.text.trim_start_matches("r#"));
    let words = words.take_while(|&word| with_generics || word != "<");
    words.filter(|word| !word.starts_with('\'')).collect()
}

/// Splits at `::` or at a word, outside all brackets. There is always at least one part.
fn split<'a, 't>(tokens: &'a [BondedToken<'t>], separator: &str) -> Vec<&'a [BondedToken<'t>]> {
    let mut parts = Vec::new();
    let (mut depth, mut start) = (0, 0);
    for (at, token) in tokens.iter().enumerate() {
        let previous = if at > start { tokens[at - 1].text } else { "" };
        match (previous, token.text) {
            ("-", ">") => {}
            (_, "<" | "(" | "[") => depth += 1,
            (_, ">" | ")" | "]") => depth -= 1,
            (":", ":") if depth == 0 && separator == "::" => {
                parts.push(&tokens[start..at - 1]);
                start = at + 1;
            }
            (_, word) if depth == 0 && word == separator => {
                parts.push(&tokens[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&tokens[start..]);
    parts
}
