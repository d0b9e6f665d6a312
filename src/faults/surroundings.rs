//! What surrounds a fault, which tells it from others that look the same.
//!
//! The code around a fault counts, and so does the head of each arm, branch, loop and field that
//! holds it. Other statements, arms, branches, fields and elements do not, since they come and go.

use super::site::{Node, Site};
use super::token_index::TokenIndex;
use crate::model::Span;
use crate::syntax::macros::cfg_branches;
use crate::syntax::{is_word_character, path_ends_with, untyped};
use std::cmp::Reverse;
use syn::{Expr, Stmt};

/// How many tokens of one stretch count, which keeps the work for a long expression linear.
const MAX_TOKENS: usize = 64;

/// Code that marks all that lies within a stretch.
pub struct Landmark {
    over: Span,
    by: Marker,
}

#[derive(Clone, Copy)]
pub enum Marker {
    /// A condition, a pattern or a name, with a word for its part in the code.
    Head(&'static str, Span),
    /// Two pieces of an expression, each up to its first closure, block or list.
    Code(Span, Span),
}

impl Landmark {
    pub fn head(role: &'static str, head: Span, over: Span) -> Landmark {
        let by = Marker::Head(role, head);
        Landmark { over, by }
    }

    fn code(one: Span, other: Span, over: Span) -> Landmark {
        let by = Marker::Code(one, other);
        Landmark { over, by }
    }
}

/// Adds the landmarks of a node that the walk enters.
pub fn add_landmarks(site: &Site, node: Node, found: &mut Vec<Landmark>) {
    match node {
        Node::Expr(expr) => {
            if let Some(whole) = expression_around(site) {
                let own = site.span(expr);
                let before = Span::new(whole.start, own.start);
                found.push(Landmark::code(before, Span::new(own.end, whole.end), own));
            }
            add_those_of_expr(site, expr, found);
        }
        Node::Stmt(stmt @ Stmt::Local(local)) => {
            let pattern = site.span(untyped(&local.pat));
            found.push(Landmark::head("let", pattern, site.span(stmt)));
        }
        Node::Arm(arm) => found.push(Landmark::head("arm", site.span(&arm.pat), site.span(arm))),
        Node::Field(field) => {
            let name = site.span(&field.member);
            found.push(Landmark::head("field", name, site.span(field)));
        }
        Node::Macro(call) => {
            let mut start = site.span(&call.delimiter.span().open()).end;
            for branch in cfg_branches(call).unwrap_or_default() {
                let over = site.span(&branch.span);
                found.push(Landmark::head("cfg", Span::new(start, over.start), over));
                start = over.end;
            }
        }
        _ => {}
    }
}

fn add_those_of_expr(site: &Site, expr: &Expr, found: &mut Vec<Landmark>) {
    let mut add = |role, head, over| found.push(Landmark::head(role, head, over));
    match expr {
        Expr::If(branch) => {
            let condition = site.span(&branch.cond);
            add("if", condition, site.span(&branch.then_branch));
            // The last branch goes by the chain's first condition, so that others can come between.
            let is_first = (site.parent_expr().and_then(otherwise))
                .is_none_or(|other| !std::ptr::eq(other, expr));
            if is_first
                && let Some(Expr::Block(last)) =
                    std::iter::successors(Some(expr), |it| otherwise(it)).last()
            {
                add("else", condition, site.span(&last.block));
            }
        }
        Expr::Match(choice) => {
            let arms = site.span(&choice.brace_token.span.join());
            add("match", site.span(&choice.expr), arms);
        }
        Expr::While(repeat) => add("while", site.span(&repeat.cond), site.span(&repeat.body)),
        Expr::ForLoop(repeat) => {
            add("for", site.span(&repeat.pat), site.span(expr));
            add("in", site.span(&repeat.expr), site.span(&repeat.body));
        }
        Expr::Loop(repeat) => add("loop", Span::default(), site.span(&repeat.body)),
        Expr::Struct(literal) => {
            let fields = site.span(&literal.brace_token.span.join());
            add("struct", site.span(&literal.path), fields);
            // A table's rows go by their first field.
            if let Some(first) = literal.fields.first()
                && site.parent().is_some_and(is_list)
            {
                add("row", site.span(first), fields);
            }
        }
        Expr::MethodCall(call) => {
            let (receiver, method) = (site.span(&call.receiver), site.span(&call.method));
            let arguments = site.span(&call.paren_token.span.join());
            let rest = Span::new(receiver.end, arguments.end);
            found.push(Landmark::code(receiver, method, rest));
            found.push(Landmark::code(method, arguments, method));
        }
        _ => {}
    }
}

/// The parent of the offered expression, if its other parts say what that expression is for.
fn expression_around(site: &Site) -> Option<Span> {
    use Expr::{Assign, Binary, Call, Cast, Field, Index, Let, MethodCall, Range, Repeat, Tuple};
    match site.parents[..] {
        [.., table, Node::Expr(Expr::Array(row))] if is_list(table) => {
            let brackets = site.span(&row.bracket_token.span.join());
            Some(Span::new(brackets.start + 1, brackets.end))
        }
        [.., parent @ Node::Macro(call)] if !is_list(parent) => Some(site.span(call)),
        [.., Node::Expr(parent)] => match parent {
            Assign(_) | Binary(_) | Call(_) | Cast(_) | Field(_) | Index(_) | Let(_)
            | MethodCall(_) | Range(_) | Repeat(_) | Tuple(_) => Some(site.span(parent)),
            _ => None,
        },
        _ => None,
    }
}

fn is_list(node: Node) -> bool {
    match node {
        Node::Macro(call) => ["vec", "smallvec"]
            .iter()
            .any(|name| path_ends_with(&call.path, name)),
        _ => matches!(node, Node::Expr(Expr::Array(_))),
    }
}

/// What follows the `else` of an `if`.
fn otherwise(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::If(branch) => branch.else_branch.as_ref().map(|(_, other)| &**other),
        _ => None,
    }
}

