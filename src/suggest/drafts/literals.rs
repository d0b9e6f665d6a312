//! The literals of the sources: as leaves that a search can vary, and as a dictionary for it.

use crate::model::{Role, Span, Text};
use crate::project::Project;
use crate::suggest::api::Ty;
use crate::suggest::grammar::{Dictionary, Kind, Leaf, Shape, Sort, Value};
use crate::syntax::macros::argument_list;
use crate::syntax::{code_tokens, last_name, span_of};
use itertools::Itertools;
use syn::visit::{self, Visit};
use syn::{Expr, Lit};

const MAX_PIECE: usize = 16;
const MAX_TEXT: usize = 120;
const MAX_JSON_BYTES: usize = 800;
/// Their literals are messages, patterns or file names.
const FIXED_MACROS: [&str; 9] = [
    "assert", "print", "write", "format", "panic", "matches", "include", "concat", "env",
];

/// Some code in which each literal that may vary is a leaf.
pub struct Literals<'t> {
    pub text: &'t Text,
    /// Strings stay as they are, since they may be paths, commands or addresses.
    pub keeps_strings: bool,
}

impl Literals<'_> {
    pub fn of_expr(&self, expr: &Expr) -> Shape {
        self.shape(span_of(self.text, expr), |it| it.visit_expr(expr))
    }

    pub fn of_statement(&self, statement: &syn::Stmt) -> Shape {
        self.shape(span_of(self.text, statement), |it| it.visit_stmt(statement))
    }

    fn shape(&self, span: Span, walk: impl FnOnce(&mut Finder)) -> Shape {
        let mut finder = Finder(Vec::new());
        walk(&mut finder);
        let (mut texts, mut parts, mut copied) = (Vec::new(), Vec::new(), span.start);
        let found = finder.0.iter().map(|it| (span_of(self.text, it), it));
        for (place, literal) in found.sorted_by_key(|it| it.0) {
            let sample = self.text[place].to_owned();
            parts.push(match (literal, value_of(literal)) {
                (Lit::Bool(it), _) => Shape::new(
                    Kind::OneOf,
                    vec![Shape::text(sample), Shape::text((!it.value).to_string())],
                ),
                (Lit::Str(_), _) if self.keeps_strings => continue,
                (_, Some((sort, value))) => {
                    let written = vec![value];
                    Shape::new(
                        Kind::Leaf(Leaf {
                            sort,
                            sample,
                            written,
                        }),
                        Vec::new(),
                    )
                }
                (_, None) => continue,
            });
            texts.push(self.text[Span::new(copied, place.start)].to_owned());
            copied = place.end;
        }
        texts.push(self.text[Span::new(copied, span.end)].to_owned());
        Shape::new(Kind::Code(texts), parts)
    }
}

struct Finder(Vec<Lit>);

impl Visit<'_> for Finder {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Lit(it) => self.0.push(it.lit.clone()),
            Expr::Repeat(it) => self.visit_expr(&it.expr),
            Expr::MethodCall(it) if it.method.to_string().starts_with("expect") => {
                self.visit_expr(&it.receiver)
            }
            Expr::Const(_) => {}
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = last_name(&call.path);
        if !FIXED_MACROS.iter().any(|it| name.contains(it)) {
            let arguments = call.parse_body_with(argument_list).unwrap_or_default();
            arguments.iter().for_each(|it| self.visit_expr(it));
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
    fn visit_pat(&mut self, _: &syn::Pat) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
}

fn value_of(literal: &Lit) -> Option<(Sort, Value)> {
    Some(match literal {
        Lit::Int(it) if it.suffix().starts_with('f') => {
            (Sort::Float, Value::Float(it.base10_parse().ok()?))
        }
        Lit::Int(it) => {
            let value: u64 = it.base10_parse().ok()?;
            let guess = if value > u32::MAX.into() {
                u64::MAX
            } else {
                u32::MAX.into()
            };
            let most = Ty::range(it.suffix()).map_or(guess.into(), |it| it.1);
            (Sort::Integer(0, most), Value::Integer(value.into()))
        }
        Lit::Float(it) => (Sort::Float, Value::Float(it.base10_parse().ok()?)),
        Lit::Byte(it) => (Sort::Byte, Value::Integer(it.value().into())),
        Lit::Char(it) => (Sort::Char, Value::Text(it.value().into())),
        Lit::Str(it) => (Sort::Text, Value::Text(it.value())),
        Lit::ByteStr(it) => {
            let bytes = it.value();
            (
                Sort::Bytes(Some(bytes.len())),
                Value::Text(bytes.into_iter().map(char::from).collect()),
            )
        }
        _ => return None,
    })
}

/// `documents` are the texts of the JSON files that the tests have.
pub fn dictionary(project: &Project, documents: &[String]) -> Dictionary {
    let mut words = Dictionary::default();
    let files = project
        .files
        .iter()
        .filter(|it| it.selected || it.role == Role::Test);
    for file in files.filter(|it| matches!(it.role, Role::Code | Role::Test)) {
        let text = file.text.as_str();
        let tokens = code_tokens(text, Span::new(0, text.len()));
        for token in tokens.filter(|it| {
            it.text.ends_with(['"', '\'', '#']) || it.text.starts_with(char::is_numeric)
        }) {
            let found = syn::parse_str(token.text).ok().and_then(|it| value_of(&it));
            match (found, file.is_test_at(token.span.start)) {
                (Some((Sort::Byte, Value::Integer(it))), false) => {
                    words.pieces.push(char::from(it as u8).into())
                }
                (Some((_, Value::Integer(it))), false) => words.integers.push(it),
                (Some((_, Value::Float(it))), _) => words.floats.push(it),
                (Some((_, Value::Text(it))), false) if it.len() <= MAX_PIECE => {
                    words.pieces.push(it)
                }
                (Some((_, Value::Text(it))), true) if it.len() <= MAX_TEXT => words.texts.push(it),
                _ => {}
            }
        }
    }
    for whole in documents
        .iter()
        .filter_map(|it| serde_json::from_str::<serde_json::Value>(it).ok())
    {
        // A fixture often holds the arguments of one call.
        let members = whole
            .as_object()
            .into_iter()
            .flat_map(|it| it.values().cloned());
        let all = members.filter(|it| it.is_object()).chain([whole.clone()]);
        words
            .json
            .extend(all.filter(|it| it.to_string().len() <= MAX_JSON_BYTES));
    }
    words.integers = words.integers.into_iter().unique().collect();
    words.pieces = words.pieces.into_iter().unique().collect();
    words.texts = words.texts.into_iter().unique().collect();
    words
}
