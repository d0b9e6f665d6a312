//! A value that `Debug` has shown, as an expression or a pattern.

use super::debug_text::Node;
use crate::suggest::api::{Api, Ty, Variant};
use crate::suggest::grammar::in_thousands;

/// A float with more digits than this was computed, and may differ in the last of them elsewhere.
const EXACT_DIGITS: usize = 5;

#[derive(Clone, Copy)]
pub struct Speller<'a> {
    pub api: &'a Api<'a>,
    pub home: usize,
}

impl<'a> Speller<'a> {
    /// For one side of `==`, where a `String` or a `Vec` takes a plain literal.
    pub fn compared(&self, node: &Node, ty: Option<&Ty>) -> Option<String> {
        let inner = ty.map(Ty::dereferenced);
        let is_twice_borrowed =
            ty.is_some_and(|it| it.is_reference() && it.arguments.iter().any(Ty::is_reference));
        match node.bracket {
            None if node.text.starts_with('"') && !is_twice_borrowed => Some(node.text.into()),
            Some('[') if node.name.is_empty() => {
                let is_borrowed =
                    ty.is_some_and(Ty::is_reference) && inner.is_some_and(|it| it.name != "[]");
                let items = self.items(node, inner.and_then(|it| it.argument(0)))?;
                Some(format!("{}[{items}]", if is_borrowed { "&" } else { "" }))
            }
            _ => self.exact(node, ty),
        }
    }

    fn exact(&self, node: &Node, ty: Option<&Ty>) -> Option<String> {
        let (kind, argument) = (ty.map_or("", |it| &it.name), |number| ty?.argument(number));
        if let Some(inner) = argument(0).filter(|_| kind.starts_with('&')) {
            return Some(match &*inner.name {
                "str" => node.text.into(),
                "[]" => format!("&[{}][..]", self.items(node, inner.argument(0))?),
                _ => format!("{} {}", kind, self.exact(node, Some(inner))?).replacen("& ", "&", 1),
            });
        }
        if let Some((data, variant)) = self.variant(node, ty) {
            return self.literal(node, data, variant);
        }
        let path = |path| self.api.modules.foreign_path(self.home, path);
        let only = |number| self.exact(node.field(0)?, argument(number));
        Some(match (node.name, node.bracket) {
            _ if ty.is_some_and(|it| it.data.is_some() || it.name.starts_with("NonZero")) => {
                return None;
            }
            ("None" | "true" | "false", None) => node.text.into(),
            ("Less" | "Equal" | "Greater", None) => {
                format!("{}::{}", path("std::cmp::Ordering"), node.text)
            }
            ("Some" | "Ok", Some('(')) => format!("{}({})", node.name, only(0)?),
            ("Err", Some('(')) => format!("Err({})", only(1)?),
            ("", Some('(')) => {
                let parts = (node.fields.iter().enumerate())
                    .map(|(at, it)| self.exact(&it.1, argument(at)));
                format!("({})", parts.collect::<Option<Vec<_>>>()?.join(", "))
            }
            ("", Some('[')) => format!(
                "{}[{}]",
                if kind == "[;]" { "" } else { "vec!" },
                self.items(node, argument(0))?
            ),
            ("SystemTime", Some('{')) => {
                let since = self.duration(
                    node.field(0)?.text.parse().ok()?,
                    node.field(1)?.text.parse().ok()?,
                );
                format!("{} + {since}", path("std::time::UNIX_EPOCH"))
            }
            (text, None) if text.starts_with('"') => format!(
                "{text}.{}()",
                if kind == "String" {
                    "to_string"
                } else {
                    "into"
                }
            ),
            (text, None) if text.starts_with('\'') => text.into(),
            (text, None) if text.parse::<i128>().is_ok() => in_thousands(text),
            (text, None) if float(text).is_some() => Some(text).filter(|it| is_short(it))?.into(),
            (text, None) => duration_of(text).map(|it| self.duration(it.0, it.1))?,
            _ => return None,
        })
    }