impl Marker {
    /// Its tokens, less those that a formatter adds and removes.
    pub fn text(self, index: &TokenIndex) -> String {
        let mut words = Vec::new();
        match self {
            Marker::Head(role, head) => {
                // A branch of `cfg_if!` gains an `else` when another is put before it.
                let tokens = index.texts(head).skip_while(|&it| it == "else");
                words.push(role);
                words.extend(tokens.filter(is_significant).take(MAX_TOKENS));
            }
            Marker::Code(one, other) => {
                for piece in [one, other] {
                    let mut previous = "";
                    let goes_on =
                        |&token: &_| !nests(std::mem::replace(&mut previous, token), token);
                    let tokens = index.texts(piece).take_while(goes_on);
                    words.push("code");
                    words.extend(tokens.filter(is_significant).take(MAX_TOKENS));
                }
            }
        }
        words.join("\0").replace('\r', "")
    }
}

/// Whether a token starts a closure, a block or a list.
fn nests(previous: &str, token: &str) -> bool {
    match token {
        "{" => true,
        "|" => matches!(previous, "" | "(" | "," | "=" | "move"),
        "[" => !previous.ends_with(|it| is_word_character(it) || ")]?".contains(it)),
        _ => false,
    }
}

/// Formatters add and remove these.
pub fn is_significant(token: &&str) -> bool {
    !matches!(*token, "," | ";" | "{" | "}" | "(" | ")")
}

/// A file's landmarks, each after those around it.
pub struct Surroundings(Vec<Place>);

struct Place {
    over: Span,
    outer: Option<usize>,
    /// Of its own marker and of all those around.
    hash: blake3::Hash,
}

impl Surroundings {
    pub fn new(mut landmarks: Vec<Landmark>, index: &TokenIndex) -> Surroundings {
        landmarks.sort_by_key(|it| (it.over.start, Reverse(it.over.end)));
        let mut all = Surroundings(Vec::with_capacity(landmarks.len()));
        for Landmark { over, by } in landmarks {
            let outer = all.around(over, all.0.len());
            let outside = outer.map_or(&[][..], |it| all.0[it].hash.as_bytes());
            let hash = blake3::hash(&[outside, by.text(index).as_bytes()].concat());
            all.0.push(Place { over, outer, hash });
        }
        all
    }

    /// A hash of all the landmarks around a stretch, if there are any.
    pub fn of(&self, span: Span) -> Option<blake3::Hash> {
        let begun = self.0.partition_point(|it| it.over.start <= span.start);
        Some(self.0[self.around(span, begun)?].hash)
    }

    /// The innermost of the first `begun` landmarks that encloses a stretch.
    fn around(&self, span: Span, begun: usize) -> Option<usize> {
        std::iter::successors(begun.checked_sub(1), |&it| self.0[it].outer)
            .find(|&it| self.0[it].over.encloses(span))
    }
}
