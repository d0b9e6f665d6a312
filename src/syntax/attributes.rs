//! What a node's attributes say, looking through `cfg_attr`.

use super::cfg::{Cfg, first_that_holds};
use super::nodes::{last_name, string_literal};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

/// Each attribute, with the condition under which it applies.
pub struct Attributes(Vec<(Cfg, Meta)>);

impl Attributes {
    pub fn of(attributes: &[Attribute]) -> Attributes {
        let mut all = Attributes(Vec::new());
        for attribute in attributes {
            all.add(Cfg::ALWAYS, attribute.meta.clone());
        }
        all
    }

    fn add(&mut self, when: Cfg, meta: Meta) {
        match cfg_attr(&meta) {
            Some((condition, inner)) => inner
                .into_iter()
                .for_each(|it| self.add(when.and(&condition), it)),
            None => self.0.push((when, meta)),
        }
    }

    /// When the node exists.
    pub fn condition(&self) -> Cfg {
        let mut all = Cfg::ALWAYS;
        for (when, meta) in self.named("cfg") {
            let parts = meta.require_list().and_then(|list| {
                list.parse_args_with(Punctuated::<Cfg, Token![,]>::parse_terminated)
            });
            let stated = parts.map_or(Cfg::Unknown, |parts| Cfg::All(parts.into_iter().collect()));
            all = all.and(&Cfg::Any(vec![when.clone().negated(), stated]));
        }
        all
    }

    pub fn metas(&self) -> impl Iterator<Item = &Meta> {
        self.0.iter().map(|(_, meta)| meta)
    }

    /// The last name in the path of each.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.metas().map(|meta| last_name(meta.path()))
    }

    pub fn mark_a_test(&self) -> bool {
        self.names()
            .any(|name| name.ends_with("test") || name == "test_case" || name == "quickcheck")
    }

    pub fn has(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    pub fn doc(&self) -> String {
        let lines = self.named("doc").filter_map(|(_, meta)| string_value(meta));
        let tidy = |line: String| {
            line.strip_prefix(' ')
                .unwrap_or(&line)
                .replace("\r\n", "\n")
        };
        lines.map(tidy).collect::<Vec<_>>().join("\n")
    }

    /// Each `#[path]` that a module may have, then none, with the condition under which it counts.
    pub fn paths(&self) -> Vec<(Cfg, Option<String>)> {
        let mut stated = Vec::new();
        for (when, meta) in self.named("path") {
            stated.push((when.clone(), string_value(meta)));
        }
        stated.push((Cfg::ALWAYS, None));
        let certain = stated.iter().position(|(when, _)| *when == Cfg::ALWAYS);
        stated.truncate(certain.map_or(stated.len(), |at| at + 1));
        let (conditions, paths): (Vec<_>, Vec<_>) = stated.into_iter().unzip();
        first_that_holds(conditions)
            .into_iter()
            .zip(paths)
            .collect()
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &(Cfg, Meta)> {
        self.0
            .iter()
            .filter(move |(_, meta)| meta.path().is_ident(name))
    }
}

fn string_value(meta: &Meta) -> Option<String> {
    string_literal(&meta.require_name_value().ok()?.value)
}

/// The condition and the attributes of a well-formed `cfg_attr`.
fn cfg_attr(meta: &Meta) -> Option<(Cfg, Punctuated<Meta, Token![,]>)> {
    let parts = |input: ParseStream| {
        let condition = input.parse()?;
        input.parse::<Token![,]>()?;
        Ok((condition, Punctuated::parse_terminated(input)?))
    };
    match meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => list.parse_args_with(parts).ok(),
        _ => None,
    }
}