    /// A pattern that `node` matches, and `other` does not.
    pub fn pattern(&self, node: &Node, other: Option<&Node>, ty: Option<&Ty>) -> Option<String> {
        let ty = ty.map(Ty::dereferenced);
        let own = self.variant(node, ty);
        let head = match own {
            Some((data, variant)) => self.api.path_to(self.home, data, Some(variant)),
            None if ["Some", "None", "Ok", "Err", "true", "false"].contains(&node.name) => {
                node.name.into()
            }
            None if node.text.parse::<i128>().is_ok() || node.text.starts_with('\'') => {
                node.text.into()
            }
            None => return None,
        };
        let Some(other) = other.filter(|it| it.is_like(node)) else {
            let rest = node
                .bracket
                .map_or("", |it| if it == '(' { "(..)" } else { " { .. }" });
            return Some(head + rest);
        };
        let part = |(at, (name, field)): (usize, &(Option<&str>, Node))| {
            let ty = match own {
                Some((_, variant)) => variant.fields.get(at).map(|it| &it.1),
                None => ty.and_then(|it| it.argument(usize::from(node.name == "Err"))),
            };
            let other = other.field(at).filter(|it| it.text != field.text)?;
            let inner = self.pattern(field, Some(other), ty)?;
            Some(match name {
                Some(name) => format!("{head} {{ {name}: {inner}, .. }}"),
                None => format!(
                    "{head}({}{inner}{})",
                    "_, ".repeat(at),
                    ", _".repeat(node.fields.len() - at - 1)
                ),
            })
        };
        node.fields.iter().enumerate().find_map(part)
    }

    /// The struct or variant of the project's own that a node shows.
    pub fn variant(&self, node: &Node, ty: Option<&Ty>) -> Option<(usize, &'a Variant)> {
        let data = ty?.data?;
        let about = &self.api.data[data];
        let is_it = |it: &&Variant| it.name.as_ref().unwrap_or(&about.name) == node.name;
        Some((data, about.variants.iter().find(is_it)?))
    }

    fn literal(&self, node: &Node, data: usize, variant: &Variant) -> Option<String> {
        let path = self.api.path_to(self.home, data, Some(variant));
        if variant.has_private_fields || variant.fields.len() != node.fields.len() {
            return None;
        }
        let field = |((name, ty), (_, node)): (&(String, Ty), &(_, Node))| {
            let value = self.exact(node, Some(ty))?;
            Some(if variant.is_tuple() {
                value
            } else {
                format!("{name}: {value}")
            })
        };
        let fields = variant.fields.iter().zip(&node.fields).map(field);
        let fields = fields.collect::<Option<Vec<_>>>()?.join(", ");
        Some(match node.bracket {
            None => path,
            Some('(') => format!("{path}({fields})"),
            Some(_) => format!("{path} {{ {fields} }}"),
        })
    }

    fn items(&self, list: &Node, item: Option<&Ty>) -> Option<String> {
        let items = list.fields.iter().map(|it| self.exact(&it.1, item));
        Some(items.collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn duration(&self, seconds: u64, nanoseconds: u32) -> String {
        let path = self
            .api
            .modules
            .foreign_path(self.home, "std::time::Duration");
        let [whole, part] = [seconds, nanoseconds.into()].map(|it| in_thousands(&it.to_string()));
        match (seconds, nanoseconds) {
            (_, 0) => format!("{path}::from_secs({whole})"),
            (0, _) if nanoseconds.is_multiple_of(1_000_000) => {
                format!("{path}::from_millis({})", nanoseconds / 1_000_000)
            }
            _ => format!("{path}::new({whole}, {part})"),
        }
    }
}

/// `None` for an integer, and for what is not finite.
pub fn float(text: &str) -> Option<f64> {
    text.parse()
        .ok()
        .filter(|it: &f64| it.is_finite() && text.contains(['.', 'e']))
}

fn is_short(float: &str) -> bool {
    let digits = float.split('e').next().unwrap_or_default();
    digits.trim_matches(['-', '0', '.']).replace('.', "").len() <= EXACT_DIGITS
}

fn duration_of(text: &str) -> Option<(u64, u32)> {
    let units = [("ns", 0), ("µs", 3), ("ms", 6), ("s", 9)];
    let (number, places) = units
        .iter()
        .find_map(|it| Some((text.strip_suffix(it.0)?, it.1)))?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let nanoseconds: u128 = format!("{whole}{fraction:0<places$}").parse().ok()?;
    Some((
        (nanoseconds / 1_000_000_000).try_into().ok()?,
        (nanoseconds % 1_000_000_000) as u32,
    ))
}
