//! Finds where a value differs under a fault, and writes assertions on that part.

use super::debug_text::Node;
use super::spelling::{Speller, float};
use crate::suggest::api::{Api, Receiver, Ty};
use crate::suggest::grammar::View;
use itertools::Itertools;

const MAX_VARIANTS: usize = 4;
const MAX_LITERAL: usize = 120;
const MAX_TEXT: usize = 420;
/// Floats that are closer than this, in proportion, count as the same.
const FLOAT_TOLERANCE: f64 = 1e-4;
/// Anything smaller may be what rounding has left of a zero.
const ROUNDING: f64 = 1e-12;

/// One look in three runs. What differs between the first two varies by itself.
#[derive(Clone, Copy)]
pub struct Views<T> {
    pub usual: T,
    pub again: T,
    /// `None` if the run with the fault did not get that far.
    pub faulty: Option<T>,
}

/// An expression for a part of the value.
#[derive(Clone)]
struct Part<'t> {
    code: String,
    ty: Option<&'t Ty>,
    /// It must not be moved from.
    is_place: bool,
}

/// The plainest come first. Any of them may fail to compile, as for a private field.
/// With `tests_debug`, the fault is in the code that writes `Debug` text, and only that text can show it.
pub fn assertions(
    api: &Api,
    home: usize,
    subject: &str,
    views: Views<&View>,
    tests_debug: bool,
) -> Vec<String> {
    let ty = api.type_named(&views.usual.type_name);
    let speller = Speller { api, home };
    let Ok(expr) = syn::parse_str::<syn::Expr>(subject) else {
        return Vec::new();
    };
    use syn::Expr::*;
    let needs_parentheses = matches!(
        expr,
        Binary(_) | Unary(_) | Cast(_) | Reference(_) | Range(_)
    );
    let whole = Part {
        code: if needs_parentheses {
            format!("({subject})")
        } else {
            subject.into()
        },
        ty: ty.as_ref(),
        is_place: matches!(expr, Path(_) | Field(_) | Index(_))
            || ty.as_ref().is_some_and(Ty::is_reference),
    };
    let (mut found, mut rough) = (Vec::new(), Vec::new());
    let debug = views.texts(|it| &it.debug);
    if let Some(Views {
        usual,
        again,
        faulty,
    }) = debug
    {
        let (usual, again, faulty) = (Node::of(usual), Node::of(again), faulty.map(Node::of));
        let nodes = Views {
            usual: &usual,
            again: &again,
            faulty: faulty.as_ref(),
        };
        speller.assert(&whole, nodes, &mut found);
        rough.extend(found.extract_if(.., |it| {
            it.ends_with(".is_ok());") || it.ends_with(".is_some());")
        }));
    }
    let is_wrapped = whole
        .ty
        .is_some_and(|it| it.dereferenced().unwrapped().is_some());
    let inner = if is_wrapped {
        whole.unwrapped("unwrap")
    } else {
        whole.code.clone()
    };
    let on_text = |texts: Option<Views<&str>>, code: String| {
        let texts = texts.filter(|it| it.usual == it.again && it.usual.len() <= MAX_TEXT)?;
        let is_a_number =
            texts.usual.parse::<f64>().is_ok() && whole.ty.is_none_or(|it| it.data.is_none());
        (!is_a_number && !has_a_long_float(texts.usual))
            .then(|| format!("assert_eq!({code}, {:?});", texts.usual))
    };
    let mut shown = Vec::from_iter(on_text(
        views.texts(|it| &it.display),
        format!("{inner}.to_string()"),
    ));
    shown.extend(on_text(
        views.texts(|it| &it.error),
        whole.unwrapped("unwrap_err") + ".to_string()",
    ));
    let has_no_other_way =
        !(views.usual.is_comparable || is_wrapped) && found.is_empty() && shown.is_empty();
    if tests_debug || has_no_other_way {
        shown.extend(on_text(debug, format!("format!(\"{{:?}}\", {subject})")));
    }
    // A whole value that can be written down is best, and its text next.
    let rest = found.split_off(found.len().min(1));
    found.append(&mut shown);
    let all = found.into_iter().chain(rest).chain(rough);
    let all = all.map(|it| {
        if needs_parentheses {
            it.replace(&format!("({},", whole.code), &format!("({subject},"))
        } else {
            it
        }
    });
    all.unique().take(MAX_VARIANTS).collect()
}

fn has_a_long_float(text: &str) -> bool {
    let fractions = text.split('.').skip(1);
    fractions
        .map(|it| it.chars().take_while(char::is_ascii_digit).count())
        .any(|it| it > 9)
}

