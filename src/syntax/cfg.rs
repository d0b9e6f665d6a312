//! `cfg` conditions, with a third answer for what only a build can tell.

use crate::model::Compiled;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Token, token};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cfg {
    /// `unix`, or `feature = "std"`.
    Set(String, Option<String>),
    Not(Box<Cfg>),
    All(Vec<Cfg>),
    Any(Vec<Cfg>),
    /// Up to a macro, or written in a form that is not stable Rust.
    Unknown,
}

impl Cfg {
    pub const ALWAYS: Cfg = Cfg::All(Vec::new());

    pub fn test() -> Cfg {
        Cfg::Set("test".to_owned(), None)
    }

    /// Whether some text is a condition of stable Rust.
    pub fn check(text: &str) -> syn::Result<()> {
        predicate::<false>.parse_str(text).map(drop)
    }

    pub fn negated(self) -> Cfg {
        Cfg::Not(Box::new(self))
    }

    pub fn and(&self, other: &Cfg) -> Cfg {
        match (self, other) {
            (always, only) | (only, always) if *always == Cfg::ALWAYS => only.clone(),
            _ => Cfg::All(vec![self.clone(), other.clone()]),
        }
    }

    /// Whether it is off without `cfg(test)`, whatever else is set, and may be on with it.
    pub fn needs_test(&self) -> bool {
        let given = |test| {
            self.evaluate(&|name, _| {
                if name == "test" {
                    test
                } else {
                    Compiled::Maybe
                }
            })
        };
        given(Compiled::No) == Compiled::No && given(Compiled::Yes) != Compiled::No
    }

    pub fn holds_in(&self, unit: &CfgSet) -> Compiled {
        self.evaluate(&|name, value| unit.has(name, value))
    }

    fn evaluate(&self, has: &dyn Fn(&str, Option<&str>) -> Compiled) -> Compiled {
        let of = |part: &Cfg| part.evaluate(has);
        match self {
            Cfg::Set(name, value) => has(name, value.as_deref()),
            Cfg::All(parts) => parts.iter().map(of).min().unwrap_or(Compiled::Yes),
            Cfg::Any(parts) => parts.iter().map(of).max().unwrap_or(Compiled::No),
            Cfg::Not(part) => match of(part) {
                Compiled::No => Compiled::Yes,
                Compiled::Maybe => Compiled::Maybe,
                Compiled::Yes => Compiled::No,
            },
            Cfg::Unknown => Compiled::Maybe,
        }
    }
}

impl Parse for Cfg {
    fn parse(input: ParseStream) -> syn::Result<Cfg> {
        predicate::<true>(input)
    }
}

/// A form that is not stable Rust is unknown if `IS_LENIENT`, and else an error.
fn predicate<const IS_LENIENT: bool>(input: ParseStream) -> syn::Result<Cfg> {
    let name = syn::Ident::parse_any(input)?;
    if input.peek(token::Paren) {
        let inside;
        syn::parenthesized!(inside in input);
        if IS_LENIENT && !["all", "any", "not"].iter().any(|known| name == known) {
            return inside
                .parse()
                .map(|_: proc_macro2::TokenStream| Cfg::Unknown);
        }
        let parts = Vec::from_iter(inside.parse_terminated(predicate::<IS_LENIENT>, Token![,])?);
        return match name.to_string().as_str() {
            "all" => Ok(Cfg::All(parts)),
            "any" => Ok(Cfg::Any(parts)),
            "not" if parts.len() == 1 => Ok(Cfg::All(parts).negated()),
            _ => Err(input.error("expected `all(..)`, `any(..)`, or `not` of one condition")),
        };
    }
    let mut value = None;
    if input.peek(Token![=]) && !input.peek(Token![=>]) {
        input.parse::<Token![=]>()?;
        value = Some(input.parse::<syn::LitStr>()?.value());
    }
    Ok(match name.to_string().as_str() {
        "true" => Cfg::ALWAYS,
        "false" => Cfg::ALWAYS.negated(),
        _ => Cfg::Set(name.unraw().to_string(), value),
    })
}

/// Turns "the first of these that holds" into a condition for each.
pub(super) fn first_that_holds(conditions: impl IntoIterator<Item = Cfg>) -> Vec<Cfg> {
    let mut earlier = Vec::new();
    let only = |condition: Cfg| {
        let mut parts = earlier.clone();
        earlier.push(condition.clone().negated());
        parts.push(condition);
        Cfg::All(parts)
    };
    conditions.into_iter().map(only).collect()
}

/// What is set in one run of rustc.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CfgSet {
    set: BTreeSet<(String, Option<String>)>,
    /// A build script may set more.
    pub open: bool,
}

/// The names that rustc, cargo and their tools own, besides `target_*`.
const WELL_KNOWN: &[&str] = &[
    "clippy",
    "debug_assertions",
    "doc",
    "docsrs",
    "doctest",
    "feature",
    "miri",
    "panic",
    "proc_macro",
    "rustfmt",
    "test",
    "unix",
    "windows",
];

impl CfgSet {
    /// Reads what `rustc --print cfg` prints.
    pub fn from_lines(lines: &str) -> CfgSet {
        let entry = |line: &str| match line.split_once('=') {
            Some((name, value)) => (name.to_owned(), Some(value.trim_matches('"').to_owned())),
            None => (line.to_owned(), None),
        };
        CfgSet {
            set: lines.lines().map(entry).collect(),
            open: false,
        }
    }

    pub fn with(mut self, name: &str, value: Option<&str>) -> CfgSet {
        self.set.insert((name.to_owned(), value.map(str::to_owned)));
        self
    }

    fn has(&self, name: &str, value: Option<&str>) -> Compiled {
        let is_it =
            |(known, given): &(String, Option<String>)| known == name && given.as_deref() == value;
        if self.set.iter().any(is_it) {
            Compiled::Yes
        } else if self.open && !WELL_KNOWN.contains(&name) && !name.starts_with("target_") {
            Compiled::Maybe
        } else {
            Compiled::No
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Compiled::{Maybe, No, Yes};

    #[test]
    fn only_a_name_that_a_build_script_could_set_is_in_doubt() {
        for (written, expected) in [
            ("any(windows, unix)", [Yes, Yes]),
            ("all(windows, unix)", [No, No]),
            ("has_simd", [No, Maybe]),
            ("not(has_simd)", [Yes, Maybe]),
            ("any(has_simd, unix)", [Yes, Yes]),
            ("target_os = \"redox\"", [No, No]),
        ] {
            let cfg: Cfg = syn::parse_str(written).unwrap();
            let holds = |open| {
                let set = CfgSet::from_lines("unix").set;
                cfg.holds_in(&CfgSet { set, open })
            };
            assert_eq!([false, true].map(holds), expected, "{written}");
        }
    }
}