impl<'v> Views<&'v View> {
    /// `None` unless the fault changes this text.
    fn texts(&self, of: impl Fn(&View) -> &Option<String>) -> Option<Views<&'v str>> {
        let (usual, again) = (of(self.usual).as_deref()?, of(self.again).as_deref()?);
        let faulty = self.faulty.and_then(|it| of(it).as_deref());
        (faulty != Some(usual)).then_some(Views {
            usual,
            again,
            faulty,
        })
    }
}

impl<'n, 't> Views<&'n Node<'t>> {
    fn field(&self, number: usize) -> Option<Views<&'n Node<'t>>> {
        Some(Views {
            usual: self.usual.field(number)?,
            again: self.again.field(number)?,
            faulty: self
                .faulty
                .filter(|it| it.is_like(self.usual))
                .and_then(|it| it.field(number)),
        })
    }
}

impl Part<'_> {
    fn unwrapped(&self, method: &str) -> String {
        format!(
            "{}{}.{method}()",
            self.code,
            if self.is_place { ".as_ref()" } else { "" }
        )
    }
}

impl Speller<'_> {
    fn assert(&self, part: &Part, nodes: Views<&Node>, found: &mut Vec<String>) {
        let (usual, again, faulty) = (nodes.usual, nodes.again, nodes.faulty);
        let code = &part.code;
        if faulty.is_some_and(|it| it.text == usual.text)
            || usual.text == "()"
            || !usual.is_like(again)
        {
            return;
        }
        let is_stable = usual.text == again.text;
        let literal = self.compared(usual, part.ty).filter(|_| is_stable);
        if let Some(value) = float(usual.text) {
            let other = faulty.and_then(|it| it.text.parse::<f64>().ok());
            if !other
                .is_some_and(|it| (it - value).abs() <= value.abs() * FLOAT_TOLERANCE + ROUNDING)
            {
                found.push(literal.map_or_else(
                    || nearly(code, value),
                    |it| format!("assert_eq!({code}, {it});"),
                ));
            }
            return;
        }
        if let Some(assertion) = on_text(part, nodes).filter(|_| is_stable) {
            return found.push(assertion);
        }
        let most = if usual.bracket.is_none() {
            MAX_TEXT
        } else {
            MAX_LITERAL
        };
        found.extend(match literal.filter(|it| it.len() <= most).as_deref() {
            Some("true") => Some(format!("assert!({code});")),
            Some("false") => Some(format!("assert!(!{code});")),
            Some("[]" | "&[]") => Some(format!("assert!({code}.is_empty());")),
            literal => literal.map(|it| format!("assert_eq!({code}, {it});")),
        });
        let ty = part.ty.map(Ty::dereferenced);
        let is_like = faulty.is_some_and(|it| it.is_like(usual));
        let own = self.variant(usual, ty);
        let descend = |number: usize,
                       code: String,
                       ty: Option<&Ty>,
                       is_place: bool,
                       found: &mut Vec<String>| {
            let before = found.len();
            (nodes.field(number).into_iter()).for_each(|it| {
                self.assert(
                    &Part {
                        code: code.clone(),
                        ty,
                        is_place,
                    },
                    it,
                    found,
                )
            });
            found.len() > before
        };
        match (usual.name, usual.bracket) {
            _ if own.is_some_and(|it| it.1.name.is_some()) => {
                found.extend(
                    self.pattern(usual, faulty, ty)
                        .map(|it| format!("assert!(matches!({code}, {it}));")),
                );
            }
            (name @ ("Some" | "Ok" | "Err" | "None"), _) => {
                let inner = ty.and_then(|it| it.argument(usize::from(name == "Err")));
                let borrowed = inner
                    .filter(|_| part.is_place)
                    .map(|it| Ty::new("&", vec![it.clone()]));
                let method = if name == "Err" {
                    "unwrap_err"
                } else {
                    "unwrap"
                };
                if is_like {
                    let pattern = self.pattern(usual, faulty, ty).filter(|_| name == "Err");
                    found.extend(pattern.map(|it| format!("assert!(matches!({code}, {it}));")));
                    descend(
                        0,
                        part.unwrapped(method),
                        borrowed.as_ref().or(inner),
                        part.is_place,
                        found,
                    );
                } else {
                    found.push(format!("assert!({code}.is_{}());", name.to_lowercase()));
                }
            }
            ("", Some('[' | '{'))
                if faulty.is_none_or(|it| it.fields.len() != usual.fields.len()) =>
            {
                let length =
                    Some(usual.fields.len()).filter(|it| *it == again.fields.len() && *it > 0);
                found.extend(length.map(|it| format!("assert_eq!({code}.len(), {it});")));
            }
            ("", Some('[')) => {
                let item = ty.and_then(|it| it.argument(0));
                (0..usual.fields.len())
                    .any(|at| descend(at, format!("{code}[{at}]"), item, true, found));
            }
            ("", Some('(')) => {
                let ty = |at| ty?.argument(at);
                (0..usual.fields.len())
                    .any(|at| descend(at, format!("{code}.{at}"), ty(at), true, found));
            }
            _ => {
                let Some((data, variant)) = own else { return };
                let mut differing = 0;
                for (at, (name, _)) in usual.fields.iter().enumerate() {
                    let name = name.map_or(at.to_string(), str::to_owned);
                    let field = variant
                        .fields
                        .iter()
                        .find(|it| it.0 == name)
                        .map(|it| &it.1);
                    let mut getters = self
                        .api
                        .methods(data)
                        .filter(|it| it.name == name && it.parameters.is_empty());
                    let has_found = match (
                        getters.find(|it| it.receiver != Some(Receiver::Mutable)),
                        field,
                    ) {
                        (Some(getter), _) if variant.has_private_fields => descend(
                            at,
                            format!("{code}.{name}()"),
                            Some(&getter.result),
                            getter.result.is_reference(),
                            found,
                        ),
                        (_, Some(_))
                            if !variant.has_private_fields || self.sees_fields_of(data) =>
                        {
                            descend(at, format!("{code}.{name}"), field, true, found)
                        }
                        _ => false,
                    };
                    differing += usize::from(has_found);
                    if differing == 2 {
                        break;
                    }
                }
            }
        }
    }

    /// Only where the user's own tests are, which may have a habit of it.
    fn sees_fields_of(&self, data: usize) -> bool {
        let home = &self.api.modules[self.home];
        let own = &self.api.modules[self.api.data[data].module];
        home.shares_a_crate_with(own) && home.path.starts_with(&own.path) && !home.is_new
    }
}

/// To six digits.
fn nearly(code: &str, value: f64) -> String {
    if value.abs() < ROUNDING {
        return format!("assert!(({code}).abs() < {ROUNDING:e});");
    }
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    let sign = if value < 0.0 { '+' } else { '-' };
    let exponent = (value.abs().log10().floor() - 5.0).max(ROUNDING.log10().round());
    format!(
        "assert!(({code} {sign} {:?}).abs() < 1e{exponent});",
        rounded.abs()
    )
}

/// For bytes that read as text, and for a text of which only one line is worth writing down.
fn on_text(part: &Part, nodes: Views<&Node>) -> Option<String> {
    let text = as_text(nodes.usual, part.ty)?;
    let code = match nodes.usual.bracket {
        Some(_) => format!("String::from_utf8_lossy(&{})", part.code),
        None => part.code.clone(),
    };
    if text.chars().count() <= MAX_LITERAL || !text.trim_end().contains('\n') {
        let is_of_use =
            nodes.usual.bracket.is_some() && (3..=MAX_TEXT).contains(&text.chars().count());
        return is_of_use.then(|| format!("assert_eq!({code}, {text:?});"));
    }
    let other = nodes
        .faulty
        .and_then(|it| as_text(it, part.ty))
        .unwrap_or_default();
    let mut others = other.lines();
    let (number, line) = text
        .lines()
        .enumerate()
        .find(|it| Some(it.1) != others.next())?;
    let pick = if number == 0 {
        "next()".into()
    } else {
        format!("nth({number})")
    };
    (line.chars().count() <= MAX_TEXT)
        .then(|| format!("assert_eq!({code}.lines().{pick}, Some({line:?}));"))
}

fn as_text(node: &Node, ty: Option<&Ty>) -> Option<String> {
    if node.text.starts_with('"') {
        return Some(syn::parse_str::<syn::LitStr>(node.text).ok()?.value());
    }
    ty?.dereferenced()
        .argument(0)
        .filter(|it| it.name == "u8" && node.bracket == Some('['))?;
    let bytes = node
        .fields
        .iter()
        .map(|it| it.1.text.parse().ok())
        .collect::<Option<_>>()?;
    let is_legible = |text: &String| {
        text.chars()
            .all(|it| !it.is_control() || "\n\r\t\x1b".contains(it))
    };
    String::from_utf8(bytes).ok().filter(is_legible)
}
